/* The updates of a triangle, by recursion onto gemm. A diagonal block is multiplied in full, in
 * scratch, and then added. */
#include "blas/level3.h"

TL_DECLARE(tl_op_add_product);
TL_DECLARE(tl_op_widen);

tl_kernel tl_op_scale_triangle = {.name = "scale_triangle"};

/* Half of a leaf's work is wasted, but a smaller product would leave most of a GPU idle. */
enum { GPU_LEAF = 1024, CPU_LEAF = 64 };

tl_status tl_add_product(tl_ctrl *dev, tl_scalar alpha, tl_tile W, tl_scalar beta, tl_tile C,
                         int how) {
    if (tl_runs_down(&C)) {
        const int triangles = TL_ADD_UPPER | TL_ADD_LOWER;
        how ^= (how & triangles) == triangles ? 0 : triangles;
        W = tl_transposed(W);
        C = tl_transposed(C);
    }
    return tl_launch(dev, &tl_op_add_product, tl_each(C), alpha, W, beta, C, how);
}

/* A scalar operand in C's type, though it may be real. */
static tl_status widened(const tl_run *run, int place, tl_scalar *scalar) {
    const tl_operand *operand = &run->call->operands[place];
    const tl_type type = run->arrays[TL_GEMM_C].type;
    if (operand->immediate) {
        *scalar = tl_complex(0, 0);
        tl_load_number(operand->tile.type, operand->value, scalar->as.parts);
        return TL_OK;
    }
    const bool narrow = operand->tile.type != type;
    *scalar = tl_scalar_of_tile(narrow ? tl_new(type, 1, 1) : operand->tile);
    return narrow ? tl_launch(run->dev, &tl_op_widen, tl_over(1), *scalar, operand->tile) : TL_OK;
}

static tl_scalar conjugate_of(tl_scalar scalar) {
    return scalar.kind == TL_SCALAR_TILE ? tl_scalar_of_tile(tl_conjugated(scalar.as.tile))
                                         : tl_complex(scalar.as.parts[0], -scalar.as.parts[1]);
}

static int how_to_add(const tl_level3_arguments *call) {
    return (call->uplo == TL_UPPER ? TL_ADD_UPPER : TL_ADD_LOWER) |
           (tl_is_rank_2k(call->routine) ? TL_ADD_MIRROR : 0) |
           (tl_is_hermitian(call->routine) ? TL_ADD_HERMITIAN : 0);
}

/* An operand as the right factor of a product. */
static tl_tile on_right(const tl_level3_arguments *call, tl_tile tile) {
    return call->routine == TL_GEMMTR       ? tile
           : tl_is_hermitian(call->routine) ? tl_adjoint(tile)
                                            : tl_transposed(tile);
}

static tl_status update_in_full(tl_ctrl *dev, const tl_level3_arguments *call, tl_scalar alpha,
                                tl_scalar beta) {
    const tl_tile square = tl_new(call->C.type, call->C.rows, call->C.cols);
    const tl_tile W = tl_runs_down(&call->C) ? tl_transposed(square) : square;
    TL_TRY(tl_gemm(dev, 1, call->A, on_right(call, call->B), 0, W));
    return tl_add_product(dev, alpha, W, beta, call->C, how_to_add(call));
}

static tl_status update_diagonal(tl_ctrl *dev, const tl_level3_arguments *call, int64_t first,
                                 int64_t count) {
    tl_level3_arguments part = *call;
    part.A = tl_rows(call->A, first, count, 1);
    part.B = (call->routine == TL_GEMMTR ? tl_cols : tl_rows)(call->B, first, count, 1);
    part.C = tl_block(call->C, first, first, count, count);
    return tl_level3(dev, &part);
}

static tl_status update_corner(tl_ctrl *dev, const tl_level3_arguments *call, int64_t half,
                               tl_scalar alpha, tl_scalar beta) {
    const bool lower = call->uplo == TL_LOWER;
    const int64_t row = lower ? half : 0, rows = lower ? call->C.rows - half : half;
    const int64_t col = half - row, cols = call->C.rows - rows;
    const tl_tile corner = tl_block(call->C, row, col, rows, cols);
    TL_TRY(tl_gemm(dev, alpha, tl_rows(call->A, row, rows, 1),
                   tl_cols(on_right(call, call->B), col, cols, 1), beta, corner));
    if (!tl_is_rank_2k(call->routine))
        return TL_OK;
    return tl_gemm(dev, call->routine == TL_HER2K ? conjugate_of(alpha) : alpha,
                   tl_rows(call->B, row, rows, 1), tl_cols(on_right(call, call->A), col, cols, 1),
                   1, corner);
}

static tl_status update(const tl_run *run) {
    const tl_level3_arguments call = tl_arguments_on_left(run);
    const int64_t order = call.C.rows, leaf = tl_runs_on_gpu(run) ? GPU_LEAF : CPU_LEAF;
    tl_scalar alpha, beta;
    TL_TRY(widened(run, TL_GEMM_ALPHA, &alpha));
    TL_TRY(widened(run, TL_GEMM_BETA, &beta));
    if (order <= leaf) {
        TL_TRY(update_in_full(run->dev, &call, alpha, beta));
    } else {
        const int64_t half = tl_first_half(order, leaf);
        TL_TRY(update_diagonal(run->dev, &call, 0, half));
        TL_TRY(tl_progress(run, 0.25));
        TL_TRY(update_corner(run->dev, &call, half, alpha, beta));
        TL_TRY(tl_progress(run, 0.75));
        TL_TRY(update_diagonal(run->dev, &call, half, order - half));
    }
    return tl_progress(run, 1);
}

static tl_status scale_triangle(const tl_run *run) {
    const tl_level3_arguments call = tl_arguments_on_left(run);
    tl_scalar beta;
    TL_TRY(widened(run, TL_GEMM_BETA, &beta));
    return tl_add_product(run->dev, tl_complex(0, 0), tl_block(call.C, 0, 0, 0, 0), beta, call.C,
                          how_to_add(&call));
}

TL_BUILTIN_VARIANT(tl_op_syrk, "any", "recursive", update, 0, TL_CONJUGATES)
TL_BUILTIN_VARIANT(tl_op_herk, "any", "recursive", update, 0, TL_CONJUGATES)
TL_BUILTIN_VARIANT(tl_op_syr2k, "any", "recursive", update, 0, TL_CONJUGATES)
TL_BUILTIN_VARIANT(tl_op_her2k, "any", "recursive", update, 0, TL_CONJUGATES)
TL_BUILTIN_VARIANT(tl_op_gemmtr, "any", "recursive", update, 0, TL_CONJUGATES)
TL_BUILTIN_VARIANT(tl_op_scale_triangle, "any", "portable", scale_triangle, 0, TL_CONJUGATES)
