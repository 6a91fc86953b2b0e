/* Inputs that strain the float route, and their products in exact arithmetic. */
#ifndef TILLER_TESTS_HOSTILE_H
#define TILLER_TESTS_HOSTILE_H

#include "support/test.h"

typedef enum { EITHER, ALL_PROVED, REFUSED } expected_verdict;

typedef struct {
    const char *name;
    /* Changes an entry in [-1, 1) of A or, with is_right, of B. line is its row or column there. */
    test_value (*entry)(test_value x, tl_type type, bool is_right, int64_t line, int64_t k,
                        int64_t terms);
    expected_verdict verdict;
    bool needs_guard; /* without it, the result is wrong */
} hostile_input;

extern const hostile_input hostile_inputs[];
extern const int hostile_count;

void make_hostile(const hostile_input *input, test_matrix *A, test_matrix *B);

/* How many entries of C's tile break the route's promise about A * B: the error bound, and
 * exactness for small integers. Where the float units did some of the work, the bound is the
 * classical one. */
int64_t count_broken_entries(const test_matrix *A, const test_matrix *B, const test_matrix *C,
                             bool all_proved);

#endif
