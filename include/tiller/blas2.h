/* Level 2 BLAS. See <tiller/blas.h>, and <tiller/blas1.h> for vectors and types.
 *
 * A matrix comes in one of three storages, each in any layout:
 *
 *   A       full.
 *   band    with kl diagonals below the main one and ku above: a tile of kl + ku + 1 rows and as
 *           many columns as the matrix, with element (i, j) at (ku + i - j, j). The corners that
 *           fall outside the matrix are not read. For one triangle, ku is rows - 1 with TL_UPPER
 *           and 0 with TL_LOWER.
 *   packed  one triangle, column after column, in a vector of n * (n + 1) / 2 elements.
 *
 * The symmetric routines also take complex tiles. The Hermitian ones also take real tiles; they
 * count the diagonal's imaginary part as 0, and an update sets it to 0. */
#ifndef TILLER_BLAS2_H
#define TILLER_BLAS2_H

#include <tiller/controller.h>
#include <tiller/scalar.h>
#include <tiller/structure.h>

/* ---- y = alpha * A * x + beta * y ----
 *
 * With beta 0, y is not read; with alpha 0, neither A nor x is. As in the reference BLAS, an empty
 * x leaves y as it is. */

/* General. In tl_gbmv, the matrix has as many rows as y has elements (x, with TL_TRANS). */
TL_API tl_status tl_gemv(tl_ctrl *dev, tl_scalar alpha, tl_tile A, tl_tile x, tl_scalar beta,
                         tl_tile y);
#define tl_gemv(dev, alpha, A, x, beta, y) tl_gemv(dev, TL_SCALAR(alpha), A, x, TL_SCALAR(beta), y)
TL_API tl_status tl_gbmv(tl_ctrl *dev, tl_trans trans, int64_t kl, int64_t ku, tl_scalar alpha,
                         tl_tile band, tl_tile x, tl_scalar beta, tl_tile y);
#define tl_gbmv(dev, trans, kl, ku, alpha, band, x, beta, y)                                       \
    tl_gbmv(dev, trans, kl, ku, TL_SCALAR(alpha), band, x, TL_SCALAR(beta), y)

/* Symmetric. */
TL_API tl_status tl_symv(tl_ctrl *dev, tl_uplo uplo, tl_scalar alpha, tl_tile A, tl_tile x,
                         tl_scalar beta, tl_tile y);
#define tl_symv(dev, uplo, alpha, A, x, beta, y)                                                   \
    tl_symv(dev, uplo, TL_SCALAR(alpha), A, x, TL_SCALAR(beta), y)
TL_API tl_status tl_sbmv(tl_ctrl *dev, tl_uplo uplo, tl_scalar alpha, tl_tile band, tl_tile x,
                         tl_scalar beta, tl_tile y);
#define tl_sbmv(dev, uplo, alpha, band, x, beta, y)                                                \
    tl_sbmv(dev, uplo, TL_SCALAR(alpha), band, x, TL_SCALAR(beta), y)
TL_API tl_status tl_spmv(tl_ctrl *dev, tl_uplo uplo, tl_scalar alpha, tl_tile packed, tl_tile x,
                         tl_scalar beta, tl_tile y);
#define tl_spmv(dev, uplo, alpha, packed, x, beta, y)                                              \
    tl_spmv(dev, uplo, TL_SCALAR(alpha), packed, x, TL_SCALAR(beta), y)

/* Hermitian. */
TL_API tl_status tl_hemv(tl_ctrl *dev, tl_uplo uplo, tl_scalar alpha, tl_tile A, tl_tile x,
                         tl_scalar beta, tl_tile y);
#define tl_hemv(dev, uplo, alpha, A, x, beta, y)                                                   \
    tl_hemv(dev, uplo, TL_SCALAR(alpha), A, x, TL_SCALAR(beta), y)
TL_API tl_status tl_hbmv(tl_ctrl *dev, tl_uplo uplo, tl_scalar alpha, tl_tile band, tl_tile x,
                         tl_scalar beta, tl_tile y);
#define tl_hbmv(dev, uplo, alpha, band, x, beta, y)                                                \
    tl_hbmv(dev, uplo, TL_SCALAR(alpha), band, x, TL_SCALAR(beta), y)
TL_API tl_status tl_hpmv(tl_ctrl *dev, tl_uplo uplo, tl_scalar alpha, tl_tile packed, tl_tile x,
                         tl_scalar beta, tl_tile y);
#define tl_hpmv(dev, uplo, alpha, packed, x, beta, y)                                              \
    tl_hpmv(dev, uplo, TL_SCALAR(alpha), packed, x, TL_SCALAR(beta), y)

/* ---- Triangular matrices ---- */

/* x = A * x. */
TL_API tl_status tl_trmv(tl_ctrl *dev, tl_uplo uplo, tl_diag diag, tl_tile A, tl_tile x);
TL_API tl_status tl_tbmv(tl_ctrl *dev, tl_uplo uplo, tl_trans trans, tl_diag diag, tl_tile band,
                         tl_tile x);
TL_API tl_status tl_tpmv(tl_ctrl *dev, tl_uplo uplo, tl_trans trans, tl_diag diag, tl_tile packed,
                         tl_tile x);

/* Solves A * z = x, and stores z in x. A singular A gives Inf or NaN, not an error. */
TL_API tl_status tl_trsv(tl_ctrl *dev, tl_uplo uplo, tl_diag diag, tl_tile A, tl_tile x);
TL_API tl_status tl_tbsv(tl_ctrl *dev, tl_uplo uplo, tl_trans trans, tl_diag diag, tl_tile band,
                         tl_tile x);
TL_API tl_status tl_tpsv(tl_ctrl *dev, tl_uplo uplo, tl_trans trans, tl_diag diag, tl_tile packed,
                         tl_tile x);

/* ---- Updates of rank 1 and 2. With alpha 0, nothing is read or written. ---- */

/* A += alpha * x * y^T. Pass tl_conjugated(y) for cgerc and zgerc. */
TL_API tl_status tl_ger(tl_ctrl *dev, tl_scalar alpha, tl_tile x, tl_tile y, tl_tile A);
#define tl_ger(dev, alpha, x, y, A) tl_ger(dev, TL_SCALAR(alpha), x, y, A)

/* A += alpha * x * x^T. */
TL_API tl_status tl_syr(tl_ctrl *dev, tl_uplo uplo, tl_scalar alpha, tl_tile x, tl_tile A);
#define tl_syr(dev, uplo, alpha, x, A) tl_syr(dev, uplo, TL_SCALAR(alpha), x, A)
TL_API tl_status tl_spr(tl_ctrl *dev, tl_uplo uplo, tl_scalar alpha, tl_tile x, tl_tile packed);
#define tl_spr(dev, uplo, alpha, x, packed) tl_spr(dev, uplo, TL_SCALAR(alpha), x, packed)

/* A += alpha * x * x^H, with an alpha of the real type. */
TL_API tl_status tl_her(tl_ctrl *dev, tl_uplo uplo, tl_scalar alpha, tl_tile x, tl_tile A);
#define tl_her(dev, uplo, alpha, x, A) tl_her(dev, uplo, TL_SCALAR(alpha), x, A)
TL_API tl_status tl_hpr(tl_ctrl *dev, tl_uplo uplo, tl_scalar alpha, tl_tile x, tl_tile packed);
#define tl_hpr(dev, uplo, alpha, x, packed) tl_hpr(dev, uplo, TL_SCALAR(alpha), x, packed)

/* A += alpha * x * y^T + alpha * y * x^T. */
TL_API tl_status tl_syr2(tl_ctrl *dev, tl_uplo uplo, tl_scalar alpha, tl_tile x, tl_tile y,
                         tl_tile A);
#define tl_syr2(dev, uplo, alpha, x, y, A) tl_syr2(dev, uplo, TL_SCALAR(alpha), x, y, A)
TL_API tl_status tl_spr2(tl_ctrl *dev, tl_uplo uplo, tl_scalar alpha, tl_tile x, tl_tile y,
                         tl_tile packed);
#define tl_spr2(dev, uplo, alpha, x, y, packed) tl_spr2(dev, uplo, TL_SCALAR(alpha), x, y, packed)

/* A += alpha * x * y^H + conj(alpha) * y * x^H. */
TL_API tl_status tl_her2(tl_ctrl *dev, tl_uplo uplo, tl_scalar alpha, tl_tile x, tl_tile y,
                         tl_tile A);
#define tl_her2(dev, uplo, alpha, x, y, A) tl_her2(dev, uplo, TL_SCALAR(alpha), x, y, A)
TL_API tl_status tl_hpr2(tl_ctrl *dev, tl_uplo uplo, tl_scalar alpha, tl_tile x, tl_tile y,
                         tl_tile packed);
#define tl_hpr2(dev, uplo, alpha, x, y, packed) tl_hpr2(dev, uplo, TL_SCALAR(alpha), x, y, packed)

#endif
