/* Float panels by the host's getrf. */
#include "backend/cpu/lapack.h"
#include "ops/linalg.h"
#include <limits.h>
#include <string.h>

/* A wider panel is halved if it would have to be copied, or if LAPACK would leave cores idle. */
enum { NARROW = 64 };

static tl_status factor(const tl_run *run, const tl_array *A, int64_t ld) {
    tl_queue *queue = tl_queue_of(run->dev);
    const double nanoseconds = A->cols > NARROW ? run->call->nanoseconds : 0;
    int64_t *distances = run->arrays[TL_PANEL_STEPS].data;
    tl_lapack lapack;
    if (tl_enter_lapack(&lapack, queue, A, nanoseconds) != TL_OK)
        return TL_DECLINED;
    const tl_status status = lapack.leaves_cores_idle
                                 ? TL_DECLINED
                                 : TL_LAPACK(&lapack, "getrf", TL_INT(A->rows), TL_INT(A->cols),
                                             A->data, TL_INT(ld), distances, &lapack.info);
    tl_leave_lapack(&lapack);
    TL_TRY(status);
    /* The ints widen in place. Among NaNs the choice may be anything. */
    for (int64_t k = TL_MIN(A->rows, A->cols) - 1; k >= 0; k--) {
        int row;
        memcpy(&row, (char *)distances + k * sizeof row, sizeof row);
        distances[k] = row > k && row <= A->rows ? row - 1 - k : 0;
    }
    return TL_OK;
}

static tl_status host_panel(const tl_run *run) {
    if (!tl_queue_of(run->dev)->has_vendor || run->arrays[TL_PANEL_A].rows > INT_MAX)
        return TL_DECLINED;
    return tl_panel_by_columns(run, NARROW, INT_MAX, factor);
}

TL_BUILTIN_VARIANT(tl_op_panel, "cpu", "host lapack", host_panel, 0, 0)
