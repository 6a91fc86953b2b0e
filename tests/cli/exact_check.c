/* --check must fail on exact results that are wrong in one entry. */
#include "exact/check.h"
#include "support/test.h"
#include "verify.h"

/* Takes the place of the command's, which prints. */
outcome judge(algebra *job, const char *what, double error, double bound) {
    (void)job, (void)what;
    return error <= bound ? DONE : NO_ANSWER;
}

static void wrong_results_fail(void **state) {
    (void)state;
    algebra job = {.asked = &(request){.check = true}};
    FLINT_VARIABLE(fmpq_mat, A, 3, 3);
    FLINT_VARIABLE(fmpq_mat, X, 3, 3);
    FLINT_VARIABLE(fmpq_mat, cube, 3, 3);
    FLINT_VARIABLE(fmpq_mat, R, 3, 3);
    FLINT_VARIABLE(fmpq_mat, row, 1, 2);
    FLINT_VARIABLE(fmpq_mat, N, 2, 1);
    FLINT_VARIABLE(fmpq, det);
    FLINT_VARIABLE(fmpq_poly, polynomial);
    fmpq_mat_hilbert_matrix(A);
    fmpq_mat_hilbert_matrix(row);
    fmpq_mat_inv(X, A);
    fmpq_mat_mul(R, A, A);
    fmpq_mat_mul(cube, R, A);
    fmpq_mat_one(R);
    fmpq_set_si(fmpq_mat_entry(N, 0, 0), -1, 2);
    fmpq_one(fmpq_mat_entry(N, 1, 0));
    fmpq_mat_det(det, A);
    fmpq_mat_charpoly(polynomial, A);
    for (outcome wanted = DONE; wanted <= NO_ANSWER; wanted++) {
        assert_int_equal(check_inverse(&job, A, X), wanted);
        assert_int_equal(check_power(&job, "", NULL, A, 3, cube), wanted);
        assert_int_equal(check_det(&job, A, det), wanted);
        assert_int_equal(check_rank(&job, A, 3 - wanted), wanted);
        assert_int_equal(check_form(&job, A, R, true), wanted);
        assert_int_equal(check_form(&job, A, R, false), wanted);
        assert_int_equal(check_nullspace(&job, row, N), wanted);
        assert_int_equal(check_charpoly(&job, "", A, polynomial), wanted);
        fmpq *spoilt[] = {fmpq_mat_entry(X, 2, 1), fmpq_mat_entry(cube, 0, 2), det,
                          fmpq_mat_entry(R, 2, 0), fmpq_mat_entry(N, 0, 0)};
        for (int k = 0; k < COUNT_OF(spoilt); k++)
            fmpq_add_si(spoilt[k], spoilt[k], 1);
        fmpq_poly_set_coeff_si(polynomial, 1, 5);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {PLAIN_TEST(wrong_results_fail)};
    return RUN_TESTS(tests);
}
