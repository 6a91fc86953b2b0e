#include "support/power.h"
#include "support/test.h"

/* Column j of a product is column j + 1 of A, times this. */
static int sign_of_column(int64_t j) {
    return j % 3 ? 1 : -1;
}

power_problem power_make(int64_t n, unsigned form) {
    power_problem problem = {matrix_make(TL_F32, 1, n, n, form), matrix_make(TL_F32, 1, n, n, form),
                             tl_new(TL_F32, n, n)};
    oracle_fill(0, &problem.B);
    for (int64_t j = 0; j < n; j++)
        MODEL(&problem.B, 0, (j + 1) % n, j) = sign_of_column(j);
    matrix_store(&problem.B);
    /* Few enough bits that any route of the product is exact. */
    for (int64_t k = 0; k < n * n; k++)
        problem.A.model[k] = random_between(-99, 99);
    matrix_store(&problem.A);
    return problem;
}

void power_queue(tl_ctrl *dev, const power_problem *problem, int k) {
    for (int step = 0; step < k; step++) {
        tl_gemm(dev, 1, problem->A.tile, problem->B.tile, 0, problem->C);
        tl_copy(dev, problem->C, problem->A.tile);
    }
}

void power_expect(power_problem *problem, int k) {
    const int64_t n = problem->A.cols;
    for (int64_t pass = 0; pass < k * n; pass++) {
        test_value *row = &MODEL(&problem->A, 0, pass % n, 0);
        const test_value first = row[0];
        for (int64_t j = 0; j < n; j++)
            row[j] = (j + 1 < n ? row[j + 1] : first) * sign_of_column(j);
    }
}

void power_free(power_problem *problem) {
    assert_ok(tl_free(problem->C));
    matrix_free(&problem->A);
    matrix_free(&problem->B);
}
