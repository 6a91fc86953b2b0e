/* One entry of a text file. */
#ifndef TILLER_IO_NUMBER_H
#define TILLER_IO_NUMBER_H

#include "io/span.h"
#include <stdint.h>

typedef enum {
    TL_NO_NUMBER,
    TL_SHORT_INTEGER, /* its negative fits 64 bits too */
    TL_LONG_INTEGER,
    TL_FRACTION,
    TL_REAL_NUMBER,
    TL_COMPLEX_NUMBER
} tl_number_kind;

typedef struct {
    tl_number_kind kind;
    bool too_large; /* for a float, so that parts holds an infinity */
    bool negative;  /* for a long integer, a fraction or a real number */
    int64_t integer;
    double parts[2]; /* for every kind */
    tl_span digits;  /* of the same, without sign; the first two without leading zeros */
} tl_number;

/* Reads a whole token: 12, 7/2, 1.5e3, nan, 1+2i or (1+2j). single rounds the parts to float. */
tl_number tl_parse_number(tl_span token, bool single);

static inline bool tl_is_whole(const tl_number *number) {
    return number->kind == TL_SHORT_INTEGER || number->kind == TL_LONG_INTEGER;
}

#endif
