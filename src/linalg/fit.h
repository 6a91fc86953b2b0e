/* The scaling of a sparse matrix that does not depend on the units of its rows and columns. */
#ifndef TILLER_LINALG_FIT_H
#define TILLER_LINALG_FIT_H

#include "core/call.h"

/* Finds the exponents for the rows with which, given the best ones for the columns, the logarithms
 * of the entries that are not 0 have the least sum of squares (Curtis and Reid's scaling). found is
 * false if A is not sparse, or if they would lie further apart than its entries do. It waits. */
tl_status tl_fit_rows(tl_ctrl *dev, tl_tile A, int32_t *rows, bool *found);

/* The largest less the least. */
int32_t tl_exponent_spread(const int32_t *exponents, int64_t count);

#endif
