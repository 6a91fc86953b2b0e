/* --check for exact results. Each repeats or tests the job with FLINT alone, modulo a random prime
 * of 62 bits. A wrong result passes only if that prime divides its error. They do nothing without
 * --check, and NO_ANSWER is a failure. */
#ifndef TILLER_CLI_EXACT_CHECK_H
#define TILLER_CLI_EXACT_CHECK_H

#include "exact/matrices.h"

/* C = A * B^power, where a null A is the identity. */
outcome check_power(algebra *job, const char *what, const fmpq_mat_t A, const fmpq_mat_t B,
                    ulong power, const fmpq_mat_t C);
outcome check_inverse(algebra *job, const fmpq_mat_t A, const fmpq_mat_t X);
outcome check_det(algebra *job, const fmpq_mat_t A, const fmpq_t det);
outcome check_rank(algebra *job, const fmpq_mat_t A, slong rank);
outcome check_form(algebra *job, const fmpq_mat_t A, const fmpq_mat_t E, bool is_reduced);
outcome check_nullspace(algebra *job, const fmpq_mat_t A, const fmpq_mat_t N);
outcome check_charpoly(algebra *job, const char *what, const fmpq_mat_t A,
                       const fmpq_poly_t polynomial);

/* Fills the image with A's remainders. */
void take_remainders(nmod_mat_t image, const fmpq_mat_t A);

#endif
