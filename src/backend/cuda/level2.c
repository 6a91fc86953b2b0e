/* Level 2 by cuBLAS. */
#include "ops/level2.h"
#include "backend/cuda/blas.h"

#define CALL(real, complex, ...) TL_CUBLAS_CALL(b->type, real, complex, call->handle, __VA_ARGS__)
#define UPLO                     (b->form.lower ? TL_CUBLAS_FILL_MODE_LOWER : TL_CUBLAS_FILL_MODE_UPPER)
#define OP                       tl_cublas_operation(b->op)
#define TRIANGLE                 UPLO, OP, (b->form.unit ? TL_CUBLAS_DIAG_UNIT : TL_CUBLAS_DIAG_NON_UNIT), b->n
#define A                        b->a, b->lda
#define X                        b->x, b->incx
#define Y                        b->y, b->incy

static unsigned multiply(const tl_cublas_call *call, const tl_blas_level2 *b) {
    const bool full = b->form.storage == TL_FULL_STORAGE;
    if (b->form.structure == TL_GENERAL_MATRIX)
        return full ? CALL(gemv, gemv, OP, b->m, b->n, call->alpha, A, X, call->beta, Y)
                    : CALL(gbmv, gbmv, OP, b->m, b->n, b->form.kl, b->form.ku, call->alpha, A, X,
                           call->beta, Y);
    if (b->form.storage == TL_PACKED_STORAGE)
        return CALL(spmv, hpmv, UPLO, b->n, call->alpha, b->a, X, call->beta, Y);
    return full ? CALL(symv, hemv, UPLO, b->n, call->alpha, A, X, call->beta, Y)
                : CALL(sbmv, hbmv, UPLO, b->n, b->k, call->alpha, A, X, call->beta, Y);
}

static unsigned apply_triangle(const tl_cublas_call *call, const tl_blas_level2 *b) {
    const bool solves = b->form.action == TL_SOLVE;
    if (b->form.storage == TL_FULL_STORAGE)
        return solves ? CALL(trsv, trsv, TRIANGLE, A, X) : CALL(trmv, trmv, TRIANGLE, A, X);
    if (b->form.storage == TL_PACKED_STORAGE)
        return solves ? CALL(tpsv, tpsv, TRIANGLE, b->a, X) : CALL(tpmv, tpmv, TRIANGLE, b->a, X);
    return solves ? CALL(tbsv, tbsv, TRIANGLE, b->k, A, X) : CALL(tbmv, tbmv, TRIANGLE, b->k, A, X);
}

static unsigned update(const tl_cublas_call *call, const tl_blas_level2 *b) {
    const bool full = b->form.storage == TL_FULL_STORAGE;
    if (b->form.structure == TL_GENERAL_MATRIX)
        return b->conjugates_y ? CALL(ger, gerc, b->m, b->n, call->alpha, X, Y, A)
                               : CALL(ger, geru, b->m, b->n, call->alpha, X, Y, A);
    if (b->form.action == TL_UPDATE)
        return full ? CALL(syr, her, UPLO, b->n, call->alpha, X, A)
                    : CALL(spr, hpr, UPLO, b->n, call->alpha, X, b->a);
    return full ? CALL(syr2, her2, UPLO, b->n, call->alpha, X, Y, A)
                : CALL(spr2, hpr2, UPLO, b->n, call->alpha, X, Y, b->a);
}

static tl_status by_cublas(const tl_run *run) {
    tl_blas_level2 blas;
    tl_cublas_call call;
    if (!tl_as_blas_level2(run, &blas))
        return TL_DECLINED;
    TL_TRY(tl_cublas_begin(&call, run, blas.type, &run->arrays[TL_L2_ALPHA],
                           &run->arrays[TL_L2_BETA], false));
    const unsigned code = blas.form.action == TL_MULTIPLY ? multiply(&call, &blas)
                          : tl_is_update(&blas.form)      ? update(&call, &blas)
                                                          : apply_triangle(&call, &blas);
    return tl_cublas_end(&call, code, run->call->kernel->name);
}

TL_BUILTIN_VARIANT(tl_op_level2, "cuda", "cublas", by_cublas, 0, TL_CONJUGATES)
