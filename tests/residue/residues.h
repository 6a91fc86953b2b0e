/* Matrices modulo p for the tests, and their products by 128-bit division. */
#ifndef TILLER_TESTS_RESIDUES_H
#define TILLER_TESTS_RESIDUES_H

#include "support/test.h"

/* Both sides of each boundary of the planner and the kernels, and some that are not prime. */
extern const uint64_t boundary_moduli[];
extern const int boundary_count;

/* Either storage that can hold p. */
tl_type random_storage(uint64_t p);
/* A boundary, or a number of any length. */
tl_type random_modular_type(void);
/* Often 0, 1, p - 1 or next to p / 2. */
uint64_t random_residue(uint64_t p);

/* One in four has entries that are not reduced. */
test_matrix residues_random(tl_type type, int64_t batch, int64_t rows, int64_t cols, unsigned form);
/* An entry's remainder. A batch of one matrix serves for every b. */
uint64_t residue_at(const test_matrix *matrix, int64_t b, int64_t i, int64_t j);

uint64_t times_modulo(uint64_t a, uint64_t b, uint64_t p);
uint64_t common_factor(uint64_t a, uint64_t b);
/* In the model of C. */
void residues_gemm(uint64_t alpha, const test_matrix *A, const test_matrix *B, uint64_t beta,
                   test_matrix *C);

/* usual on the CPU, and a tenth of it elsewhere, unless TL_TEST_FULL is set. */
int rounds_here(int usual);
/* False on devices that compile each type and each other form of a launch, unless that is set. */
bool takes_every_form(void);
/* The views that take few compilations there. */
unsigned forms_here(void);

#endif
