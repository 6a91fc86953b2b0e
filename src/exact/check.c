#include "exact/check.h"
#include <tiller/io.h>

/* Less than this is taken without asking the system. */
static const double SMALL_BYTES = 32e6;

tl_status tl_refuse_shape(const char *call, const char *name, slong rows, slong cols,
                          slong wanted_rows, slong wanted_cols) {
    return tl_fail(TL_BAD_SHAPE, "%s: %s is %ld x %ld, but must be %ld x %ld", call, name, rows,
                   cols, wanted_rows, wanted_cols);
}

tl_status tl_singular(void) {
    return tl_fail(TL_SINGULAR, "the matrix is singular: its determinant is 0");
}

tl_status tl_inconsistent(void) {
    return tl_fail(TL_INCONSISTENT, "the system is inconsistent: it has no solution");
}

tl_status tl_need_memory(const char *result, double result_bytes, double work_bytes) {
    const double bytes = result_bytes + work_bytes;
    if (bytes < SMALL_BYTES)
        return TL_OK;
    const double limit = (double)tl_usable_memory();
    if (bytes <= limit)
        return TL_OK;
    return tl_fail(TL_TOO_LARGE,
                   "the exact %s would take about %.3g GB, and computing it %.3g GB, but the "
                   "memory limit is %.3g GB",
                   result, result_bytes / 1e9, bytes / 1e9, limit / 1e9);
}
