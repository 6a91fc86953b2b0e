/* Factors, ranks, echelon forms, null spaces and determinants in floats. */
#include "planted.h"
#include "support/reference.h"

enum { LARGEST = 90 };

/* L * E, with E from tl_echelon, is A with its rows in the factors' order. */
static void multiply_back(tl_ctrl *dev, const tl_factors *F, const test_matrix *A) {
    test_matrix E = zeros(A->type, A->rows, A->cols), lu = zeros(A->type, A->rows, A->cols);
    assert_ok(tl_echelon(dev, F, E.tile));
    fetch(E.tile, &E);
    fetch(F->lu, &lu);
    const long double bound = allowance(A) * largest_entry(A);
    for (int64_t i = 0; i < A->rows; i++)
        for (int64_t j = 0; j < A->cols; j++) {
            if (i >= F->rank || j <= F->pivots[i])
                assert_true((ENTRY(&E, i, j) == 0) == (i >= F->rank || j < F->pivots[i]));
            test_value sum = ENTRY(&E, i, j);
            for (int64_t k = 0; k < i && k < F->rank; k++)
                sum += ENTRY(&lu, i, k) * ENTRY(&E, k, j);
            assert_true(cabsl(sum - ENTRY(A, F->row_order[i], j)) <= bound);
        }
    FREE_MATRICES(&E, &lu);
}

static void check_reduced(tl_ctrl *dev, const tl_factors *F, const test_matrix *A,
                          const test_matrix *R) {
    test_matrix wanted = zeros(A->type, A->rows, A->cols), got = zeros(A->type, A->rows, A->cols);
    memcpy(wanted.model, R->model, matrix_size(R) * sizeof *R->model);
    assert_ok(tl_rref(dev, F, got.tile));
    assert_near(&got, &wanted, allowance(A));

    test_matrix N = zeros(A->type, A->cols, A->cols - F->rank);
    tl_tile basis;
    assert_ok(tl_nullspace(dev, F, &basis));
    fetch(basis, &N);
    for (int64_t j = 0, before = 0; j < A->cols; j++) {
        const bool is_pivot = before < F->rank && F->pivots[before] == j;
        for (int64_t col = 0, k = 0; col < A->cols; col++) {
            if (k < F->rank && F->pivots[k] == col) {
                k++;
                continue;
            }
            const test_value entry = is_pivot ? -ENTRY(R, before, col) : j == col;
            assert_true(cabsl(ENTRY(&N, j, col - k) - entry) <= is_pivot * allowance(A));
        }
        before += is_pivot;
    }
    assert_ok(tl_free(basis));
    FREE_MATRICES(&wanted, &got, &N);
}

static void planted_ranks_and_pivots(void **state) {
    for (int round = 0; round < rounds_of(80); round++) {
        const tl_type type = float_type_for(*state, round);
        const int64_t m = random_side(LARGEST), n = random_side(LARGEST);
        int64_t pivots[LARGEST];
        const int64_t rank = random_pivots(m, n, pivots);
        const bool single = unit_roundoff(type) > 1e-10, in_place = random_one_in(3);
        const long double scale = powl(single ? 1e30L : 1e150L, (long double)random_between(-1, 1));
        test_case("%s %ldx%ld, rank %ld, times %Lg", tl_type_name(type), m, n, rank, scale);
        test_matrix G = well_conditioned(type, m, rank), R = reduced_form(type, rank, n, pivots);
        for (int64_t k = 0; k < matrix_size(&G); k++)
            G.model[k] *= scale;
        test_matrix A = product_of(&G, &R);
        int64_t found;
        assert_ok(tl_rank(*state, A.tile, &found));
        assert_int_equal(found, rank);
        tl_factors F;
        assert_ok(tl_factor(*state, A.tile, &(tl_factor_options){.in_place = in_place}, &F));
        assert_int_equal(F.rank, rank);
        assert_memory_equal(F.pivots, pivots, rank * sizeof *pivots);
        multiply_back(*state, &F, &A);
        check_reduced(*state, &F, &A, &R);
        if (in_place)
            fetch(F.lu, &A);
        assert_matrix(&A);
        tl_free_factors(&F);
        FREE_MATRICES(&G, &R, &A);
    }
}

/* On a device, such a panel is shared among blocks. Ties go to the first row, as in LAPACK. */
static void tall_matrices_pivot_as_lapack_does(void **state) {
    enum { M = 1300, N = 40 };
    for (int round = 0; round < rounds_of(4); round++) {
        const tl_type type = float_type_for(*state, round);
        test_matrix A = well_conditioned(type, M, N);
        ENTRY(&A, M - 1, 0) = ENTRY(&A, 700, 0) = ENTRY(&A, 701, 0) = ENTRY(&A, 1, 1) = 500;
        matrix_store(&A);
        void *array = reference_array(&A);
        int pivots[N], info;
        REFERENCE(type, "getrf", REFERENCE_INT(M), REFERENCE_INT(N), array, REFERENCE_INT(M),
                  pivots, &info);
        int64_t order[M];
        for (int i = 0; i < M; i++)
            order[i] = i;
        for (int k = 0; k < N; k++) {
            const int64_t row = order[pivots[k] - 1];
            order[pivots[k] - 1] = order[k];
            order[k] = row;
        }
        tl_factors F;
        assert_ok(tl_factor(*state, A.tile, NULL, &F));
        assert_memory_equal(F.row_order, order, sizeof order);
        multiply_back(*state, &F, &A);
        tl_free_factors(&F);
        free(array);
        matrix_free(&A);
    }
}

/* This is the layout that a vendor's getrf takes whole. */
static void assert_same_by_columns(tl_ctrl *dev, const test_matrix *A, const tl_determinant *det) {
    const tl_tile copy = tl_transposed(tl_new(A->type, A->rows, A->rows));
    tl_factors F;
    tl_determinant other;
    assert_ok(tl_copy(dev, A->tile, copy));
    assert_ok(
        tl_factor(dev, copy, &(tl_factor_options){.in_place = true, .equilibrate = true}, &F));
    assert_ok(tl_det_factored(dev, &F, &other));
    assert_int_equal(other.swaps, det->swaps);
    assert_true(fabs(other.log10_abs - det->log10_abs) <= allowance(A));
    tl_free_factors(&F);
    assert_ok(tl_free(copy));
}

static void determinants_agree_with_lapack(void **state) {
    for (int round = 0; round < rounds_of(24); round++) {
        const tl_type type = float_type_for(*state, round);
        const int n = round == 1 ? 400 : (int)random_side(150); /* large enough for threads */
        test_case("%s of order %d", tl_type_name(type), n);
        test_matrix A = well_conditioned(type, n, n), lu = zeros(type, n, n);
        void *array = reference_array(&A);
        int pivots[400], info, swaps = 0;
        REFERENCE(type, "getrf", &n, &n, array, REFERENCE_INT(n ? n : 1), pivots, &info);
        reference_to_model(array, &lu);
        test_value wanted = 1;
        for (int k = 0; k < n; k++) {
            swaps += pivots[k] != k + 1;
            wanted *= ENTRY(&lu, k, k) * (pivots[k] != k + 1 ? -1 : 1);
        }
        tl_determinant det;
        assert_ok(tl_det(*state, A.tile, &det));
        assert_int_equal(det.swaps, swaps);
        const test_value got =
            __builtin_complex(det.sign[0], det.sign[1]) * ldexpl(det.fraction, (int)det.exponent);
        assert_true(cabsl(got / wanted - 1) <= allowance(&A));
        assert_true(fabsl(det.log10_abs - log10l(cabsl(wanted))) <= allowance(&A));
        assert_matrix(&A);
        assert_same_by_columns(*state, &A, &det);
        free(array);
        FREE_MATRICES(&A, &lu);
    }
}

static void assert_det(tl_ctrl *dev, test_matrix A, double sign, double log10_abs) {
    tl_determinant det;
    assert_ok(tl_det(dev, A.tile, &det));
    assert_true(hypot(det.sign[0] - sign, det.sign[1]) < 1e-13);
    assert_true(det.log10_abs == log10_abs || fabs(det.log10_abs - log10_abs) < 1e-12);
    matrix_free(&A);
}

static test_value reversal(int64_t i, int64_t j, int64_t n) {
    return i + j == n - 1 ? 1e30 : 0;
}

static void determinants_beyond_the_range(void **state) {
    if (!device_has_type(*state, TL_F64))
        skip();
    assert_det(*state, matrix_from(TL_F64, 70, 70, reversal), -1, 2100);
    assert_det(*state, matrix_with(TL_F64, 2, 2, (double[]){4e-310, 1, 2e-310, 3}), 1, -309);
    assert_det(*state, matrix_with(TL_F64, 2, 2, (double[]){1e200, 1e-200, 1e200, 2e-200}), 1, 0);
    assert_det(*state, matrix_with(TL_F64, 2, 2, (double[]){1e-200, 1e-200, 1e200, 3e200}), 1,
               log10(2));
    assert_det(*state, matrix_with(TL_F64, 2, 2, (double[]){1e308, 1e308, 1e308, -1e308}), -1,
               616 + log10(2));
    assert_det(*state, matrix_with(TL_F64, 3, 3, (double[]){0, 1, 2, 0, 3, 4, 0, 5, 7}), 0,
               -INFINITY);
    assert_det(*state, matrix_from(TL_F64, 100, 100, wilkinson), 1, 99 * log10(2));
}

static test_value kahan(int64_t i, int64_t j, int64_t n) {
    (void)n;
    return i / 60 != j / 60 ? 0 : i == j ? 1 : -(i < j);
}

static void assert_rank(tl_ctrl *dev, test_matrix A, double tolerance, int64_t rank) {
    tl_factors F;
    tl_tile basis;
    assert_ok(tl_factor(dev, A.tile, &(tl_factor_options){.tolerance = tolerance}, &F));
    assert_int_equal(F.rank, rank);
    assert_ok(tl_nullspace(dev, &F, &basis));
    test_matrix N = zeros(A.type, A.cols, A.cols - rank);
    fetch(basis, &N);
    for (int64_t k = 0; k < N.cols; k++) {
        long double size = 0, residual = 0;
        for (int64_t j = 0; j < A.cols; j++)
            size = hypotl(size, cabsl(ENTRY(&N, j, k)));
        for (int64_t i = 0; i < A.rows; i++) {
            test_value sum = 0;
            for (int64_t j = 0; j < A.cols; j++)
                sum += ENTRY(&A, i, j) * ENTRY(&N, j, k);
            residual = hypotl(residual, cabsl(sum));
        }
        assert_true(residual <= (allowance(&A) + 2 * tolerance) * size * largest_entry(&A));
    }
    assert_ok(tl_free(basis));
    tl_free_factors(&F);
    FREE_MATRICES(&A, &N);
}

static void ranks_that_pivoting_misses(void **state) {
    if (!device_has_type(*state, TL_F64))
        skip();
    assert_rank(*state, matrix_from(TL_F64, 60, 60, kahan), 0, 59);
    assert_rank(*state, matrix_from(TL_F64, 120, 120, kahan), 0, 118);
    assert_rank(*state, matrix_from(TL_F64, 20, 20, hilbert), 0, 13);
    assert_rank(*state, matrix_from(TL_F64, 100, 101, wilkinson), 0, 100);
    const double graded[] = {1e-7, 1, 0, 0, 0, 1e-10};
    assert_rank(*state, matrix_with(TL_F64, 2, 3, graded), 0, 2);
    assert_rank(*state, matrix_with(TL_F64, 2, 3, graded), 1e-9, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(planted_ranks_and_pivots), DEVICE_TEST(tall_matrices_pivot_as_lapack_does),
        DEVICE_TEST(determinants_agree_with_lapack), DEVICE_TEST(determinants_beyond_the_range),
        DEVICE_TEST(ranks_that_pivoting_misses)};
    return RUN_ON_DEVICE(tests);
}
