#include "blas/level2/front.h"
#include "blas/check.h"
#include "blas/elementwise.h"
#include "core/copy.h"
#include <inttypes.h>
#include <stdlib.h>
#include <tiller/blas3.h>

static void set_tiles(tl_operand *operands, const tl_level2_form *form,
                      const tl_level2_arguments *given) {
    static const char *const matrix_names[] = {"A", "band", "packed"};
    const bool in_place = form->structure == TL_TRIANGULAR_MATRIX, updates = tl_is_update(form);
    tl_leave_unset(&operands[TL_L2_ALPHA]);
    tl_leave_unset(&operands[TL_L2_BETA]);
    tl_leave_unset(&operands[TL_L2_Y]);
    tl_set_tile(&operands[TL_L2_A], matrix_names[form->storage], updates ? TL_INOUT : TL_IN,
                *given->A);
    tl_set_tile(&operands[TL_L2_X], "x", in_place ? TL_INOUT : TL_IN, *given->x);
    if (given->y)
        tl_set_tile(&operands[TL_L2_Y], "y", updates ? TL_IN : TL_INOUT, *given->y);
}

static tl_status check_choice(const char *call, const char *name, int value, const char *choices) {
    if (value == 0 || value == 1)
        return TL_OK;
    return tl_fail(TL_BAD_ARGUMENT, "%s: %s is %d, but must be %s", call, name, value, choices);
}

static tl_status check_options(const char *call, const tl_level2_arguments *given) {
    TL_TRY(check_choice(call, "uplo", given->uplo, "TL_UPPER or TL_LOWER"));
    TL_TRY(check_choice(call, "trans", given->trans, "TL_NO_TRANS or TL_TRANS"));
    TL_TRY(check_choice(call, "diag", given->diag, "TL_NON_UNIT or TL_UNIT"));
    if (given->kl >= 0 && given->ku >= 0)
        return TL_OK;
    return tl_fail(TL_BAD_ARGUMENT,
                   "%s: kl is %" PRId64 " and ku is %" PRId64 ", but neither may be negative", call,
                   given->kl, given->ku);
}

/* The one place that says which types level 2 takes. */
static tl_status check_types(const char *call, const tl_level2_form *form, const tl_operand *A,
                             const tl_operand *x, const tl_operand *y) {
    TL_TRY(tl_check_same_type(call, A, x));
    TL_TRY(tl_check_same_type(call, A, y));
    const bool is_gemv = form->action == TL_MULTIPLY && form->storage == TL_FULL_STORAGE &&
                         form->structure == TL_GENERAL_MATRIX;
    return is_gemv ? tl_check_float_or_modular(call, A) : tl_check_float(call, A);
}

static tl_status wrong_matrix(const char *call, const tl_operand *A, const char *need) {
    return tl_fail(TL_BAD_SHAPE, "%s: %s is %s, but must %s", call, A->name,
                   TL_SHAPE_TEXT(&A->tile), need);
}

static tl_status check_packed(const char *call, tl_operand *A, int64_t n) {
    TL_TRY(tl_make_row(call, A));
    if (A->tile.cols == (__int128)n * (n + 1) / 2)
        return TL_OK;
    return tl_fail(TL_BAD_SHAPE,
                   "%s: packed has %" PRId64
                   " elements, but must have n * (n + 1) / 2, where x has n = %" PRId64,
                   call, A->tile.cols, n);
}

/* down and across are the vectors that span the stored matrix's rows and columns. */
static tl_status check_shapes(const char *call, const tl_level2_form *form, tl_operand *A,
                              const tl_operand *down, const tl_operand *across) {
    const bool general = form->structure == TL_GENERAL_MATRIX;
    const tl_tile *tile = &A->tile;
    if (form->storage == TL_PACKED_STORAGE) {
        TL_TRY(tl_check_length(call, down, across->tile.cols, across));
        return check_packed(call, A, across->tile.cols);
    }
    if (tile->batch != 1)
        return wrong_matrix(call, A, "be one matrix");
    if (form->storage == TL_FULL_STORAGE && !general && tile->rows != tile->cols)
        return wrong_matrix(call, A, "be square");
    if (form->storage == TL_BAND_STORAGE &&
        (general ? tile->rows - 1 - form->kl != form->ku : tile->rows == 0))
        return wrong_matrix(call, A,
                            general ? "have kl + ku + 1 rows" : "have a row for the diagonal");
    TL_TRY(tl_check_length(call, across, tile->cols, A));
    if (form->storage == TL_BAND_STORAGE && general)
        return TL_OK;
    return tl_check_length(call, down, general ? tile->rows : tile->cols, A);
}

static tl_status check(const char *call, const tl_level2_form *form,
                       const tl_level2_arguments *given, tl_operand *operands) {
    static const tl_scalar one = {TL_SCALAR_FLOAT, {{1, 0}}}, zero = {TL_SCALAR_FLOAT, {{0, 0}}};
    tl_operand *A = &operands[TL_L2_A], *x = &operands[TL_L2_X];
    tl_operand *y = given->y ? &operands[TL_L2_Y] : x;
    TL_TRY(check_options(call, given));
    TL_TRY(check_types(call, form, A, x, y));
    TL_TRY(tl_make_row(call, x));
    TL_TRY(tl_make_row(call, y));
    const bool x_spans_rows = form->transposed || tl_is_update(form);
    TL_TRY(check_shapes(call, form, A, x_spans_rows ? x : y, x_spans_rows ? y : x));

    const tl_type type = A->tile.type;
    const bool real_alpha = form->action == TL_UPDATE && form->structure == TL_HERMITIAN_MATRIX;
    TL_TRY(tl_set_scalar(&operands[TL_L2_ALPHA], call, "alpha",
                         real_alpha ? tl_real_type(type) : type,
                         given->alpha ? given->alpha : &one));
    return tl_set_scalar(&operands[TL_L2_BETA], call, "beta", type,
                         given->beta ? given->beta : &zero);
}

static bool lies_by_rows(const tl_tile *A) {
    if (A->rows == 1 || A->cols == 1)
        return A->rows == 1 ? A->col_stride == 1 && A->cols > 1 : A->row_stride != 1;
    return llabs(A->col_stride) < llabs(A->row_stride);
}

/* Restates the call for the transpose of a full A. */
static void turn(tl_level2_form *form, tl_operand *operands) {
    tl_tile *A = &operands[TL_L2_A].tile;
    *A = form->structure == TL_HERMITIAN_MATRIX ? tl_adjoint(*A) : tl_transposed(*A);
    form->lower = !form->lower;
    if (tl_has_mirror_image(form))
        return;
    if (!tl_is_update(form)) {
        form->transposed = !form->transposed;
        return;
    }
    const tl_operand x = operands[TL_L2_X];
    operands[TL_L2_X] = operands[TL_L2_Y];
    operands[TL_L2_Y] = x;
}

static void count_diagonals(tl_level2_form *form, const tl_operand *operands) {
    const tl_tile *A = &operands[TL_L2_A].tile;
    if (form->structure != TL_GENERAL_MATRIX) {
        const int64_t k =
            (form->storage == TL_BAND_STORAGE ? A->rows : operands[TL_L2_X].tile.cols) - 1;
        form->kl = form->lower ? k : 0;
        form->ku = form->lower ? 0 : k;
    } else if (form->storage == TL_FULL_STORAGE) {
        form->kl = A->rows - 1;
        form->ku = A->cols - 1;
    }
}

tl_status tl_level2(tl_ctrl *dev, tl_level2_routine *routine, const tl_level2_arguments *given) {
    tl_level2_form form = {routine->action,
                           routine->storage,
                           routine->structure,
                           given->uplo == TL_LOWER,
                           given->diag == TL_UNIT,
                           given->trans == TL_TRANS,
                           given->kl,
                           given->ku};
    if (form.structure == TL_HERMITIAN_MATRIX && !tl_is_complex(given->A->type))
        form.structure = TL_SYMMETRIC_MATRIX;
    tl_operand operands[TL_L2_OPERANDS];
    tl_call call = {&routine->kernel, operands, TL_L2_OPERANDS, .hints = TL_CONJUGATES};
    set_tiles(operands, &form, given);
    const tl_status status = check(routine->kernel.name, &form, given, operands);
    if (status != TL_OK)
        return tl_refuse(dev, &call, status);

    const tl_operand *beta = &operands[TL_L2_BETA];
    if (!tl_elements(given->x) || (given->y && !tl_elements(given->y)))
        return tl_skip(dev, &call);
    if (tl_is_modular(given->A->type))
        return tl_gemm(dev, *given->alpha, *given->A, tl_transposed(operands[TL_L2_X].tile),
                       *given->beta, tl_transposed(operands[TL_L2_Y].tile));
    if (tl_operand_is(&operands[TL_L2_ALPHA], 0)) {
        TL_TRY(tl_skip(dev, &call));
        return given->beta && !tl_operand_is(beta, 1) ? tl_scale_by_beta(dev, beta, given->y)
                                                      : TL_OK;
    }
    if (given->beta && tl_operand_is(beta, 0))
        operands[TL_L2_Y].role = TL_OUT;
    if (form.storage == TL_FULL_STORAGE && lies_by_rows(given->A))
        turn(&form, operands);
    count_diagonals(&form, operands);
    memcpy(call.options, &form, sizeof form);
    const bool half = form.storage == TL_FULL_STORAGE && form.structure != TL_GENERAL_MATRIX;
    call.nanoseconds = tl_pass_nanoseconds(given->A, 1) * (half ? 0.5 : 1);
    return tl_submit(dev, &call);
}
