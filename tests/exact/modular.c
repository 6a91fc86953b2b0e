/* FLINT's matrices modulo p, on both routes, beside FLINT itself. */
#include "examples.h"

static void end_residues(nmod_mat_t *A) {
    nmod_mat_clear(*A);
}
#define RESIDUES(name, rows, cols, p)                                                              \
    TL_UNTIL_END(end_residues) nmod_mat_t name;                                                    \
    nmod_mat_init(name, rows, cols, p)

static void randomise(nmod_mat_t A) {
    TL_INTEGERS(Z, A->r, A->c);
    random_structure(Z, 64);
    fmpz_mat_get_nmod_mat(A, Z);
    for (slong i = 0; i < A->r && A->c; i++)
        nmod_mat_swap_rows(A, NULL, i, random_between(0, i));
}

static void check_forms(tl_ctrl *dev, const nmod_mat_t A) {
    RESIDUES(got, A->r, A->c, A->mod.n);
    RESIDUES(wanted, A->r, A->c, A->mod.n);
    RESIDUES(N, A->c, A->c, A->mod.n);
    RESIDUES(basis, A->c, A->c, A->mod.n);
    nmod_mat_set(wanted, A);
    const slong rank = nmod_mat_rref(wanted);
    slong found[3];
    tl_elimination steps;
    assert_ok(tl_nmod_mat_rank(dev, A, &found[0]));
    assert_ok(tl_nmod_mat_echelon(dev, got, A, &steps));
    for (slong i = 0; i < A->r; i++)
        for (slong j = 0; j < TL_MIN(i, A->c); j++)
            assert_int_equal(nmod_mat_entry(got, i, j), 0);
    assert_ok(tl_nmod_mat_rref(dev, got, &found[1]));
    assert_true(nmod_mat_equal(got, wanted));
    assert_ok(tl_nmod_mat_nullspace(dev, N, A, &found[2]));
    assert_true(found[0] == rank && found[1] == rank && steps.rank == rank);
    assert_int_equal(found[2], A->c - rank);
    if (A->r && A->c) {
        nmod_mat_nullspace(basis, A);
        assert_true(nmod_mat_equal(N, basis));
    }
}

static void check_solution(tl_ctrl *dev, const nmod_mat_t A) {
    RESIDUES(X, A->c, 3, A->mod.n);
    RESIDUES(B, A->r, 3, A->mod.n);
    RESIDUES(product, A->r, 3, A->mod.n);
    randomise(X);
    assert_ok(tl_nmod_mat_mul(dev, B, A, X));
    nmod_mat_mul_classical(product, A, X);
    assert_true(nmod_mat_equal(B, product));
    assert_ok(tl_nmod_mat_solve(dev, X, A, B, NULL));
    nmod_mat_mul_classical(product, A, X);
    assert_true(nmod_mat_equal(B, product));
}

static void check_square(tl_ctrl *dev, const nmod_mat_t A) {
    const ulong p = A->mod.n;
    ulong det;
    assert_ok(tl_nmod_mat_det(dev, A, &det));
    assert_int_equal(det, nmod_mat_det(A));
    RESIDUES(X, A->r, A->r, p);
    RESIDUES(product, A->r, A->r, p);
    assert_status(tl_nmod_mat_inv(dev, X, A), det ? TL_OK : TL_SINGULAR);
    nmod_mat_mul_classical(product, A, X);
    assert_true(!det || nmod_mat_is_one(product));
    nmod_mat_set(X, A);
    nmod_mat_mul_classical(product, A, A);
    assert_ok(tl_nmod_mat_mul(dev, X, X, X));
    assert_true(nmod_mat_equal(X, product));

    TL_INTEGERS(Z, A->r, A->r);
    TL_POLYNOMIAL(over_integers);
    fmpz_mat_set_nmod_mat(Z, A);
    fmpz_mat_charpoly_berkowitz(over_integers, Z);
    nmod_poly_t rest;
    nmod_poly_factor_t factors;
    nmod_poly_init(rest, p);
    nmod_poly_factor_init(factors);
    fmpz_poly_get_nmod_poly(rest, over_integers);
    nmod_poly_t got;
    nmod_poly_init2(got, p, 3);
    assert_ok(tl_nmod_mat_charpoly(dev, got, A));
    assert_true(nmod_poly_equal(got, rest));
    nmod_poly_clear(got);
    assert_ok(tl_nmod_mat_eig(dev, factors, A));
    for (slong k = 0; k < factors->num; k++)
        assert_int_equal(nmod_poly_remove(rest, &factors->p[k]), factors->exp[k]);
    assert_true(nmod_poly_is_one(rest));
    nmod_poly_factor_clear(factors);
    nmod_poly_clear(rest);
}

void modular_operations_match(void **state) {
    static const ulong primes[] = {
        2, 3, 65521, 2147483647, 4294967291, 4294967311, 9223372036854775783};
    for (int round = 0; round < rounds(200); round++) {
        tl_forces_device = round % 2 == 0;
        const slong rows = round % 5 ? random_between(0, 12) : 2;
        RESIDUES(A, rows, round % 4 < 2 ? rows : random_between(0, 12), RANDOM_ITEM(primes));
        test_case("round %d: %ld x %ld modulo %lu", round, A->r, A->c, A->mod.n);
        randomise(A);
        check_forms(*state, A);
        check_solution(*state, A);
        if (A->r == A->c)
            check_square(*state, A);
    }
    RESIDUES(composite, 2, 2, 15);
    RESIDUES(other, 2, 2, 7);
    assert_error(tl_nmod_mat_rank(*state, composite, NULL), TL_BAD_TYPE, "15 is not prime");
    assert_error(tl_nmod_mat_mul(*state, other, other, composite), TL_BAD_TYPE, "7 and 15");
    assert_ok(tl_nmod_mat_mul(*state, composite, composite, composite));
}
