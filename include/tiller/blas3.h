/* Level 3 BLAS, in TL_F32, TL_F64, TL_C64 and TL_C128. See <tiller/blas.h>.
 *
 * As in the reference BLAS: with beta 0, C is not read; with alpha 0, neither A nor B is. Only
 * tl_gemm takes batches. tl_gemm, tl_trmm and tl_trsm also work modulo p. */
#ifndef TILLER_BLAS3_H
#define TILLER_BLAS3_H

#include <tiller/controller.h>
#include <tiller/scalar.h>
#include <tiller/structure.h>

/* C = alpha * A * B + beta * C. On 3-D tiles it is a batch of products, in which an A or B with one
 * matrix serves them all. */
TL_API tl_status tl_gemm(tl_ctrl *dev, tl_scalar alpha, tl_tile A, tl_tile B, tl_scalar beta,
                         tl_tile C);
#define tl_gemm(dev, alpha, A, B, beta, C) tl_gemm(dev, TL_SCALAR(alpha), A, B, TL_SCALAR(beta), C)

/* As tl_gemm, on one triangle of a square C. */
TL_API tl_status tl_gemmtr(tl_ctrl *dev, tl_uplo uplo, tl_scalar alpha, tl_tile A, tl_tile B,
                           tl_scalar beta, tl_tile C);
#define tl_gemmtr(dev, uplo, alpha, A, B, beta, C)                                                 \
    tl_gemmtr(dev, uplo, TL_SCALAR(alpha), A, B, TL_SCALAR(beta), C)

/* ---- Products with a symmetric or Hermitian A, of which one triangle is read ---- */

/* C = alpha * A * B + beta * C with TL_LEFT, and alpha * B * A + beta * C with TL_RIGHT. */
TL_API tl_status tl_symm(tl_ctrl *dev, tl_side side, tl_uplo uplo, tl_scalar alpha, tl_tile A,
                         tl_tile B, tl_scalar beta, tl_tile C);
#define tl_symm(dev, side, uplo, alpha, A, B, beta, C)                                             \
    tl_symm(dev, side, uplo, TL_SCALAR(alpha), A, B, TL_SCALAR(beta), C)

/* The same for a Hermitian A. The imaginary parts of its diagonal count as 0. On real tiles this,
 * tl_herk and tl_her2k are their symmetric counterparts. */
TL_API tl_status tl_hemm(tl_ctrl *dev, tl_side side, tl_uplo uplo, tl_scalar alpha, tl_tile A,
                         tl_tile B, tl_scalar beta, tl_tile C);
#define tl_hemm(dev, side, uplo, alpha, A, B, beta, C)                                             \
    tl_hemm(dev, side, uplo, TL_SCALAR(alpha), A, B, TL_SCALAR(beta), C)

/* ---- Updates of one triangle of an n x n C, by an n x k A and B ---- */

/* C = alpha * A * A^T + beta * C. For A^T * A, pass tl_transposed(A). */
TL_API tl_status tl_syrk(tl_ctrl *dev, tl_uplo uplo, tl_scalar alpha, tl_tile A, tl_scalar beta,
                         tl_tile C);
#define tl_syrk(dev, uplo, alpha, A, beta, C)                                                      \
    tl_syrk(dev, uplo, TL_SCALAR(alpha), A, TL_SCALAR(beta), C)

/* C = alpha * A * A^H + beta * C, for a real alpha and beta. For A^H * A, pass tl_adjoint(A).
 * A real scalar in a tile has the real type of C's precision. The diagonal of C comes out real,
 * unless beta is 1 and either alpha or k is 0, which leaves C as it is. */
TL_API tl_status tl_herk(tl_ctrl *dev, tl_uplo uplo, tl_scalar alpha, tl_tile A, tl_scalar beta,
                         tl_tile C);
#define tl_herk(dev, uplo, alpha, A, beta, C)                                                      \
    tl_herk(dev, uplo, TL_SCALAR(alpha), A, TL_SCALAR(beta), C)

/* C = alpha * A * B^T + alpha * B * A^T + beta * C. */
TL_API tl_status tl_syr2k(tl_ctrl *dev, tl_uplo uplo, tl_scalar alpha, tl_tile A, tl_tile B,
                          tl_scalar beta, tl_tile C);
#define tl_syr2k(dev, uplo, alpha, A, B, beta, C)                                                  \
    tl_syr2k(dev, uplo, TL_SCALAR(alpha), A, B, TL_SCALAR(beta), C)

/* C = alpha * A * B^H + conj(alpha) * B * A^H + beta * C, with beta and the diagonal as in
 * tl_herk. */
TL_API tl_status tl_her2k(tl_ctrl *dev, tl_uplo uplo, tl_scalar alpha, tl_tile A, tl_tile B,
                          tl_scalar beta, tl_tile C);
#define tl_her2k(dev, uplo, alpha, A, B, beta, C)                                                  \
    tl_her2k(dev, uplo, TL_SCALAR(alpha), A, B, TL_SCALAR(beta), C)

/* ---- A triangular A, applied to B in place. With alpha 0, B becomes 0 ---- */

/* B = alpha * A * B with TL_LEFT, and alpha * B * A with TL_RIGHT. */
TL_API tl_status tl_trmm(tl_ctrl *dev, tl_side side, tl_uplo uplo, tl_diag diag, tl_scalar alpha,
                         tl_tile A, tl_tile B);
#define tl_trmm(dev, side, uplo, diag, alpha, A, B)                                                \
    tl_trmm(dev, side, uplo, diag, TL_SCALAR(alpha), A, B)

/* B = X, where A * X = alpha * B with TL_LEFT, and X * A = alpha * B with TL_RIGHT. It does not
 * test for a singular A: a zero on the diagonal gives Inf or NaN. */
TL_API tl_status tl_trsm(tl_ctrl *dev, tl_side side, tl_uplo uplo, tl_diag diag, tl_scalar alpha,
                         tl_tile A, tl_tile B);
#define tl_trsm(dev, side, uplo, diag, alpha, A, B)                                                \
    tl_trsm(dev, side, uplo, diag, TL_SCALAR(alpha), A, B)

#endif
