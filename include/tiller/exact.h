/* Exact linear algebra on FLINT's matrices: over the integers, the rationals and modulo a prime.
 *
 *     fmpz_mat_det(det, A);                   becomes
 *     tl_fmpz_mat_det(dev, det, A);
 *
 * Link with -ltiller-exact -ltiller -lflint. The arguments are FLINT's, between the controller and
 * a pointer for what FLINT would return; such a pointer may be null. Outputs must be initialised
 * with the right shape. They may be windows, and may be the same matrix as an input.
 *
 * Every result is proved, and is the same on all devices. The calls wait for it. Where FLINT alone
 * is faster, as on small matrices, they leave the controller untouched. A failure of the device
 * stays on the controller as usual; other statuses do not. TL_TOO_LARGE gives the estimated size of
 * a job that memory cannot hold. After a failure the outputs are valid but unspecified.
 * docs/exact.md has the methods and their proofs. */
#ifndef TILLER_EXACT_H
#define TILLER_EXACT_H

#include <gmp.h>
#include <tiller/controller.h>

#include <flint/fmpq.h>
#include <flint/fmpq_mat.h>
#include <flint/fmpq_poly.h>
#include <flint/fmpz.h>
#include <flint/fmpz_mat.h>
#include <flint/fmpz_poly.h>
#include <flint/fmpz_poly_factor.h>
#include <flint/nmod_mat.h>
#include <flint/nmod_poly.h>
#include <flint/nmod_poly_factor.h>

/* What Gauss elimination found. Its pivot is always the first entry that is not zero. */
typedef struct {
    slong rank;
    slong swaps; /* exchanges of two rows */
} tl_elimination;

/* ---- Integers. A rational result is a matrix over den, which need be neither least nor positive.
 */

TL_API tl_status tl_fmpz_mat_mul(tl_ctrl *dev, fmpz_mat_t C, const fmpz_mat_t A,
                                 const fmpz_mat_t B);
TL_API tl_status tl_fmpz_mat_det(tl_ctrl *dev, fmpz_t det, const fmpz_mat_t A);
TL_API tl_status tl_fmpz_mat_rank(tl_ctrl *dev, const fmpz_mat_t A, slong *rank);

/* The fraction-free form: each row is that of Gauss elimination, times the pivot above it in E. */
TL_API tl_status tl_fmpz_mat_echelon(tl_ctrl *dev, fmpz_mat_t E, const fmpz_mat_t A,
                                     tl_elimination *found);
TL_API tl_status tl_fmpz_mat_rref(tl_ctrl *dev, fmpz_mat_t R, fmpz_t den, const fmpz_mat_t A,
                                  slong *rank);

/* A * X = den * B, for any shape of A, or TL_INCONSISTENT. If the rank of A is below its number of
 * columns, X is the solution that is 0 outside the pivots. */
TL_API tl_status tl_fmpz_mat_solve(tl_ctrl *dev, fmpz_mat_t X, fmpz_t den, const fmpz_mat_t A,
                                   const fmpz_mat_t B, slong *rank);
/* A * X = den * I, or TL_SINGULAR. */
TL_API tl_status tl_fmpz_mat_inv(tl_ctrl *dev, fmpz_mat_t X, fmpz_t den, const fmpz_mat_t A);

/* N is square, with a row for each column of A. Its first nullity columns become multiples of the
 * basis that the reduced form gives, and the others 0. */
TL_API tl_status tl_fmpz_mat_nullspace(tl_ctrl *dev, fmpz_mat_t N, const fmpz_mat_t A,
                                       slong *nullity);

/* det(x I - A). */
TL_API tl_status tl_fmpz_mat_charpoly(tl_ctrl *dev, fmpz_poly_t polynomial, const fmpz_mat_t A);
/* Its irreducible factors, with their multiplicities. Each of degree 1 gives an eigenvalue. */
TL_API tl_status tl_fmpz_mat_eig(tl_ctrl *dev, fmpz_poly_factor_t factors, const fmpz_mat_t A);

/* ---- Rationals. The same, with every entry in lowest terms. ---- */

TL_API tl_status tl_fmpq_mat_mul(tl_ctrl *dev, fmpq_mat_t C, const fmpq_mat_t A,
                                 const fmpq_mat_t B);
/* It gives TL_TOO_LARGE as soon as the first squares show how the entries grow. */
TL_API tl_status tl_fmpq_mat_pow(tl_ctrl *dev, fmpq_mat_t P, const fmpq_mat_t A, ulong exponent);
TL_API tl_status tl_fmpq_mat_det(tl_ctrl *dev, fmpq_t det, const fmpq_mat_t A);
TL_API tl_status tl_fmpq_mat_rank(tl_ctrl *dev, const fmpq_mat_t A, slong *rank);
/* The rows of Gauss elimination themselves. */
TL_API tl_status tl_fmpq_mat_echelon(tl_ctrl *dev, fmpq_mat_t E, const fmpq_mat_t A,
                                     tl_elimination *found);
TL_API tl_status tl_fmpq_mat_rref(tl_ctrl *dev, fmpq_mat_t R, const fmpq_mat_t A, slong *rank);
TL_API tl_status tl_fmpq_mat_solve(tl_ctrl *dev, fmpq_mat_t X, const fmpq_mat_t A,
                                   const fmpq_mat_t B, slong *rank);
TL_API tl_status tl_fmpq_mat_inv(tl_ctrl *dev, fmpq_mat_t X, const fmpq_mat_t A);
/* N may have any shape, but be no window. It is replaced by the basis, in which column k has 1 at
 * the k-th column of A without a pivot, and 0 at the others. */
TL_API tl_status tl_fmpq_mat_nullspace(tl_ctrl *dev, fmpq_mat_t N, const fmpq_mat_t A);
TL_API tl_status tl_fmpq_mat_charpoly(tl_ctrl *dev, fmpq_poly_t polynomial, const fmpq_mat_t A);
/* The factors are scaled to integers without a common divisor: a x + b gives the value -b/a. */
TL_API tl_status tl_fmpq_mat_eig(tl_ctrl *dev, fmpz_poly_factor_t factors, const fmpq_mat_t A);

/* ---- Modulo p < 2^63. All arguments have one modulus, which must be prime except in mul. ---- */

TL_API tl_status tl_nmod_mat_mul(tl_ctrl *dev, nmod_mat_t C, const nmod_mat_t A,
                                 const nmod_mat_t B);
TL_API tl_status tl_nmod_mat_det(tl_ctrl *dev, const nmod_mat_t A, ulong *det);
TL_API tl_status tl_nmod_mat_rank(tl_ctrl *dev, const nmod_mat_t A, slong *rank);
TL_API tl_status tl_nmod_mat_echelon(tl_ctrl *dev, nmod_mat_t E, const nmod_mat_t A,
                                     tl_elimination *found);
/* In place, as in FLINT. */
TL_API tl_status tl_nmod_mat_rref(tl_ctrl *dev, nmod_mat_t A, slong *rank);
TL_API tl_status tl_nmod_mat_solve(tl_ctrl *dev, nmod_mat_t X, const nmod_mat_t A,
                                   const nmod_mat_t B, slong *rank);
TL_API tl_status tl_nmod_mat_inv(tl_ctrl *dev, nmod_mat_t X, const nmod_mat_t A);
/* N is square, as for integers. */
TL_API tl_status tl_nmod_mat_nullspace(tl_ctrl *dev, nmod_mat_t N, const nmod_mat_t A,
                                       slong *nullity);
TL_API tl_status tl_nmod_mat_charpoly(tl_ctrl *dev, nmod_poly_t polynomial, const nmod_mat_t A);
/* The factors are monic. */
TL_API tl_status tl_nmod_mat_eig(tl_ctrl *dev, nmod_poly_factor_t factors, const nmod_mat_t A);

#endif
