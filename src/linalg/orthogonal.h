/* What elimination cannot do in floats, by LAPACK's orthogonal factorisations. Both wait. */
#ifndef TILLER_LINALG_ORTHOGONAL_H
#define TILLER_LINALG_ORTHOGONAL_H

#include "core/call.h"
#include <complex.h>

/* The rank counts the singular values above tolerance times the largest. Pivot k is in column
 * k + distances[k]; there is room for min(rows, cols) of them, or distances is null. */
tl_status tl_find_pivots(tl_ctrl *dev, tl_tile A, double tolerance, int64_t *rank,
                         int64_t *distances);

/* A = Q * R, with R in A's upper triangle. Q is column-major without gaps, and gets as many columns
 * as it has. det is that of a square Q. */
tl_status tl_householder(tl_ctrl *dev, tl_tile A, tl_tile Q, double complex *det);

#endif
