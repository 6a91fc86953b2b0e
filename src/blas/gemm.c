/* gemm: its checks and edge rules, and the variants that need no vendor. */
#include "ops/gemm.h"
#include "blas/check.h"
#include "blas/elementwise.h"
#include "core/backend.h"
#include "core/copy.h"
#include "residue/modular_gemm.h"
#include <inttypes.h>
#include <tiller/blas.h>

TL_DECLARE(tl_op_gemm_by_element);

static tl_status check(tl_operand *operands, const tl_scalar *alpha, const tl_scalar *beta) {
    const tl_tile *A = &operands[TL_GEMM_A].tile, *B = &operands[TL_GEMM_B].tile,
                  *C = &operands[TL_GEMM_C].tile;
    operands[TL_GEMM_ALPHA].immediate = operands[TL_GEMM_BETA].immediate = true;
    operands[TL_GEMM_ALPHA].role = operands[TL_GEMM_BETA].role = TL_VAL;
    TL_TRY(tl_check_same_type("gemm", &operands[TL_GEMM_A], &operands[TL_GEMM_B]));
    TL_TRY(tl_check_same_type("gemm", &operands[TL_GEMM_A], &operands[TL_GEMM_C]));
    TL_TRY(tl_check_float_or_modular("gemm", &operands[TL_GEMM_A]));
    if (A->cols != B->rows)
        return tl_fail(TL_BAD_SHAPE, "gemm: A has %" PRId64 " columns but B has %" PRId64 " rows",
                       A->cols, B->rows);
    if (C->rows != A->rows || C->cols != B->cols || (A->batch != C->batch && A->batch != 1) ||
        (B->batch != C->batch && B->batch != 1))
        return tl_fail(TL_BAD_SHAPE, "gemm: C is %s, but A is %s and B is %s", TL_SHAPE_TEXT(C),
                       TL_SHAPE_TEXT(A), TL_SHAPE_TEXT(B));
    TL_TRY(tl_set_scalar(&operands[TL_GEMM_ALPHA], "gemm", "alpha", C->type, alpha));
    return tl_set_scalar(&operands[TL_GEMM_BETA], "gemm", "beta", C->type, beta);
}

static double nanoseconds(const tl_tile *A, const tl_tile *B, const tl_tile *C) {
    static const double per_term[] = {0.012, 0.024, 0.048, 0.096};
    return per_term[C->type - TL_F32] * (double)tl_elements(C) * (double)A->cols +
           tl_pass_nanoseconds(A, 1) + tl_pass_nanoseconds(B, 1) + tl_pass_nanoseconds(C, 1);
}

tl_status(tl_gemm)(tl_ctrl *dev, tl_scalar alpha, tl_tile A, tl_tile B, tl_scalar beta, tl_tile C) {
    tl_operand operands[TL_GEMM_OPERANDS];
    tl_set_tile(&operands[TL_GEMM_A], "A", TL_IN, A);
    tl_set_tile(&operands[TL_GEMM_B], "B", TL_IN, B);
    tl_set_tile(&operands[TL_GEMM_C], "C", TL_INOUT, C);
    tl_call call = {&tl_op_gemm, operands, TL_GEMM_OPERANDS, .hints = TL_CONJUGATES};
    const tl_status status = check(operands, &alpha, &beta);
    if (status != TL_OK)
        return tl_refuse(dev, &call, status);
    if (!tl_elements(&C) || !A.cols || tl_operand_is(&operands[TL_GEMM_ALPHA], 0)) {
        TL_TRY(tl_skip(dev, &call));
        return tl_operand_is(&operands[TL_GEMM_BETA], 1)
                   ? TL_OK
                   : tl_scale_by_beta(dev, &operands[TL_GEMM_BETA], &C);
    }
    if (tl_operand_is(&operands[TL_GEMM_BETA], 0))
        operands[TL_GEMM_C].role = TL_OUT;
    if (tl_is_modular(C.type))
        return tl_submit_modular_gemm(dev, &call);
    call.nanoseconds = nanoseconds(&A, &B, &C);
    return tl_submit(dev, &call);
}

/* The tile or, if a BLAS could not take it, scratch like it. */
static tl_status pack(const tl_run *run, int operand, bool filled, tl_tile *tile) {
    const tl_array *array = &run->arrays[operand];
    const tl_tile given = *tile = tl_run_tile(run, operand);
    tl_blas_matrix matrix;
    if (tl_as_blas_matrix(array, false, &matrix) && !array->conjugated && matrix.batch_stride >= 0)
        return TL_OK;
    *tile = tl_new_like(given);
    TL_TRY(tl_tile_status(*tile));
    return filled ? tl_copy(run->dev, given, *tile) : TL_OK;
}

static tl_status multiply_packed(const tl_run *run) {
    const tl_operand *operands = run->call->operands;
    tl_tile A, B, C;
    TL_TRY(pack(run, TL_GEMM_A, true, &A));
    TL_TRY(pack(run, TL_GEMM_B, true, &B));
    TL_TRY(pack(run, TL_GEMM_C, operands[TL_GEMM_C].role != TL_OUT, &C));
    TL_TRY(tl_gemm(run->dev, tl_scalar_of_operand(&operands[TL_GEMM_ALPHA]), A, B,
                   tl_scalar_of_operand(&operands[TL_GEMM_BETA]), C));
    return C.slot == operands[TL_GEMM_C].tile.slot ? TL_OK
                                                   : tl_copy(run->dev, C, operands[TL_GEMM_C].tile);
}

/* Copying costs n^2, and the vendor's product saves n^3. */
static tl_status packed_gemm(const tl_run *run) {
    const tl_array *C = &run->arrays[TL_GEMM_C];
    const int64_t thinnest = TL_MIN(TL_MIN(C->rows, C->cols), run->arrays[TL_GEMM_A].cols);
    tl_blas_gemm gemm;
    if (!tl_queue_of(run->dev)->has_vendor || thinnest < 8 || tl_as_blas_gemm(run->arrays, &gemm))
        return TL_DECLINED;
    const tl_status status = multiply_packed(run);
    return status == TL_NO_MEMORY ? TL_DECLINED : status;
}

TL_BUILTIN_VARIANT(tl_op_gemm, "any", "packed", packed_gemm, 1500, TL_CONJUGATES)

static tl_status portable_gemm(const tl_run *run) {
    const tl_operand *operands = run->call->operands;
    const tl_tile C = operands[TL_GEMM_C].tile;
    return tl_launch_costing(
        run->dev, &tl_op_gemm_by_element, tl_each(C), 50 * run->call->nanoseconds,
        TL_ARGUMENTS(tl_scalar_of_operand(&operands[TL_GEMM_ALPHA]), operands[TL_GEMM_A].tile,
                     operands[TL_GEMM_B].tile, tl_scalar_of_operand(&operands[TL_GEMM_BETA]), C));
}

TL_BUILTIN_VARIANT(tl_op_gemm, "any", "portable", portable_gemm, 0, TL_CONJUGATES)
