/* The drop-in and the reference BLAS side by side in one process, called by a routine's name. */
#ifndef TILLER_TESTS_DROPIN_LIBRARIES_H
#define TILLER_TESTS_DROPIN_LIBRARIES_H

#include "support/test.h"

typedef enum { DROPIN, REFERENCE } library;

/* Exits as skipped without the reference, or without a device that calls are forced onto. */
void load_libraries(void);
/* The function with this name; the test fails if there is none. */
void *symbol_in(library which, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The elements of a BLAS type, as real numbers of which a complex element has two. */
typedef struct {
    bool single;
    int parts;
    size_t bytes; /* of an element */
    double epsilon;
} number_type;

number_type type_of_letter(char letter);
double real_at(number_type type, const void *array, size_t index);
void set_real(number_type type, void *array, size_t index, double value);

#endif
