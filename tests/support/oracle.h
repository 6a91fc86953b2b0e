/* Naive loops in long double over the models of test matrices. Each updates its output's model,
 * and sets the tolerances from the classical error bounds, taking its inputs as exact. */
#ifndef TILLER_TESTS_ORACLE_H
#define TILLER_TESTS_ORACLE_H

#include "support/matrix.h"

void oracle_gemm(test_value alpha, const test_matrix *A, const test_matrix *B, test_value beta,
                 test_matrix *C);
void oracle_copy(const test_matrix *from, test_matrix *to);
void oracle_fill(test_value value, test_matrix *x);
void oracle_scal(test_value alpha, test_matrix *x);

/* The error of a sum of terms whose magnitudes add up to magnitude, when no term passes through
 * more than steps real or complex operations, in any order. */
long double rounding_bound(tl_type type, int64_t steps, long double magnitude);

#endif
