/* Eigenvalues, eigenvectors and the characteristic polynomial in floats. */
#include "planted.h"
#include "support/reference.h"
#include <sys/wait.h>
#include <unistd.h>

static tl_type complex_type(tl_type type) {
    return unit_roundoff(type) > 1e-10 ? TL_C64 : TL_C128;
}

/* The columns have length 1, and A scales each by its value. */
static void check_vectors(const test_matrix *A, const test_matrix *values, test_matrix *V) {
    fetch(V->tile, V);
    assert_matrix(V);
    const long double bound = allowance(A) * largest_entry(A);
    for (int64_t k = 0; k < A->rows; k += 1 + A->rows / 50) {
        long double length = 0;
        for (int64_t i = 0; i < A->rows; i++) {
            test_value sum = -values->model[k] * ENTRY(V, i, k);
            for (int64_t j = 0; j < A->rows; j++)
                sum += ENTRY(A, i, j) * ENTRY(V, j, k);
            assert_true(cabsl(sum) <= bound);
            length = hypotl(length, cabsl(ENTRY(V, i, k)));
        }
        assert_true(fabsl(length - 1) <= allowance(A));
    }
}

/* As sets, against the reference LAPACK in double complex. */
static void check_values(const test_matrix *A, test_matrix *values) {
    const int n = (int)A->rows, ld = n ? n : 1, room = 64 * ld;
    test_matrix wide = *A;
    wide.type = TL_C128;
    void *array = reference_array(&wide);
    double complex *wanted = test_allocate(2 * ld + room, sizeof *wanted), *work = wanted + 2 * ld;
    int info;
    REFERENCE(TL_C128, "geev", "N", "N", &n, array, &ld, wanted, work, &ld, work, &ld, work, &room,
              wanted + ld, &info);
    assert_int_equal(info, 0);
    fetch(values->tile, values);
    assert_matrix(values);
    for (int k = 0; k < n; k++) {
        int nearest = k;
        for (int other = k; other < n; other++)
            if (cabsl(wanted[other] - values->model[k]) < cabsl(wanted[nearest] - values->model[k]))
                nearest = other;
        assert_true(cabsl(wanted[nearest] - values->model[k]) <=
                    10 * allowance(A) * largest_entry(A));
        wanted[nearest] = wanted[k];
    }
    free(array);
    free(wanted);
}

static test_matrix random_square(tl_type type, int64_t n) {
    const long double far = unit_roundoff(type) > 1e-10 ? 1e25L : 1e180L;
    const long double scale = powl(far, (long double)random_between(-1, 1));
    test_case("%s of order %ld, times %Lg", tl_type_name(type), n, scale);
    test_matrix A = matrix_random(type, 1, n, n, views());
    for (int64_t k = 0; k < n * n; k++)
        A.model[k] *= scale;
    matrix_store(&A);
    return A;
}

static void general(void **state) {
    for (int round = 0; round < rounds_of(24); round++) {
        const int64_t n = round == 1 ? 170 : random_side(40); /* large enough for threads */
        test_matrix A = random_square(float_type_for(*state, round), n);
        test_matrix values = zeros(complex_type(A.type), n, 1), V = zeros(values.type, n, n);
        const bool wanted = round % 3;
        assert_ok(tl_eig(*state, A.tile, values.tile, wanted ? &V.tile : NULL));
        check_values(&A, &values);
        if (wanted)
            check_vectors(&A, &values, &V);
        assert_matrix(&A);
        FREE_MATRICES(&A, &values, &V);
    }
}

static void hermitian(void **state) {
    for (int round = 0; round < rounds_of(24); round++) {
        const int64_t n = random_side(40);
        const tl_uplo uplo = random_one_in(2) ? TL_UPPER : TL_LOWER;
        test_matrix A = random_square(float_type_for(*state, round), n), V = zeros(A.type, n, n);
        test_matrix values = zeros(complex_type(A.type) == TL_C64 ? TL_F32 : TL_F64, 1, n);
#define UNREAD(i, j) (uplo == TL_UPPER ? (i) > (j) : (i) < (j))
        for (int64_t k = 0; k < n * n; k++)
            A.model[k] = UNREAD(k / n, k % n) ? NAN : k % (n + 1) ? A.model[k] : creall(A.model[k]);
        matrix_store(&A);
        const bool wanted = round % 3;
        assert_ok(tl_eigh(*state, uplo, A.tile, values.tile, wanted ? &V.tile : NULL));
        assert_matrix(&A);
        for (int64_t k = 0; k < n * n; k++)
            A.model[k] = UNREAD(k / n, k % n) ? conjl(ENTRY(&A, k % n, k / n)) : A.model[k];
        check_values(&A, &values);
        for (int64_t k = 1; k < n; k++)
            assert_true(creall(values.model[k - 1]) <= creall(values.model[k]));
        if (wanted)
            check_vectors(&A, &values, &V);
        FREE_MATRICES(&A, &values, &V);
    }
}

static test_value cycle(int64_t i, int64_t j, int64_t n) {
    return (i + 1) % n == j;
}

/* Multiplied out in the order of their angles, the roots of x^n - 1 lose every digit. */
static void characteristic_polynomials(void **state) {
    enum { N = 120 };
    for (int round = 0; round < rounds_of(4); round++) {
        const tl_type type = float_type_for(*state, round);
        test_matrix A = matrix_from(type, N, N, cycle), got = zeros(type, N + 1, 1);
        test_matrix wanted = matrix_with(type, N + 1, 1, (double[N + 1]){[0] = 1, [N] = -1});
        assert_ok(tl_charpoly(*state, A.tile, got.tile));
        assert_near(&got, &wanted, allowance(&A));
        FREE_MATRICES(&A, &got, &wanted);
    }
}

static void the_trace_says_who_computed(void **state) {
    test_matrix A = random_square(float_type_for(*state, 0), 5);
    test_matrix values = zeros(complex_type(A.type), 5, 1);
    const char *path = scratch_path("eig.txt");
    assert_ok(tl_trace(path));
    assert_ok(tl_eig(*state, A.tile, values.tile, NULL));
    assert_ok(tl_wait(*state));
    assert_ok(tl_trace(NULL));
    const bool on_device = device_is("cuda") && !getenv("STANDIN_SOLVER_REFUSES");
    assert_contains(read_text(path), on_device ? "cusolver" : "host lapack");
    FREE_MATRICES(&A, &values);
}

/* LAPACK's threads stay behind in the parent. */
static void a_child_goes_on_after_fork(void **state) {
#ifdef __SANITIZE_THREAD__
    skip(); /* it forbids threads after a fork */
#endif
    if (!device_is("cpu"))
        skip();
    test_matrix A = random_square(TL_F64, 200), values = zeros(TL_C128, 200, 1);
    assert_ok(tl_eig(*state, A.tile, values.tile, NULL));
    assert_ok(tl_wait(*state));
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        _exit(tl_eig(*state, A.tile, values.tile, NULL) != TL_OK);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    FREE_MATRICES(&A, &values);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(general), DEVICE_TEST(hermitian), DEVICE_TEST(characteristic_polynomials),
        DEVICE_TEST(the_trace_says_who_computed), DEVICE_TEST(a_child_goes_on_after_fork)};
    return RUN_ON_DEVICE(tests);
}
