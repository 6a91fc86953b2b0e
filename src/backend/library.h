/* Loading vendor libraries at run time.
 *
 * One list gives both a table of function pointers and the names that fill it:
 *
 *     #define FUNCTIONS(X) X(first) X(second)
 *     struct { FUNCTIONS(TL_POINTER_TO) } table;
 *     tl_bind_library(handle, "libname", FUNCTIONS(TL_SYMBOL_NAME), &table); */
#ifndef TILLER_BACKEND_LIBRARY_H
#define TILLER_BACKEND_LIBRARY_H

#include "core/error.h"
#include <pthread.h>
#include <stdatomic.h>
#include <sys/types.h>

/* A member for X(name), where a header declares the function. */
#define TL_POINTER_TO(name) __typeof__(name) *name;
/* A member for X(name, result, parameters...), where none does. */
#define TL_POINTER_AS(name, result, ...) result (*name)(__VA_ARGS__);
/* The names of either kind of list, as one string with a space after each. */
#define TL_SYMBOL_NAME(...)        TL_SYMBOL_NAME_(__VA_ARGS__, )
#define TL_SYMBOL_NAME_(name, ...) #name " "

/* CALL(S), CALL(D), CALL(C) or CALL(Z): the letter that a BLAS gives to a float type. */
#define TL_BY_LETTER(type, CALL)                                                                   \
    ((type) == TL_F32 ? CALL(S) : (type) == TL_F64 ? CALL(D) : (type) == TL_C64 ? CALL(C) : CALL(Z))

/* Fills table, a struct with one pointer for each of names. A symbol that is missing stays null,
 * and the first gives TL_NO_DEVICE once the rest are bound. library is for that message. */
tl_status tl_bind_library(void *handle, const char *library, const char *names, void *table);

/* Opens soname where the dynamic linker finds it, else in the first of folders that has it, and
 * binds it. folders ends with null, and may be null. The library is never closed. */
tl_status tl_load_library(const char *soname, const char *const *folders, const char *names,
                          void *table);

/* The outcome of loading something. Initialise it with TL_NOT_LOADED. */
typedef struct {
    pthread_mutex_t lock;
    atomic_bool tried;
    pid_t process;
    tl_status status;
    char reason[512];
} tl_loading;
#define TL_NOT_LOADED                                                                              \
    { .lock = PTHREAD_MUTEX_INITIALIZER }

/* Runs load the first time, and gives its status and message every time. */
tl_status tl_load_once(tl_loading *loading, tl_status (*load)(void));
/* The same for a driver, whose threads and handles a forked child lacks. It fails with
 * TL_NO_DEVICE. */
tl_status tl_start_driver_once(tl_loading *loading, tl_status (*start)(void));

#endif
