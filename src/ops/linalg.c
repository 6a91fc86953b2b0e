#include "ops/linalg.h"
#include "core/copy.h"
#include "ops/gemm.h"

tl_kernel tl_op_panel = {.name = "panel"};
tl_kernel tl_op_eig = {.name = "eig"};

tl_status tl_panel_by_columns(const tl_run *run, int64_t widest, int64_t largest_ld,
                              tl_getrf_fn *factor) {
    const tl_tile A = tl_run_tile(run, TL_PANEL_A);
    tl_array array = run->arrays[TL_PANEL_A];
    tl_blas_matrix matrix;
    if (!tl_is_float(A.type))
        return TL_DECLINED;
    if (tl_as_blas_matrix(&array, false, &matrix) && matrix.op == 'N' && matrix.ld <= largest_ld)
        return factor(run, &array, matrix.ld);
    if (A.cols > widest)
        return TL_DECLINED;
    const tl_tile packed = tl_transposed(tl_new(A.type, A.cols, A.rows));
    TL_TRY(tl_submit_copy(run->dev, &A, &packed));
    TL_TRY(tl_locate(packed, &array));
    TL_TRY(factor(run, &array, A.rows));
    return tl_submit_copy(run->dev, &packed, &A);
}

tl_status tl_submit_uses(tl_ctrl *dev, tl_call call, int count, const tl_use *uses) {
    tl_operand operands[4];
    for (int k = 0; k < count; k++)
        tl_set_tile(&operands[k], k ? "its result" : "A", uses[k].role, uses[k].tile);
    call.operands = operands;
    call.count = count;
    return tl_submit(dev, &call);
}
