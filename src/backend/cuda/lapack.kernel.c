#include <tiller/kernel.h>

/* LAPACK counts rows from 1. Among NaNs its choice may be anything, which then means no exchange.
 */
TL_KERNEL(tl_op_pivots_to_distances, (k), INOUT(int64_t, pivots), VAL(int64_t, rows)) {
    const int64_t row = AT(pivots, k);
    AT(pivots, k) = row > k && row <= rows ? row - 1 - k : 0;
}
