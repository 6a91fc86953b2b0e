/* Numbers to and from decimal text, in any locale. */
#ifndef TILLER_IO_CHARS_H
#define TILLER_IO_CHARS_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Each reads the number that starts at text and returns its end, or null if there is none or it is
 * out of range. */
const char *tl_scan_integer(const char *text, const char *end, int64_t *value);
/* Also takes Fortran's 1.5D+02 and 0.1-119. With single, the value is rounded once, to float. */
const char *tl_scan_real(const char *text, const char *end, bool single, double *value);
/* Takes finite numbers only. */
const char *tl_scan_wide(const char *text, const char *end, long double *value);

/* Each writes at most TL_NUMBER_BYTES and no terminator, and returns the end. */
enum { TL_NUMBER_BYTES = 28 };
char *tl_print_signed(char *to, int64_t value);
char *tl_print_unsigned(char *to, uint64_t value);
/* The shortest form that reads back as the same double, and never as an integer. */
char *tl_print_real(char *to, double value);

#ifdef __cplusplus
}
#endif

#endif
