/* Every operation on one matrix, beside the schoolbook's answer. */
#include "examples.h"

static slong pivot_of(const fmpq_mat_t R, slong row) {
    slong col = 0;
    while (fmpq_is_zero(fmpq_mat_entry(R, row, col)))
        col++;
    return col;
}

/* Whether there is a solution. X must be zero. */
static bool schoolbook_solve(fmpq_mat_t X, const fmpq_mat_t A, const fmpq_mat_t B) {
    TL_RATIONALS(R, A->r, A->c + B->c);
    fmpq_mat_concat_horizontal(R, A, B);
    const slong rank = schoolbook_rref(R);
    if (rank && pivot_of(R, rank - 1) >= A->c)
        return false;
    for (slong i = 0; i < rank; i++)
        for (slong j = 0; j < B->c; j++)
            fmpq_set(fmpq_mat_entry(X, pivot_of(R, i), j), fmpq_mat_entry(R, i, A->c + j));
    return true;
}

static void check_basis(const fmpq_mat_t N, const fmpq_mat_t R, slong rank) {
    assert_int_equal(N->r, R->c);
    assert_int_equal(N->c, R->c - rank);
    TL_RATIONALS(wanted, N->r, N->c);
    for (slong j = 0, pivots = 0; j < R->c; j++) {
        if (pivots < rank && pivot_of(R, pivots) == j) {
            pivots++;
            continue;
        }
        fmpq_one(fmpq_mat_entry(wanted, j, j - pivots));
        for (slong i = 0; i < pivots; i++)
            fmpq_neg(fmpq_mat_entry(wanted, pivot_of(R, i), j - pivots), fmpq_mat_entry(R, i, j));
    }
    assert_true(fmpq_mat_equal(N, wanted));
}

static void schoolbook_det(fmpq_t det, const fmpq_mat_t A, slong shift) {
    TL_RATIONALS(E, A->r, A->r);
    fmpq_mat_set(E, A);
    for (slong i = 0; i < A->r; i++)
        fmpq_add_si(fmpq_mat_entry(E, i, i), fmpq_mat_entry(E, i, i), shift);
    fmpq_set_si(det, schoolbook_echelon(E).swaps % 2 ? -1 : 1, 1);
    for (slong i = 0; i < A->r; i++)
        fmpq_mul(det, det, fmpq_mat_entry(E, i, i));
}

static void check_rational_square(tl_ctrl *dev, const fmpq_mat_t A) {
    TL_RATIONALS(values, 1, 2);
    fmpq *got = fmpq_mat_entry(values, 0, 0), *wanted = got + 1;
    assert_ok(tl_fmpq_mat_det(dev, got, A));
    schoolbook_det(wanted, A, 0);
    assert_true(fmpq_equal(got, wanted));

    TL_RATIONALS(X, A->r, A->r);
    TL_RATIONALS(product, A->r, A->r);
    fmpq_mat_set(X, A);
    assert_status(tl_fmpq_mat_inv(dev, X, X), fmpq_is_zero(wanted) ? TL_SINGULAR : TL_OK);
    fmpq_mat_mul_direct(product, A, X);
    assert_true(fmpq_is_zero(wanted) || fmpq_mat_is_one(product));

    const fmpz_t point = {random_between(1000, 1000000)};
    fmpq_poly_t polynomial;
    fmpq_poly_init(polynomial);
    assert_ok(tl_fmpq_mat_charpoly(dev, polynomial, A));
    assert_true(fmpq_poly_is_canonical(polynomial));
    fmpq_poly_evaluate_fmpz(got, polynomial, point);
    fmpq_poly_clear(polynomial);
    fmpq_mat_neg(X, A);
    schoolbook_det(wanted, X, *point);
    assert_true(fmpq_equal(got, wanted));
}

void check_rational_operations(tl_ctrl *dev, const fmpq_mat_t A, const fmpq_mat_t B) {
    TL_RATIONALS(got, A->r, A->c);
    TL_RATIONALS(wanted, A->r, A->c);
    fmpq_mat_set(wanted, A);
    const tl_elimination steps = schoolbook_echelon(wanted);
    tl_elimination found;
    assert_ok(tl_fmpq_mat_echelon(dev, got, A, &found));
    assert_memory_equal(&found, &steps, sizeof found);
    assert_true(fmpq_mat_equal(got, wanted));

    slong ranks[] = {-1, -1, -1};
    schoolbook_rref(wanted);
    assert_ok(tl_fmpq_mat_rank(dev, A, &ranks[0]));
    assert_ok(tl_fmpq_mat_rref(dev, got, A, &ranks[1]));
    assert_true(fmpq_mat_equal(got, wanted));
    assert_ok(tl_fmpq_mat_nullspace(dev, got, A));
    check_basis(got, wanted, steps.rank);

    TL_RATIONALS(X, A->c, B->c);
    TL_RATIONALS(solution, A->c, B->c);
    const bool is_consistent = schoolbook_solve(solution, A, B);
    assert_status(tl_fmpq_mat_solve(dev, X, A, B, &ranks[2]),
                  is_consistent ? TL_OK : TL_INCONSISTENT);
    assert_true(!is_consistent || fmpq_mat_equal(X, solution));
    for (int k = 0; k < 2 + is_consistent; k++)
        assert_int_equal(ranks[k], steps.rank);
    if (A->r == A->c)
        check_rational_square(dev, A);
}

static void assert_quotient(const fmpz_mat_t N, const fmpz_t den, const fmpq_mat_t wanted) {
    TL_RATIONALS(got, wanted->r, wanted->c);
    for (slong i = 0; i < got->r; i++)
        for (slong j = 0; j < got->c; j++)
            fmpq_set_fmpz_frac(fmpq_mat_entry(got, i, j), fmpz_mat_entry(N, i, j), den);
    assert_true(fmpq_mat_equal(got, wanted));
}

static void check_integer_forms(tl_ctrl *dev, const fmpz_mat_t A, fmpq_mat_t wanted) {
    framed out;
    frame(&out, A->r, A->c);
    TL_INTEGER(den);
    const slong rank = schoolbook_echelon(wanted).rank;
    for (slong i = 1; i < rank; i++)
        for (slong j = 0; j < A->c; j++)
            fmpq_mul(fmpq_mat_entry(wanted, i, j), fmpq_mat_entry(wanted, i, j),
                     fmpq_mat_entry(wanted, i - 1, pivot_of(wanted, i - 1)));
    assert_ok(tl_fmpz_mat_echelon(dev, out.view, A, NULL));
    assert_quotient(out.view, (fmpz_t){1}, wanted);
    schoolbook_rref(wanted);
    slong nullity, found;
    assert_ok(tl_fmpz_mat_rref(dev, out.view, den, A, &found));
    assert_int_equal(found, rank);
    assert_quotient(out.view, den, wanted);
    unframe(&out);

    frame(&out, A->c, A->c);
    TL_INTEGERS(product, A->r, A->c);
    assert_ok(tl_fmpz_mat_rank(dev, A, &found));
    assert_int_equal(found, rank);
    assert_ok(tl_fmpz_mat_nullspace(dev, out.view, A, &nullity));
    assert_int_equal(nullity, A->c - rank);
    assert_int_equal(fmpz_mat_rank(out.view), nullity);
    fmpz_mat_mul_classical(product, A, out.view);
    assert_true(fmpz_mat_is_zero(product));
    unframe(&out);
}

static void check_integer_square(tl_ctrl *dev, const fmpz_mat_t A) {
    TL_POLYNOMIAL(got);
    TL_POLYNOMIAL(wanted);
    TL_INTEGER(det);
    assert_ok(tl_fmpz_mat_charpoly(dev, got, A));
    fmpz_mat_charpoly_berkowitz(wanted, A);
    assert_true(fmpz_poly_equal(got, wanted));
    assert_ok(tl_fmpz_mat_det(dev, det, A));
    fmpz_mul_si(det, det, A->r % 2 ? -1 : 1);
    assert_true(fmpz_equal(det, wanted->coeffs));

    framed X;
    frame(&X, A->r, A->r);
    if (fmpz_is_zero(det)) {
        assert_error(tl_fmpz_mat_inv(dev, X.view, det, A), TL_SINGULAR, "singular");
    } else {
        TL_INTEGERS(product, A->r, A->r);
        TL_RATIONALS(identity, A->r, A->r);
        fmpq_mat_one(identity);
        assert_ok(tl_fmpz_mat_inv(dev, X.view, det, A));
        fmpz_mat_mul_classical(product, A, X.view);
        assert_quotient(product, det, identity);
    }
    unframe(&X);
}

void check_integer_operations(tl_ctrl *dev, const fmpz_mat_t A, const fmpz_mat_t B) {
    TL_RATIONALS(left, A->r, A->c);
    TL_RATIONALS(right, B->r, B->c);
    TL_RATIONALS(solution, A->c, B->c);
    TL_INTEGER(den);
    fmpq_mat_set_fmpz_mat(left, A);
    fmpq_mat_set_fmpz_mat(right, B);
    framed X;
    frame(&X, A->c, B->c);
    const bool in_place = A->r == A->c && random_one_in(2);
    if (in_place)
        fmpz_mat_set(X.view, B);
    const bool is_consistent = schoolbook_solve(solution, left, right);
    assert_status(tl_fmpz_mat_solve(dev, X.view, den, A, in_place ? X.view : B, NULL),
                  is_consistent ? TL_OK : TL_INCONSISTENT);
    if (is_consistent)
        assert_quotient(X.view, den, solution);
    unframe(&X);
    check_integer_forms(dev, A, left);
    if (A->r == A->c)
        check_integer_square(dev, A);
}
