#include "linalg/host.h"
#include "blas/check.h"
#include "linalg/check.h"
#include <limits.h>

tl_status tl_run_on_host(const tl_run *run, tl_host_fn *function) {
    const tl_call *call = run->call;
    tl_queue *queue = tl_queue_of(run->dev);
    const bool in_place = queue->device->backend->in_host_memory;
    TL_SCOPE(scope);
    void *data[TL_MOST_PARAMS] = {0};
    for (int k = 0; k < call->count; k++) {
        const tl_tile tile = call->operands[k].tile;
        data[k] = run->arrays[k].data;
        if (in_place && tl_elements(&tile))
            continue;
        if (!(data[k] = tl_scope_array(&scope, tl_elements(&tile), tl_element_size(tile.type))))
            return TL_NO_MEMORY;
        if (call->operands[k].role != TL_OUT)
            TL_TRY(tl_get(tl_transposed(tile), data[k]));
    }
    tl_lapack lapack;
    TL_TRY(tl_enter_lapack(&lapack, queue, call->operands[0].tile.type, call->nanoseconds));
    const tl_status status = function(run, &lapack, data, &scope);
    tl_leave_lapack(&lapack);
    TL_TRY(status);
    for (int k = 0; k < call->count && !in_place; k++)
        if (call->operands[k].role != TL_IN)
            TL_TRY(tl_upload_result(run, k, data[k]));
    return TL_OK;
}

tl_status tl_check_lapack_size(tl_ctrl *dev, tl_tile A) {
    if (TL_MAX(A.rows, A.cols) <= INT_MAX / 128) /* its workspaces are multiples of a side */
        return TL_OK;
    return tl_reject(dev, tl_fail(TL_TOO_LARGE, "A is %s, but LAPACK takes sides up to %d",
                                  TL_SHAPE_TEXT(&A), INT_MAX / 128));
}
