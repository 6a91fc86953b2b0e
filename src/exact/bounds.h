/* Hadamard's bound: a minor is at most the product of the lengths of its rows, or of its columns.
 *
 * Bounds are logarithms to base 2, summed in doubles. Their rounding errors stay far below 1 for
 * any matrix that memory holds, and tl_whole_bits adds that 1. */
#ifndef TILLER_EXACT_BOUNDS_H
#define TILLER_EXACT_BOUNDS_H

#include "exact/scope.h"

/* A number with this logarithm is below 2^tl_whole_bits. */
static inline slong tl_whole_bits(double logarithm) {
    return (slong)logarithm + 2;
}

/* The logarithm of each row's length, then of each column's; 0 for a line of zeros. */
tl_status tl_log_lengths(const fmpz_mat_t A, double *logs);

/* The logarithms of the products of those lengths. */
typedef struct {
    double by_rows, by_columns;
} tl_hadamard;
tl_status tl_hadamard_of(const fmpz_mat_t A, tl_hadamard *bound);

static inline double tl_log_det(tl_hadamard bound) {
    return TL_MIN(bound.by_rows, bound.by_columns);
}

#endif
