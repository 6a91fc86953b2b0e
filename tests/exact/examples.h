/* Random matrices, and answers by schoolbook methods that share nothing with the library. */
#ifndef TILLER_TESTS_EXACT_EXAMPLES_H
#define TILLER_TESTS_EXACT_EXAMPLES_H

#include "exact/route.h"
#include "support/test.h"

/* A window into a larger matrix whose rows have been exchanged. It starts with junk in it. */
typedef struct {
    fmpz_mat_t whole, view;
} framed;
void frame(framed *made, slong rows, slong cols);
/* Fails if anything outside the window has changed. */
void unframe(framed *gone);

void random_integer(fmpz_t x, slong bits);
/* One entry in zeros_one_in is 0, unless that is 0. */
void random_entries(fmpz_mat_t A, slong bits, int zeros_one_in);
/* Dense, sparse, or of low rank. */
void random_structure(fmpz_mat_t A, slong bits);

/* Gauss elimination in place, and Jordan's continuation, which returns the rank. */
tl_elimination schoolbook_echelon(fmpq_mat_t A);
slong schoolbook_rref(fmpq_mat_t A);

/* These check every operation of integers, or of rationals, that A's shape allows. */
void check_integer_operations(tl_ctrl *dev, const fmpz_mat_t A, const fmpz_mat_t B);
void check_rational_operations(tl_ctrl *dev, const fmpq_mat_t A, const fmpq_mat_t B);

/* How many of these cases to run: fewer on a slow device, unless TL_TEST_FULL is set. */
int rounds(int on_cpu);

void products_match(void **state);
void integer_operations_match(void **state);
void order_two_matches(void **state);
void rational_operations_match(void **state);
void large_matrices_match(void **state);
void powers_match(void **state);
void eigenvalues_are_exact(void **state);
void primes_divide_the_determinant(void **state);
void rank_and_pivots_drop_modulo_each_prime(void **state);
void residues_look_settled(void **state);
void bounds_are_reached(void **state);
void modular_operations_match(void **state);
void bad_arguments_are_named(void **state);
void huge_results_are_refused(void **state);
void stages_report_progress_and_can_be_cancelled(void **state);
void device_failures_come_back(void **state);

#endif
