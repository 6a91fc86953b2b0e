/* symm and hemm by recursion onto gemm. A diagonal block is written out in full. */
#include "blas/level3.h"

TL_DECLARE(tl_op_mirror);

/* These bound the scratch: a GPU needs large products, and a CPU has its cache. */
enum { GPU_LEAF = 4096, CPU_LEAF = 128 };

static tl_status multiply_in_full(tl_ctrl *dev, const tl_level3_arguments *call) {
    const bool flip = tl_runs_down(&call->A);
    const tl_tile full = tl_new(call->A.type, call->A.rows, call->A.cols);
    TL_TRY(tl_launch(dev, &tl_op_mirror, tl_each(full), flip ? tl_transposed(call->A) : call->A,
                     full, (call->uplo == TL_LOWER) != flip, call->routine == TL_HEMM));
    return tl_gemm(dev, call->alpha, flip ? tl_transposed(full) : full, call->B, call->beta,
                   call->C);
}

/* Makes count rows of C from first. They are the top or the bottom. */
static tl_status multiply_half(tl_ctrl *dev, const tl_level3_arguments *call, int64_t first,
                               int64_t count) {
    const int64_t other = first ? 0 : count, others = call->A.rows - count;
    tl_level3_arguments part = *call;
    part.A = tl_block(call->A, first, first, count, count);
    part.B = tl_rows(call->B, first, count, 1);
    part.C = tl_rows(call->C, first, count, 1);
    TL_TRY(tl_level3(dev, &part));
    const bool stored = (call->uplo == TL_LOWER) == (first > 0);
    const tl_tile A = stored                     ? call->A
                      : call->routine == TL_HEMM ? tl_adjoint(call->A)
                                                 : tl_transposed(call->A);
    return tl_gemm(dev, call->alpha, tl_block(A, first, other, count, others),
                   tl_rows(call->B, other, others, 1), 1, part.C);
}

static tl_status multiply(const tl_run *run) {
    const tl_level3_arguments call = tl_arguments_on_left(run);
    const int64_t order = call.A.rows, leaf = tl_runs_on_gpu(run) ? GPU_LEAF : CPU_LEAF;
    if (order <= leaf) {
        TL_TRY(multiply_in_full(run->dev, &call));
    } else {
        const int64_t half = tl_first_half(order, leaf);
        TL_TRY(multiply_half(run->dev, &call, 0, half));
        TL_TRY(tl_progress(run, 0.5));
        TL_TRY(multiply_half(run->dev, &call, half, order - half));
    }
    return tl_progress(run, 1);
}

TL_BUILTIN_VARIANT(tl_op_symm, "any", "recursive", multiply, 0, TL_CONJUGATES)
TL_BUILTIN_VARIANT(tl_op_hemm, "any", "recursive", multiply, 0, TL_CONJUGATES)
