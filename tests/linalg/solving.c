/* Solutions, inverses and condition numbers in floats. */
#include "planted.h"

static void assert_solves(tl_ctrl *dev, const test_matrix *A, int64_t count) {
    test_matrix wanted = matrix_random(A->type, 1, A->cols, count, views());
    test_matrix B = product_of(A, &wanted), X = zeros(A->type, A->cols, count);
    assert_ok(tl_solve(dev, A->tile, B.tile, X.tile));
    assert_near(&X, &wanted, allowance(A));
    assert_matrix(&B);
    if (A->rows == A->cols) {
        assert_ok(tl_solve(dev, A->tile, B.tile, B.tile));
        assert_near(&B, &wanted, allowance(A));
    }
    FREE_MATRICES(&wanted, &B, &X);
}

static long double norm_1(const test_matrix *A) {
    long double largest = 0;
    for (int64_t j = 0; j < A->cols; j++) {
        long double sum = 0;
        for (int64_t i = 0; i < A->rows; i++)
            sum += cabsl(ENTRY(A, i, j));
        largest = fmaxl(largest, sum);
    }
    return largest;
}

static void assert_inverts(tl_ctrl *dev, const test_matrix *A) {
    test_matrix X = zeros(A->type, A->rows, A->rows);
    tl_factors F;
    double rcond;
    assert_ok(tl_factor(dev, A->tile, &(tl_factor_options){.equilibrate = true}, &F));
    assert_ok(tl_inverse_factored(dev, &F, X.tile));
    assert_ok(tl_rcond(dev, &F, &rcond));
    tl_free_factors(&F);
    fetch(X.tile, &X);
    assert_matrix(&X);
    test_matrix unit = product_of(A, &X);
    for (int64_t k = 0; k < matrix_size(&unit); k++)
        assert_true(cabsl(unit.model[k] - (k % (A->rows + 1) == 0)) <= allowance(A));
    const long double ratio = A->rows ? rcond * norm_1(A) * norm_1(&X) : rcond;
    assert_true(ratio > 0.5 && ratio < 4);
    FREE_MATRICES(&X, &unit);
}

static void square_and_tall_systems(void **state) {
    for (int round = 0; round < rounds_of(40); round++) {
        const tl_type type = float_type_for(*state, round);
        const int64_t n = round == 2 ? 140 : random_side(70), m = n + (round % 3 == 1) * 9;
        test_case("%s %ldx%ld", tl_type_name(type), m, n);
        test_matrix A = well_conditioned(type, m, n);
        assert_solves(*state, &A, random_side(4));
        if (m == n)
            assert_inverts(*state, &A);
        assert_matrix_and_free(&A);
    }
}

static void any_rank(void **state) {
    for (int round = 0; round < rounds_of(40); round++) {
        const tl_type type = float_type_for(*state, round);
        const int64_t m = random_side(40), n = random_side(40);
        int64_t pivots[40];
        const int64_t rank = random_pivots(m, n, pivots);
        test_case("%s %ldx%ld, rank %ld", tl_type_name(type), m, n, rank);
        test_matrix G = well_conditioned(type, m, rank), R = reduced_form(type, rank, n, pivots);
        test_matrix A = product_of(&G, &R), basic = zeros(type, n, 2), X = zeros(type, n, 2);
        for (int64_t k = 0; k < 2 * rank; k++)
            ENTRY(&basic, pivots[k / 2], k % 2) = random_value(type);
        test_matrix B = product_of(&A, &basic), other = matrix_random(type, 1, m, 2, views());
        tl_factors F;
        const tl_factor_options options = {.equilibrate = m != n && random_one_in(2)};
        assert_ok(tl_factor(*state, A.tile, &options, &F));
        if (rank < m)
            assert_error(tl_solve_factored(*state, &F, other.tile, X.tile), TL_INCONSISTENT,
                         "inconsistent");
        assert_ok(tl_solve_factored(*state, &F, B.tile, X.tile));
        assert_near(&X, &basic, allowance(&A));
        tl_free_factors(&F);
        FREE_MATRICES(&G, &R, &A, &basic, &X, &B, &other);
    }
}

static void bad_scaling_is_no_obstacle(void **state) {
    enum { N = 30 };
    for (int round = 0; round < rounds_of(8); round++) {
        const tl_type type = float_type_for(*state, round);
        const int most = unit_roundoff(type) > 1e-10 ? 40 : 400;
        test_matrix A = well_conditioned(type, N + round / 4, N), X = zeros(type, N, 1);
        test_matrix wanted = matrix_random(type, 1, N, 1, views());
        for (int j = 0; j < N; j++) {
            const long double scale = ldexpl(1, (int)random_between(-most, most));
            ENTRY(&wanted, j, 0) = (2 + ENTRY(&wanted, j, 0)) / scale;
            for (int i = 0; i < A.rows; i++)
                ENTRY(&A, i, j) *= ldexpl(scale, i * 37 % (2 * most) - most);
        }
        matrix_store(&A);
        test_matrix B = product_of(&A, &wanted);
        assert_ok(tl_solve(*state, A.tile, B.tile, X.tile));
        fetch(X.tile, &X);
        for (int j = 0; j < N; j++)
            assert_true(cabsl(X.model[j] / wanted.model[j] - 1) <= 10 * allowance(&A));
        FREE_MATRICES(&A, &X, &wanted, &B);
    }
}

static test_value graded_band(int64_t i, int64_t j, int64_t n) {
    (void)n;
    return ldexpl(i == j ? 4 : llabs(i - j) == 1, 20 * (int)j - 60);
}

/* Scaled rows first, each row would keep only its last entry. */
static void graded_columns_of_a_band(void **state) {
    enum { N = 7 };
    test_matrix A = matrix_from(float_type_for(*state, 0), N, N, graded_band);
    test_matrix B = matrix_with(A.type, N, 1, (double[]){5, 6, 6, 6, 6, 6, 5});
    assert_ok(tl_solve(*state, A.tile, B.tile, B.tile));
    fetch(B.tile, &B);
    for (int j = 0; j < N; j++)
        assert_true(cabsl(B.model[j] * ENTRY(&A, j, j) / 4 - 1) <= allowance(&A));
    FREE_MATRICES(&A, &B);
}

/* Neither the rows' nor the columns' largest entries show the units of the other side. */
static void band_in_random_units(void **state) {
    enum { N = 40 };
    for (int round = 0; round < rounds_of(4); round++) {
        const tl_type type = float_type_for(*state, round);
        const int most = unit_roundoff(type) > 1e-10 ? 50 : 400;
        test_matrix A = zeros(type, N, N), wanted = zeros(type, N, 1);
        for (int j = 0; j < N; j++)
            wanted.model[j] = ldexpl(1, (int)random_between(-most, most));
        for (int i = 0; i < N; i++) {
            const int unit = (int)random_between(-most, most);
            for (int j = i - (i > 0); j <= i + 1 && j < N; j++)
                ENTRY(&A, i, j) = ldexpl(i == j ? 5 : 1, unit) / wanted.model[j];
        }
        matrix_store(&A);
        test_matrix B = product_of(&A, &wanted);
        assert_ok(tl_solve(*state, A.tile, B.tile, B.tile));
        fetch(B.tile, &B);
        for (int j = 0; j < N; j++)
            assert_true(cabsl(B.model[j] / wanted.model[j] - 1) <= allowance(&A));
        FREE_MATRICES(&A, &wanted, &B);
    }
}

static void pivot_growth_is_repaired(void **state) {
    for (int round = 0; round < rounds_of(4); round++) {
        const int n = round ? 100 : 150; /* in floats, elimination overflows at 150 */
        test_matrix A = matrix_from(float_type_for(*state, round), n, n, wilkinson);
        assert_solves(*state, &A, 2);
        assert_inverts(*state, &A);
        matrix_free(&A);
    }
    test_matrix A = matrix_from(float_type_for(*state, 1), 100, 100, wilkinson);
    test_matrix X = zeros(A.type, 100, 100);
    tl_factors F;
    assert_ok(tl_factor(*state, A.tile, &(tl_factor_options){.in_place = true}, &F));
    assert_error(tl_inverse_factored(*state, &F, X.tile), TL_UNSTABLE, "grew", "in place");
    assert_ok(tl_echelon(*state, &F, X.tile));
    fetch(X.tile, &X);
    assert_true(cabsl(ENTRY(&X, 99, 99) / 0x1p99L - 1) <= allowance(&A));
    tl_free_factors(&F);
    FREE_MATRICES(&A, &X);
}

static void singular_is_an_answer(void **state) {
    for (int round = 0; round < rounds_of(4); round++) {
        const tl_type type = float_type_for(*state, round);
        test_matrix cases[] = {matrix_with(type, 3, 3, (double[]){7, 3, 5, 3, 11, 2, 10, 14, 7}),
                               zeros(type, 2, 2), matrix_from(type, 14, 14, hilbert)};
        for (int k = 0; k < COUNT_OF(cases); k++) {
            test_matrix X = zeros(type, cases[k].rows, cases[k].rows);
            assert_error(tl_inverse(*state, cases[k].tile, X.tile), TL_SINGULAR, "singular");
            assert_error(tl_solve(*state, cases[k].tile, X.tile, X.tile), TL_SINGULAR, "singular");
            assert_ok(tl_ctrl_status(*state));
            FREE_MATRICES(&X, &cases[k]);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(square_and_tall_systems),    DEVICE_TEST(any_rank),
        DEVICE_TEST(bad_scaling_is_no_obstacle), DEVICE_TEST(graded_columns_of_a_band),
        DEVICE_TEST(band_in_random_units),       DEVICE_TEST(pivot_growth_is_repaired),
        DEVICE_TEST(singular_is_an_answer)};
    return RUN_ON_DEVICE(tests);
}
