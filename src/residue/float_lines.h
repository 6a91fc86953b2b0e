/* What the float route knows about a line: a row of A or a column of B. docs/residue.md has the
 * proof that uses it. */
#ifndef TILLER_RESIDUE_FLOAT_LINES_H
#define TILLER_RESIDUE_FLOAT_LINES_H

#include "residue/words.h"

/* Enough for random data to pass the guard. The decoder relies on products below 2^63 and 2^110. */
#define TL_FLOAT_PLANES(bits) ((bits) == 32 ? 7 : 14)

/* What the encoder adds to a scaled entry. */
#define TL_FLOAT_OFFSET ((uint64_t)1 << 63)

/* Why the guard refuses an entry, as bits. */
#define TL_OUT_OF_RANGE    1 /* Inf, NaN, or a line that is too large or too small */
#define TL_BOUND_UNPROVED  2
#define TL_INEXACT_INTEGER 4

/* Of some of a line's real numbers. */
typedef struct {
    double sizes, squares; /* sums */
    double lowest_bit;     /* the largest power of two that divides them all */
} tl_survey;

typedef struct {
    double scale, unit; /* a power of two that brings the line close to integers, and its inverse */
    double per_step;    /* a magnitude is an entry's size times this, rounded down */
    /* The next three are after scaling. */
    double step;
    double size;     /* the 1-norm */
    double rounding; /* the most by which an entry moves: 0 or 1/2 */
    int32_t is_usable, is_integer;
} tl_line;

typedef union {
    double value;
    uint64_t bits;
} tl_double_bits;

/* It covers the roundings in sums of up to 2^16 doubles and in the guard's own arithmetic. */
#define TL_OUTWARD (1 + 1.0 / (1 << 20))

#endif
