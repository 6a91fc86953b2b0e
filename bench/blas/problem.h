/* One call of a routine of level 1 or 2, on data that stay ordinary however often it is repeated.
 */
#ifndef TILLER_BENCH_BLAS_PROBLEM_H
#define TILLER_BENCH_BLAS_PROBLEM_H

#include "support/routines.h"
#include "timing.h"

typedef enum { SMALL, MIDDLE, LARGE, SIZES } problem_size;

/* The options of level 2. ROW_MAJOR is PLAIN with Tiller given its default layout. */
typedef enum { PLAIN, LOWER_TRANSPOSED, ROW_MAJOR, VARIATIONS } problem_variation;

typedef struct {
    tl_ctrl *dev;
    const blas_routine *routine;
    tl_type type;
    blas_arguments given;
    blas_arguments by_columns; /* the call on the same memory, for a column-major BLAS */
    double alpha[2], beta[2];  /* each holds an element of its type */
    double bytes;              /* that the call must read, and write */
} problem;

/* Its tiles are on the device, and are views of arrays that all problems share. */
problem problem_make(tl_ctrl *dev, const blas_routine *routine, tl_type type, problem_size size,
                     problem_variation variation);
void problem_free(problem *job);

/* A bench_side for a problem, or for a struct that starts with one. */
void problem_run(void *job, long times);

#endif
