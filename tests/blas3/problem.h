/* A level 3 call on test matrices, and its result by the reference BLAS. */
#ifndef TILLER_TESTS_BLAS3_PROBLEM_H
#define TILLER_TESTS_BLAS3_PROBLEM_H

#include "support/test.h"

typedef enum { SYMM, HEMM, SYRK, HERK, SYR2K, HER2K, GEMMTR, TRMM, TRSM, ROUTINES } routine;
extern const char *const routine_names[ROUTINES];

typedef struct {
    routine routine;
    tl_type type;
    tl_side side;
    tl_uplo uplo;
    tl_diag diag;
    test_value alpha, beta;
    test_matrix A, B, C; /* C is the output; B is empty where the routine has no other input */
} problem;

/* With random options and scalars, and NaN in every element that no call may read. order is that
 * of the structured matrix, and other is the remaining extent. */
problem problem_random(routine which, tl_type type, int order, int other, unsigned form);
/* The same, with every matrix in exactly this form. */
problem problem_make(routine which, tl_type type, int order, int other, unsigned form);

/* Calls Tiller with these scalars. */
tl_status problem_submit(tl_ctrl *dev, const problem *p, tl_scalar alpha, tl_scalar beta);
/* Puts the reference's result into the model of C, with tolerances. */
void problem_expect(problem *p);
/* Checks all three matrices, and frees them. */
void problem_finish(problem *p);
/* All three of those, with the scalars as numbers. */
void problem_check(tl_ctrl *dev, problem *p);

/* The complex number whose imaginary part is NaN. */
static inline test_value with_nan_beside(long double real) {
    test_value value = real;
    __imag__ value = NAN;
    return value;
}

tl_type problem_alpha_type(const problem *p);
tl_type problem_beta_type(const problem *p);

#endif
