/* Float matrices whose answers are known, and what the tests of linalg share. */
#ifndef TILLER_TESTS_PLANTED_H
#define TILLER_TESTS_PLANTED_H

#include "support/test.h"

#define ENTRY(matrix, i, j) MODEL(matrix, 0, i, j)

/* Where kernels are compiled at run time, a run takes fewer rounds, one type and one layout, which
 * the seed rotates. TL_TEST_FULL=1 takes them all. */
bool is_brief(void);
int rounds_of(int usual);
tl_type float_type_for(tl_ctrl *dev, int round);
unsigned views(void);

/* Often 0, 1 or next to the width of a panel; at most largest. */
int64_t random_side(int64_t largest);
/* A rank, often the largest, and that many rising columns. */
int64_t random_pivots(int64_t rows, int64_t cols, int64_t *pivots);
/* 0 to count - 1, in any order. Free it with free. */
int64_t *random_order(int64_t count);

test_matrix zeros(tl_type type, int64_t rows, int64_t cols);
/* Stored, with entry(i, j). */
test_matrix matrix_from(tl_type type, int64_t rows, int64_t cols,
                        test_value (*entry)(int64_t i, int64_t j, int64_t rows));
/* Partial pivoting doubles its last column at every step. */
test_value wilkinson(int64_t i, int64_t j, int64_t n);
test_value hilbert(int64_t i, int64_t j, int64_t n);
/* Stored, with these entries by rows. */
test_matrix matrix_with(tl_type type, int64_t rows, int64_t cols, const double *entries);
/* Stored, and rounded from long double. */
test_matrix product_of(const test_matrix *A, const test_matrix *B);
/* Random, with independent columns and a small condition number. */
test_matrix well_conditioned(tl_type type, int64_t rows, int64_t cols);
/* A random reduced form with these pivots, and no zero rows. */
test_matrix reduced_form(tl_type type, int64_t rank, int64_t cols, const int64_t *pivots);

/* Sets the model to what a tile of its type and shape holds. */
void fetch(tl_tile tile, test_matrix *matrix);
long double largest_entry(const test_matrix *matrix);
/* The relative error of a stable method, on a well-conditioned matrix of this shape. */
long double allowance(const test_matrix *A);
/* The tile of got agrees with the model of wanted, and its guards are whole. */
void assert_near(test_matrix *got, const test_matrix *wanted, long double tolerance);

#define FREE_MATRICES(...)                                                                         \
    free_matrices((test_matrix *[]){__VA_ARGS__}, sizeof((void *[]){__VA_ARGS__}) / sizeof(void *))
void free_matrices(test_matrix **matrices, int count);

#endif
