/* The routines of level 2, each a row of one table. */
#include "blas/level2/front.h"

/* clang-format off */
#define ROUTINES(X) \
    X(gemv, MULTIPLY, FULL, GENERAL) \
    X(gbmv, MULTIPLY, BAND, GENERAL) \
    X(symv, MULTIPLY, FULL, SYMMETRIC) \
    X(sbmv, MULTIPLY, BAND, SYMMETRIC) \
    X(spmv, MULTIPLY, PACKED, SYMMETRIC) \
    X(hemv, MULTIPLY, FULL, HERMITIAN) \
    X(hbmv, MULTIPLY, BAND, HERMITIAN) \
    X(hpmv, MULTIPLY, PACKED, HERMITIAN) \
    X(trmv, MULTIPLY_IN_PLACE, FULL, TRIANGULAR) \
    X(tbmv, MULTIPLY_IN_PLACE, BAND, TRIANGULAR) \
    X(tpmv, MULTIPLY_IN_PLACE, PACKED, TRIANGULAR) \
    X(trsv, SOLVE, FULL, TRIANGULAR) \
    X(tbsv, SOLVE, BAND, TRIANGULAR) \
    X(tpsv, SOLVE, PACKED, TRIANGULAR) \
    X(ger, UPDATE_BY_PAIR, FULL, GENERAL) \
    X(syr, UPDATE, FULL, SYMMETRIC) \
    X(spr, UPDATE, PACKED, SYMMETRIC) \
    X(her, UPDATE, FULL, HERMITIAN) \
    X(hpr, UPDATE, PACKED, HERMITIAN) \
    X(syr2, UPDATE_BY_PAIR, FULL, SYMMETRIC) \
    X(spr2, UPDATE_BY_PAIR, PACKED, SYMMETRIC) \
    X(her2, UPDATE_BY_PAIR, FULL, HERMITIAN) \
    X(hpr2, UPDATE_BY_PAIR, PACKED, HERMITIAN)
/* clang-format on */

#define DEFINE(name_, action, storage, structure)                                                  \
    static tl_level2_routine name_ = {                                                             \
        {.name = #name_}, TL_##action, TL_##storage##_STORAGE, TL_##structure##_MATRIX};
ROUTINES(DEFINE)

/* After TL_BUILTIN_VARIANT has added them. */
__attribute__((constructor(102))) static void share_variants(void) {
#define SHARE(name, ...) name.kernel.variants = tl_op_level2.variants;
    ROUTINES(SHARE)
}

typedef tl_level2_arguments given;

tl_status(tl_gemv)(tl_ctrl *dev, tl_scalar alpha, tl_tile A, tl_tile x, tl_scalar beta, tl_tile y) {
    return tl_level2(dev, &gemv,
                     &(given){.alpha = &alpha, .A = &A, .x = &x, .beta = &beta, .y = &y});
}

tl_status(tl_gbmv)(tl_ctrl *dev, tl_trans trans, int64_t kl, int64_t ku, tl_scalar alpha,
                   tl_tile band, tl_tile x, tl_scalar beta, tl_tile y) {
    return tl_level2(dev, &gbmv,
                     &(given){.trans = trans,
                              .kl = kl,
                              .ku = ku,
                              .alpha = &alpha,
                              .A = &band,
                              .x = &x,
                              .beta = &beta,
                              .y = &y});
}

tl_status(tl_symv)(tl_ctrl *dev, tl_uplo uplo, tl_scalar alpha, tl_tile A, tl_tile x,
                   tl_scalar beta, tl_tile y) {
    return tl_level2(
        dev, &symv,
        &(given){.uplo = uplo, .alpha = &alpha, .A = &A, .x = &x, .beta = &beta, .y = &y});
}

tl_status(tl_sbmv)(tl_ctrl *dev, tl_uplo uplo, tl_scalar alpha, tl_tile band, tl_tile x,
                   tl_scalar beta, tl_tile y) {
    return tl_level2(
        dev, &sbmv,
        &(given){.uplo = uplo, .alpha = &alpha, .A = &band, .x = &x, .beta = &beta, .y = &y});
}

tl_status(tl_spmv)(tl_ctrl *dev, tl_uplo uplo, tl_scalar alpha, tl_tile packed, tl_tile x,
                   tl_scalar beta, tl_tile y) {
    return tl_level2(
        dev, &spmv,
        &(given){.uplo = uplo, .alpha = &alpha, .A = &packed, .x = &x, .beta = &beta, .y = &y});
}

tl_status(tl_hemv)(tl_ctrl *dev, tl_uplo uplo, tl_scalar alpha, tl_tile A, tl_tile x,
                   tl_scalar beta, tl_tile y) {
    return tl_level2(
        dev, &hemv,
        &(given){.uplo = uplo, .alpha = &alpha, .A = &A, .x = &x, .beta = &beta, .y = &y});
}

tl_status(tl_hbmv)(tl_ctrl *dev, tl_uplo uplo, tl_scalar alpha, tl_tile band, tl_tile x,
                   tl_scalar beta, tl_tile y) {
    return tl_level2(
        dev, &hbmv,
        &(given){.uplo = uplo, .alpha = &alpha, .A = &band, .x = &x, .beta = &beta, .y = &y});
}

tl_status(tl_hpmv)(tl_ctrl *dev, tl_uplo uplo, tl_scalar alpha, tl_tile packed, tl_tile x,
                   tl_scalar beta, tl_tile y) {
    return tl_level2(
        dev, &hpmv,
        &(given){.uplo = uplo, .alpha = &alpha, .A = &packed, .x = &x, .beta = &beta, .y = &y});
}

tl_status tl_trmv(tl_ctrl *dev, tl_uplo uplo, tl_diag diag, tl_tile A, tl_tile x) {
    return tl_level2(dev, &trmv, &(given){.uplo = uplo, .diag = diag, .A = &A, .x = &x});
}

tl_status tl_tbmv(tl_ctrl *dev, tl_uplo uplo, tl_trans trans, tl_diag diag, tl_tile band,
                  tl_tile x) {
    return tl_level2(dev, &tbmv,
                     &(given){.uplo = uplo, .trans = trans, .diag = diag, .A = &band, .x = &x});
}

tl_status tl_tpmv(tl_ctrl *dev, tl_uplo uplo, tl_trans trans, tl_diag diag, tl_tile packed,
                  tl_tile x) {
    return tl_level2(dev, &tpmv,
                     &(given){.uplo = uplo, .trans = trans, .diag = diag, .A = &packed, .x = &x});
}

tl_status tl_trsv(tl_ctrl *dev, tl_uplo uplo, tl_diag diag, tl_tile A, tl_tile x) {
    return tl_level2(dev, &trsv, &(given){.uplo = uplo, .diag = diag, .A = &A, .x = &x});
}

tl_status tl_tbsv(tl_ctrl *dev, tl_uplo uplo, tl_trans trans, tl_diag diag, tl_tile band,
                  tl_tile x) {
    return tl_level2(dev, &tbsv,
                     &(given){.uplo = uplo, .trans = trans, .diag = diag, .A = &band, .x = &x});
}

tl_status tl_tpsv(tl_ctrl *dev, tl_uplo uplo, tl_trans trans, tl_diag diag, tl_tile packed,
                  tl_tile x) {
    return tl_level2(dev, &tpsv,
                     &(given){.uplo = uplo, .trans = trans, .diag = diag, .A = &packed, .x = &x});
}

tl_status(tl_ger)(tl_ctrl *dev, tl_scalar alpha, tl_tile x, tl_tile y, tl_tile A) {
    return tl_level2(dev, &ger, &(given){.alpha = &alpha, .x = &x, .y = &y, .A = &A});
}

tl_status(tl_syr)(tl_ctrl *dev, tl_uplo uplo, tl_scalar alpha, tl_tile x, tl_tile A) {
    return tl_level2(dev, &syr, &(given){.uplo = uplo, .alpha = &alpha, .x = &x, .A = &A});
}

tl_status(tl_spr)(tl_ctrl *dev, tl_uplo uplo, tl_scalar alpha, tl_tile x, tl_tile packed) {
    return tl_level2(dev, &spr, &(given){.uplo = uplo, .alpha = &alpha, .x = &x, .A = &packed});
}

tl_status(tl_her)(tl_ctrl *dev, tl_uplo uplo, tl_scalar alpha, tl_tile x, tl_tile A) {
    return tl_level2(dev, &her, &(given){.uplo = uplo, .alpha = &alpha, .x = &x, .A = &A});
}

tl_status(tl_hpr)(tl_ctrl *dev, tl_uplo uplo, tl_scalar alpha, tl_tile x, tl_tile packed) {
    return tl_level2(dev, &hpr, &(given){.uplo = uplo, .alpha = &alpha, .x = &x, .A = &packed});
}

tl_status(tl_syr2)(tl_ctrl *dev, tl_uplo uplo, tl_scalar alpha, tl_tile x, tl_tile y, tl_tile A) {
    return tl_level2(dev, &syr2,
                     &(given){.uplo = uplo, .alpha = &alpha, .x = &x, .y = &y, .A = &A});
}

tl_status(tl_spr2)(tl_ctrl *dev, tl_uplo uplo, tl_scalar alpha, tl_tile x, tl_tile y,
                   tl_tile packed) {
    return tl_level2(dev, &spr2,
                     &(given){.uplo = uplo, .alpha = &alpha, .x = &x, .y = &y, .A = &packed});
}

tl_status(tl_her2)(tl_ctrl *dev, tl_uplo uplo, tl_scalar alpha, tl_tile x, tl_tile y, tl_tile A) {
    return tl_level2(dev, &her2,
                     &(given){.uplo = uplo, .alpha = &alpha, .x = &x, .y = &y, .A = &A});
}

tl_status(tl_hpr2)(tl_ctrl *dev, tl_uplo uplo, tl_scalar alpha, tl_tile x, tl_tile y,
                   tl_tile packed) {
    return tl_level2(dev, &hpr2,
                     &(given){.uplo = uplo, .alpha = &alpha, .x = &x, .y = &y, .A = &packed});
}
