/* --check for elimination and eigenvalues. Each does nothing without it, and NO_ANSWER is a
 * failure. */
#ifndef TILLER_CLI_VERIFY_H
#define TILLER_CLI_VERIFY_H

#include "algebra.h"

/* Says what was checked, and adds it to the report. error is relative, and 0 modulo p. */
outcome judge(algebra *job, const char *what, double error, double bound);

/* X * Y = Z on the host, with random vectors; a null Z is 0. In floats, the residual must be one
 * that a change of X within the tolerance could cause. */
outcome verify_product(algebra *job, const char *what, tl_tile X, tl_tile Y, const tl_tile *Z);

/* That the rank is no less than job->F says. E, unless null, is the echelon form that is to be
 * reported. */
outcome verify_independence(algebra *job, const tl_tile *E);
/* That the pivot columns times R give A, so that the rank is no more. */
outcome verify_reduced_form(algebra *job, tl_tile R);
/* Both. */
outcome verify_rank(algebra *job, const tl_tile *E);

/* Copies these columns side by side. */
outcome take_columns(algebra *job, tl_tile A, const int64_t *cols, int64_t count, operand **taken);

#endif
