#include "ops/level2.h"
#include "ops/level1.h"

tl_kernel tl_op_level2 = {.name = "level 2"};

static bool describe_matrix(const tl_array *A, tl_blas_level2 *blas) {
    blas->a = A->data;
    blas->op = !blas->form.transposed ? 'N' : A->conjugated ? 'C' : 'T';
    if (A->conjugated && !blas->form.transposed)
        return false;
    blas->lda = A->cols > 1 ? A->col_stride : A->rows;
    if (blas->form.storage == TL_PACKED_STORAGE)
        return blas->lda == 1;
    return (A->rows == 1 || A->row_stride == 1) && blas->lda >= A->rows;
}

bool tl_as_blas_level2(const tl_run *run, tl_blas_level2 *blas) {
    const tl_level2_form form = blas->form = tl_form_of(run->call);
    const tl_array *A = &run->arrays[TL_L2_A], *x = &run->arrays[TL_L2_X];
    const tl_array *y = run->call->operands[TL_L2_Y].immediate ? x : &run->arrays[TL_L2_Y];
    const bool x_spans_rows = form.transposed || tl_is_update(&form);
    blas->type = A->type;
    blas->m = (x_spans_rows ? x : y)->cols;
    blas->n = (x_spans_rows ? y : x)->cols;
    blas->k = form.lower ? form.kl : form.ku;
    blas->x = x->data;
    blas->y = y->data;
    blas->incx = tl_step_of(x);
    blas->incy = tl_step_of(y);
    blas->conjugates_y = y->conjugated;

    if (!tl_is_float(A->type) || (form.structure == TL_SYMMETRIC_MATRIX && tl_is_complex(A->type)))
        return false;
    if (x->conjugated ||
        (y->conjugated && !(tl_is_update(&form) && form.structure == TL_GENERAL_MATRIX)))
        return false;
    return blas->incx > 0 && blas->incy > 0 && describe_matrix(A, blas) &&
           tl_is_known_nonzero(&run->arrays[TL_L2_ALPHA]);
}
