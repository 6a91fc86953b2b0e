/* Random matrices of every shape, on both routes. */
#include "examples.h"

/* Around the sizes of primes and words, and past the range of a double. */
static const slong BITS[] = {1, 2, 7, 15, 29, 30, 31, 32, 60, 61, 62, 63, 64, 65, 130, 1100};

void products_match(void **state) {
    for (int round = 0; round < rounds(300); round++) {
        tl_forces_device = round % 2 == 0;
        const slong most = round % 10 < 2 ? 70 : 12;
        const slong m = random_between(0, most), k = random_between(0, most);
        const slong n = round % 3 ? random_between(0, most) : k;
        test_case("round %d: %ld x %ld x %ld", round, m, k, n);
        framed A, B, C;
        frame(&A, m, k), frame(&B, k, n), frame(&C, m, n);
        random_entries(A.view, RANDOM_ITEM(BITS), 5);
        random_entries(B.view, RANDOM_ITEM(BITS), 5);
        if (m && k && round % 7 == 0)
            random_integer(fmpz_mat_entry(A.view, 0, 0), 300000);
        TL_INTEGERS(wanted, m, n);
        fmpz_mat_mul_classical(wanted, A.view, B.view);
        fmpz_mat_struct *out = n == k ? A.view : C.view;
        tl_forces_device &= round % 7 != 0 || m * k > 1000;
        assert_ok(tl_fmpz_mat_mul(*state, out, A.view, B.view));
        assert_true(fmpz_mat_equal(out, wanted));
        unframe(&A), unframe(&B), unframe(&C);
    }
}

static void random_system(framed *A, framed *B, slong most, slong bits) {
    const slong rows = random_between(0, most);
    frame(A, rows, random_one_in(2) ? rows : random_between(0, most));
    frame(B, rows, random_one_in(8) ? 17 : random_between(0, 5));
    random_structure(A->view, bits);
    random_entries(B->view, RANDOM_ITEM(BITS), 4);
    if (random_one_in(2)) {
        TL_INTEGERS(X, A->view->c, B->view->c);
        random_entries(X, 5, 3);
        fmpz_mat_mul_classical(B->view, A->view, X);
    }
}

void integer_operations_match(void **state) {
    for (int round = 0; round < rounds(400); round++) {
        tl_forces_device = round % 2 == 0;
        const slong bits = RANDOM_ITEM(BITS);
        framed A, B;
        random_system(&A, &B, bits > 200 ? 5 : 10, bits);
        test_case("round %d: %ld x %ld, %ld bits", round, A.view->r, A.view->c, bits);
        check_integer_operations(*state, A.view, B.view);
        unframe(&A), unframe(&B);
    }
}

/* Order 2 has formulas of its own, up to entries of 30 bits, and so has a determinant of order 3.
 */
void order_two_matches(void **state) {
    static const slong entries[] = {0, 1, -3, (1 << 30) - 1, -(1 << 30), 1 << 30, INT32_MIN};
    tl_forces_device = false;
    for (int round = 0; round < 1000; round++) {
        test_case("round %d", round);
        TL_INTEGERS(A, 2, 2);
        TL_INTEGERS(b, 2, 1);
        TL_INTEGERS(square, 2, 2);
        for (int k = 0; k < 6; k++)
            fmpz_set_si(k < 4 ? &A->entries[k] : &b->entries[k - 4], RANDOM_ITEM(entries));
        check_integer_operations(*state, A, b);
        fmpz_mat_mul_classical(square, A, A);
        assert_ok(tl_fmpz_mat_mul(*state, A, A, A));
        assert_true(fmpz_mat_equal(A, square));
        TL_INTEGERS(three, 3, 3);
        TL_INTEGER(got);
        TL_INTEGER(wanted);
        random_entries(three, 18 + round % 5, 0);
        assert_ok(tl_fmpz_mat_det(*state, got, three));
        fmpz_mat_det_bareiss(wanted, three);
        assert_true(fmpz_equal(got, wanted));
    }
}

/* Row i is divided by 2 + i and column j by 1 + j % 3, which keeps the rank and the solutions'
 * existence. */
static void divide_lines(fmpq_mat_t Q, const fmpz_mat_t Z) {
    for (slong i = 0; i < Q->r; i++)
        for (slong j = 0; j < Q->c; j++)
            fmpq_set_fmpz_frac(fmpq_mat_entry(Q, i, j), fmpz_mat_entry(Z, i, j),
                               (fmpz_t){(2 + i) * (1 + j % 3)});
}

void rational_operations_match(void **state) {
    for (int round = 0; round < rounds(200); round++) {
        tl_forces_device = round % 2 == 0;
        framed left, right;
        random_system(&left, &right, 9, random_between(1, 70));
        test_case("round %d: %ld x %ld", round, left.view->r, left.view->c);
        TL_RATIONALS(A, left.view->r, left.view->c);
        TL_RATIONALS(B, right.view->r, right.view->c);
        divide_lines(A, left.view);
        divide_lines(B, right.view);
        check_rational_operations(*state, A, B);
        TL_RATIONALS(transposed, A->c, A->r);
        TL_RATIONALS(got, A->c, B->c);
        TL_RATIONALS(wanted, A->c, B->c);
        fmpq_mat_transpose(transposed, A);
        fmpq_mat_mul_direct(wanted, transposed, B);
        assert_ok(tl_fmpq_mat_mul(*state, got, transposed, B));
        assert_true(fmpq_mat_equal(got, wanted));
        unframe(&left), unframe(&right);
    }
}

/* Past the panels of elimination, where the schoolbook is too slow and FLINT is the oracle. */
void large_matrices_match(void **state) {
    for (int round = 0; round < rounds(9); round++) {
        tl_forces_device = round % 3 != 2;
        const slong n = random_between(66, 110), rank = (slong[]){n, n - 20, 5}[round % 3];
        test_case("round %d: order %ld, rank %ld", round, n, rank);
        TL_INTEGERS(left, n, rank);
        TL_INTEGERS(right, rank, n + 3);
        TL_INTEGERS(A, n, n + 3);
        random_entries(left, 2, 2);
        random_entries(right, 2, 0);
        fmpz_mat_mul_classical(A, left, right);
        TL_INTEGERS(got, n, n + 3);
        TL_INTEGERS(wanted, n, n + 3);
        TL_INTEGER(x);
        TL_INTEGER(y);
        assert_ok(tl_fmpz_mat_rref(*state, got, x, A, NULL));
        fmpz_mat_rref_fflu(wanted, y, A);
        fmpz_mat_scalar_mul_fmpz(got, got, y);
        fmpz_mat_scalar_mul_fmpz(wanted, wanted, x);
        assert_true(fmpz_mat_equal(got, wanted));
        fmpz_mat_t square;
        fmpz_mat_window_init(square, A, 0, 0, n, n);
        assert_ok(tl_fmpz_mat_det(*state, x, square));
        fmpz_mat_det_bareiss(y, square);
        assert_true(fmpz_equal(x, y));
        fmpz_mat_window_clear(square);
    }
}

void powers_match(void **state) {
    tl_forces_device = false;
    TL_INTEGERS(Z, 3, 3);
    TL_RATIONALS(A, 3, 3);
    TL_RATIONALS(got, 3, 3);
    TL_RATIONALS(wanted, 3, 3);
    random_entries(Z, 5, 0);
    divide_lines(A, Z);
    fmpq_mat_one(wanted);
    for (ulong exponent = 0; exponent < 70; exponent++) {
        assert_ok(tl_fmpq_mat_pow(*state, got, A, exponent));
        assert_true(fmpq_mat_equal(got, wanted));
        fmpq_mat_mul_direct(wanted, got, A);
    }
}

void eigenvalues_are_exact(void **state) {
    static const slong nilpotent[3][3] = {{2, 2, -2}, {5, 1, -3}, {1, 5, -3}};
    tl_forces_device = true;
    TL_INTEGERS(Z, 3, 3);
    for (int k = 0; k < 9; k++)
        fmpz_set_si(fmpz_mat_entry(Z, k / 3, k % 3), nilpotent[k / 3][k % 3]);
    fmpz_poly_factor_t factors;
    fmpz_poly_factor_init(factors);
    assert_ok(tl_fmpz_mat_eig(*state, factors, Z));
    assert_true(factors->num == 1 && factors->exp[0] == 3 && fmpz_poly_is_gen(factors->p));

    /* A rotation, and the eigenvalue 2/3. */
    TL_RATIONALS(A, 3, 3);
    fmpq_set_si(fmpq_mat_entry(A, 0, 1), 1, 1);
    fmpq_set_si(fmpq_mat_entry(A, 1, 0), -1, 1);
    fmpq_set_si(fmpq_mat_entry(A, 2, 2), 2, 3);
    assert_ok(tl_fmpq_mat_eig(*state, factors, A));
    assert_int_equal(factors->num, 2);
    for (int k = 0; k < 2; k++) {
        char *text = fmpz_poly_get_str_pretty(&factors->p[k], "x");
        assert_string_equal(text, fmpz_poly_degree(&factors->p[k]) == 1 ? "3*x-2" : "x^2+1");
        flint_free(text);
    }
    fmpz_poly_factor_clear(factors);
}
