/* Eigenvalues in the field, as the linear factors of the characteristic polynomial. */
#include "exact/scope.h"

/* FLINT adds to the factors that are there. */
static void factor(fmpz_poly_factor_t factors, const fmpz_poly_t polynomial) {
    fmpz_poly_factor_clear(factors);
    fmpz_poly_factor_init(factors);
    fmpz_poly_factor(factors, polynomial);
}

tl_status tl_fmpz_mat_eig(tl_ctrl *dev, fmpz_poly_factor_t factors, const fmpz_mat_t A) {
    TL_POLYNOMIAL(polynomial);
    TL_TRY(tl_fmpz_mat_charpoly(dev, polynomial, A));
    factor(factors, polynomial);
    return TL_OK;
}

tl_status tl_fmpq_mat_eig(tl_ctrl *dev, fmpz_poly_factor_t factors, const fmpq_mat_t A) {
    TL_POLYNOMIAL(numerator);
    fmpq_poly_t polynomial;
    fmpq_poly_init(polynomial);
    const tl_status status = tl_fmpq_mat_charpoly(dev, polynomial, A);
    fmpq_poly_get_numerator(numerator, polynomial);
    fmpq_poly_clear(polynomial);
    if (status == TL_OK)
        factor(factors, numerator);
    return status;
}

tl_status tl_nmod_mat_eig(tl_ctrl *dev, nmod_poly_factor_t factors, const nmod_mat_t A) {
    nmod_poly_t polynomial;
    nmod_poly_init(polynomial, A->mod.n);
    const tl_status status = tl_nmod_mat_charpoly(dev, polynomial, A);
    if (status == TL_OK) {
        nmod_poly_factor_clear(factors);
        nmod_poly_factor_init(factors);
        nmod_poly_factor(factors, polynomial);
    }
    nmod_poly_clear(polynomial);
    return status;
}
