/* Level 3 apart from gemm: its checks and edge rules. */
#include "blas/level3.h"
#include "blas/check.h"
#include "blas/elementwise.h"
#include "core/copy.h"
#include <string.h>

static tl_kernel *const operations[TL_LEVEL3_ROUTINES] = {&tl_op_symm,   &tl_op_hemm,  &tl_op_syrk,
                                                          &tl_op_herk,   &tl_op_syr2k, &tl_op_her2k,
                                                          &tl_op_gemmtr, &tl_op_trmm,  &tl_op_trsm};

static bool has_b(tl_level3_routine routine) {
    return !tl_is_rank_k(routine) && !tl_is_triangular(routine);
}

static void set_absent(tl_operand *operand) {
    operand->name = "";
    operand->role = TL_VAL;
    operand->immediate = true;
    operand->partial = false;
    operand->tile.type = TL_I32;
    memset(operand->value, 0, sizeof(int32_t));
}

static tl_status check_choices(const char *name, const tl_level3_arguments *given) {
    if (given->side != TL_LEFT && given->side != TL_RIGHT)
        return tl_fail(TL_BAD_ARGUMENT, "%s: side is %d, not TL_LEFT or TL_RIGHT", name,
                       (int)given->side);
    if (given->uplo != TL_UPPER && given->uplo != TL_LOWER)
        return tl_fail(TL_BAD_ARGUMENT, "%s: uplo is %d, not TL_UPPER or TL_LOWER", name,
                       (int)given->uplo);
    if (given->diag != TL_NON_UNIT && given->diag != TL_UNIT)
        return tl_fail(TL_BAD_ARGUMENT, "%s: diag is %d, not TL_NON_UNIT or TL_UNIT", name,
                       (int)given->diag);
    return TL_OK;
}

static tl_status check_shape(const char *name, const tl_operand *operand, int64_t rows,
                             int64_t cols, const tl_operand *output) {
    const tl_tile *tile = &operand->tile;
    const tl_tile wanted = {.batch = 1, .rows = rows, .cols = cols};
    if (operand->immediate || (tile->batch == 1 && tile->rows == rows && tile->cols == cols))
        return TL_OK;
    return tl_fail(TL_BAD_SHAPE, "%s: %s is %s, but must be %s since %s is %s", name, operand->name,
                   TL_SHAPE_TEXT(tile), TL_SHAPE_TEXT(&wanted), output->name,
                   TL_SHAPE_TEXT(&output->tile));
}

static tl_status check_shapes(const char *name, const tl_level3_arguments *given,
                              const tl_operand *operands) {
    const tl_operand *A = &operands[TL_GEMM_A], *B = &operands[TL_GEMM_B],
                     *C = &operands[TL_GEMM_C];
    const int64_t m = C->tile.rows, n = C->tile.cols, k = A->tile.cols;
    const bool update = tl_updates_triangle(given->routine);
    if (C->tile.batch != 1 || (update && m != n))
        return tl_fail(TL_BAD_SHAPE, "%s: %s is %s, but must be one%s matrix", name, C->name,
                       TL_SHAPE_TEXT(&C->tile), update ? " square" : "");
    if (update) {
        TL_TRY(check_shape(name, A, n, k, C));
        return given->routine == TL_GEMMTR ? check_shape(name, B, k, n, C)
                                           : check_shape(name, B, n, k, C);
    }
    const int64_t order = given->side == TL_LEFT ? m : n;
    TL_TRY(check_shape(name, A, order, order, C));
    return check_shape(name, B, m, n, C);
}

static tl_status check(const char *name, const tl_level3_arguments *given, tl_operand *operands) {
    const tl_level3_routine routine = given->routine;
    const tl_type type = given->C.type, real = tl_real_type(type);
    TL_TRY(check_choices(name, given));
    if (has_b(routine))
        TL_TRY(tl_check_same_type(name, &operands[TL_GEMM_A], &operands[TL_GEMM_B]));
    TL_TRY(tl_check_same_type(name, &operands[TL_GEMM_A], &operands[TL_GEMM_C]));
    TL_TRY((tl_is_triangular(routine) ? tl_check_float_or_modular
                                      : tl_check_float)(name, &operands[TL_GEMM_A]));
    TL_TRY(check_shapes(name, given, operands));
    TL_TRY(tl_set_scalar(&operands[TL_GEMM_ALPHA], name, "alpha", routine == TL_HERK ? real : type,
                         &given->alpha));
    if (tl_is_triangular(routine))
        return TL_OK;
    return tl_set_scalar(&operands[TL_GEMM_BETA], name, "beta",
                         routine == TL_HERK || routine == TL_HER2K ? real : type, &given->beta);
}

static double nanoseconds(const tl_level3_arguments *given) {
    const tl_level3_routine routine = given->routine;
    const bool half = tl_is_rank_k(routine) || routine == TL_GEMMTR || tl_is_triangular(routine);
    const double terms = (double)tl_elements(&given->C) * (double)given->A.cols * (half ? 0.5 : 1);
    /* These routines copy more than gemm does, and by smaller pieces. */
    return tl_terms_nanoseconds(given->C.type, terms) + tl_pass_nanoseconds(&given->A, 2) +
           tl_pass_nanoseconds(&given->C, 4);
}

static tl_status submit_without_terms(tl_ctrl *dev, tl_call *call) {
    tl_operand *operands = call->operands;
    const tl_level3_routine routine = call->options[TL_LEVEL3_ROUTINE];
    const tl_operand *factor = &operands[tl_is_triangular(routine) ? TL_GEMM_ALPHA : TL_GEMM_BETA];
    const tl_tile *C = &operands[TL_GEMM_C].tile;
    TL_TRY(tl_skip(dev, call));
    if (!tl_elements(C) || tl_operand_is(factor, 1))
        return TL_OK;
    if (!tl_updates_triangle(routine))
        return tl_scale_by_beta(dev, factor, C);
    set_absent(&operands[TL_GEMM_ALPHA]);
    set_absent(&operands[TL_GEMM_A]);
    set_absent(&operands[TL_GEMM_B]);
    call->kernel = &tl_op_scale_triangle;
    call->nanoseconds = tl_pass_nanoseconds(C, 4);
    return tl_submit(dev, call);
}

tl_status tl_level3(tl_ctrl *dev, const tl_level3_arguments *given) {
    /* Each Hermitian routine follows its symmetric counterpart. */
    const tl_level3_routine routine =
        given->routine - (tl_is_hermitian(given->routine) && !tl_is_complex(given->C.type));
    tl_operand operands[TL_GEMM_OPERANDS], *C = &operands[TL_GEMM_C];
    set_absent(&operands[TL_GEMM_ALPHA]);
    set_absent(&operands[TL_GEMM_BETA]);
    tl_set_tile(&operands[TL_GEMM_A], "A", TL_IN, given->A);
    if (has_b(routine))
        tl_set_tile(&operands[TL_GEMM_B], "B", TL_IN, given->B);
    else
        set_absent(&operands[TL_GEMM_B]);
    tl_set_tile(C, tl_is_triangular(routine) ? "B" : "C", TL_INOUT, given->C);
    tl_call call = {operations[routine], operands, TL_GEMM_OPERANDS, TL_CONJUGATES,
                    .options = {routine, given->side, given->uplo, given->diag}};
    const tl_status status = check(operations[given->routine]->name, given, operands);
    if (status != TL_OK)
        return tl_refuse(dev, &call, status);
    if (!tl_is_triangular(routine) && tl_operand_is(&operands[TL_GEMM_BETA], 0)) {
        C->role = TL_OUT;
        C->partial = tl_updates_triangle(routine);
    }
    if (!tl_elements(&given->C) || !given->A.cols || tl_operand_is(&operands[TL_GEMM_ALPHA], 0))
        return submit_without_terms(dev, &call);
    call.nanoseconds = nanoseconds(given);
    return tl_submit(dev, &call);
}

tl_level3_arguments tl_arguments_on_left(const tl_run *run) {
    const tl_operand *operands = run->call->operands;
    const int64_t *options = run->call->options;
    tl_level3_arguments given = {.routine = options[TL_LEVEL3_ROUTINE],
                                 .side = TL_LEFT,
                                 .uplo = options[TL_LEVEL3_UPLO],
                                 .diag = options[TL_LEVEL3_DIAG],
                                 .alpha = tl_scalar_of_operand(&operands[TL_GEMM_ALPHA]),
                                 .beta = tl_scalar_of_operand(&operands[TL_GEMM_BETA]),
                                 .C = operands[TL_GEMM_C].tile};
    if (!operands[TL_GEMM_A].immediate)
        given.A = operands[TL_GEMM_A].tile;
    given.B = operands[TL_GEMM_B].immediate ? given.A : operands[TL_GEMM_B].tile;
    if (options[TL_LEVEL3_SIDE] == TL_RIGHT) {
        given.uplo = given.uplo == TL_UPPER ? TL_LOWER : TL_UPPER;
        given.A = tl_transposed(given.A);
        given.B = tl_transposed(given.B);
        given.C = tl_transposed(given.C);
    }
    return given;
}

static tl_status submit(tl_ctrl *dev, tl_level3_routine routine, tl_side side, tl_uplo uplo,
                        tl_diag diag, const tl_scalar *alpha, const tl_tile *A, const tl_tile *B,
                        const tl_scalar *beta, const tl_tile *C) {
    const tl_level3_arguments given = {routine, side, uplo, diag, *alpha, *beta, *A, *B, *C};
    return tl_level3(dev, &given);
}

tl_status(tl_symm)(tl_ctrl *dev, tl_side side, tl_uplo uplo, tl_scalar alpha, tl_tile A, tl_tile B,
                   tl_scalar beta, tl_tile C) {
    return submit(dev, TL_SYMM, side, uplo, TL_NON_UNIT, &alpha, &A, &B, &beta, &C);
}

tl_status(tl_hemm)(tl_ctrl *dev, tl_side side, tl_uplo uplo, tl_scalar alpha, tl_tile A, tl_tile B,
                   tl_scalar beta, tl_tile C) {
    return submit(dev, TL_HEMM, side, uplo, TL_NON_UNIT, &alpha, &A, &B, &beta, &C);
}

tl_status(tl_syrk)(tl_ctrl *dev, tl_uplo uplo, tl_scalar alpha, tl_tile A, tl_scalar beta,
                   tl_tile C) {
    return submit(dev, TL_SYRK, TL_LEFT, uplo, TL_NON_UNIT, &alpha, &A, &A, &beta, &C);
}

tl_status(tl_herk)(tl_ctrl *dev, tl_uplo uplo, tl_scalar alpha, tl_tile A, tl_scalar beta,
                   tl_tile C) {
    return submit(dev, TL_HERK, TL_LEFT, uplo, TL_NON_UNIT, &alpha, &A, &A, &beta, &C);
}

tl_status(tl_syr2k)(tl_ctrl *dev, tl_uplo uplo, tl_scalar alpha, tl_tile A, tl_tile B,
                    tl_scalar beta, tl_tile C) {
    return submit(dev, TL_SYR2K, TL_LEFT, uplo, TL_NON_UNIT, &alpha, &A, &B, &beta, &C);
}

tl_status(tl_her2k)(tl_ctrl *dev, tl_uplo uplo, tl_scalar alpha, tl_tile A, tl_tile B,
                    tl_scalar beta, tl_tile C) {
    return submit(dev, TL_HER2K, TL_LEFT, uplo, TL_NON_UNIT, &alpha, &A, &B, &beta, &C);
}

tl_status(tl_gemmtr)(tl_ctrl *dev, tl_uplo uplo, tl_scalar alpha, tl_tile A, tl_tile B,
                     tl_scalar beta, tl_tile C) {
    return submit(dev, TL_GEMMTR, TL_LEFT, uplo, TL_NON_UNIT, &alpha, &A, &B, &beta, &C);
}

tl_status(tl_trmm)(tl_ctrl *dev, tl_side side, tl_uplo uplo, tl_diag diag, tl_scalar alpha,
                   tl_tile A, tl_tile B) {
    return submit(dev, TL_TRMM, side, uplo, diag, &alpha, &A, &A, &alpha, &B);
}

tl_status(tl_trsm)(tl_ctrl *dev, tl_side side, tl_uplo uplo, tl_diag diag, tl_scalar alpha,
                   tl_tile A, tl_tile B) {
    return submit(dev, TL_TRSM, side, uplo, diag, &alpha, &A, &A, &alpha, &B);
}
