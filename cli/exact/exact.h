/* The commands over the rationals. In a build without FLINT, absent.c says what is missing. */
#ifndef TILLER_CLI_EXACT_H
#define TILLER_CLI_EXACT_H

#include "algebra.h"

/* About how many eliminations in floats an exact one costs. */
enum { EXACT_WEIGHT = 100 };

/* Brings to lowest terms the fractions that were too long for the reader to. */
void reduce_long_fractions(tl_dense *matrix);

/* As report_power. */
outcome report_exact_power(const request *asked, const tl_dense *a, const tl_dense *b,
                           int64_t power);

outcome report_exact_det(algebra *job);
outcome report_exact_rank(algebra *job);
outcome report_exact_echelon(algebra *job);
outcome report_exact_rref(algebra *job);
outcome report_exact_nullspace(algebra *job);
outcome report_exact_solution(algebra *job);
outcome report_exact_inv(algebra *job);
outcome report_exact_charpoly(algebra *job);

/* Those that are rational, or with --mod residues. vectors_path may be null. */
outcome report_eigenvalues(algebra *job, const char *vectors_path);

#endif
