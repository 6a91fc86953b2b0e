/* Float panels by the host's getrf, on one core. */
#include "backend/cpu/blas.h"
#include "backend/cpu/device.h"
#include "core/copy.h"
#include "ops/gemm.h"
#include "ops/linalg.h"
#include <limits.h>

/* Wider panels are halved, so that every core takes part in the products. */
enum { WIDEST = 64 };

typedef void getrf_routine(const int *, const int *, void *, const int *, int *, int *);
static tl_host_family routines = TL_HOST_FAMILY("getrf");

static tl_status factor(getrf_routine *routine, tl_tile panel, int64_t *distances) {
    tl_array array;
    tl_blas_matrix matrix;
    TL_TRY(tl_locate(panel, &array));
    if (!tl_as_blas_matrix(&array, false, &matrix) || matrix.op != 'N' || matrix.ld > INT_MAX)
        return TL_DECLINED;
    const int m = (int)array.rows, n = (int)array.cols, ld = (int)matrix.ld;
    int pivots[WIDEST], info;
    tl_enter_host_blas();
    routine(&m, &n, array.data, &ld, pivots, &info);
    tl_leave_host_blas();
    for (int k = 0; k < TL_MIN(m, n); k++)
        distances[k] = pivots[k] > k && pivots[k] <= m ? pivots[k] - 1 - k : 0;
    return TL_OK;
}

static tl_status host_panel(const tl_run *run) {
    const tl_tile A = tl_run_tile(run, TL_PANEL_A);
    int64_t *distances = run->arrays[TL_PANEL_STEPS].data;
    getrf_routine *routine;
    if (!tl_is_float(A.type) || A.cols > WIDEST || A.rows > INT_MAX ||
        !tl_queue_of(run->dev)->has_vendor ||
        !(*(void **)&routine = tl_host_routine(&routines, A.type)))
        return TL_DECLINED;
    const tl_status status = factor(routine, A, distances);
    if (status != TL_DECLINED)
        return status;
    const tl_tile packed = tl_transposed(tl_new(A.type, A.cols, A.rows));
    TL_TRY(tl_submit_copy(run->dev, &A, &packed));
    TL_TRY(factor(routine, packed, distances));
    return tl_submit_copy(run->dev, &packed, &A);
}

TL_BUILTIN_VARIANT(tl_op_panel, "cpu", "host lapack", host_panel, 0, 0)
