/* The exports that compute nothing. The handlers report and return, where the reference's end the
 * process. */
#include "dropin/handlers.h"
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_NAME = 32 };

#pragma GCC visibility push(default)

int RowMajorStrg, CBLAS_CallFromC;
const char tiller_dropin[] = TL_VERSION; /* keeps Tiller from taking this for a host BLAS */

/* A caller in C may have passed no length. */
void xerbla_(const char *name, const int *place, size_t length) {
    int used = 0;
    while ((size_t)used < length && used < LONGEST_NAME && name[used] > ' ')
        used++;
    fprintf(stderr, " ** On entry to %.*s parameter number %d had an illegal value\n", used, name,
            *place);
}

void xerbla_array_(const char *letters, const int *length, const int *place) {
    char name[LONGEST_NAME];
    memset(name, ' ', sizeof name);
    for (int k = 0; k < *length && k < LONGEST_NAME; k++)
        name[k] = letters[k];
    xerbla_(name, place, sizeof name);
}

void cblas_xerbla(int place, const char *name, const char *format, ...) {
    if (place)
        fprintf(stderr, "Parameter %d to routine %s was incorrect\n", place, name);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
}

static int capital(char letter) {
    return letter >= 'a' && letter <= 'z' ? letter - ('a' - 'A') : letter;
}

int lsame_(const char *a, const char *b) {
    return capital(*a) == capital(*b);
}

#pragma GCC visibility pop
