/* The checks and edge rules that all routines of level 2 go through. */
#ifndef TILLER_BLAS_LEVEL2_FRONT_H
#define TILLER_BLAS_LEVEL2_FRONT_H

#include "ops/level2.h"
#include <tiller/blas2.h>

typedef struct {
    tl_kernel kernel;
    tl_level2_action action;
    tl_level2_storage storage;
    tl_level2_structure structure;
} tl_level2_routine;

/* What a routine lacks is 0 or null. */
typedef struct {
    tl_uplo uplo;
    tl_trans trans;
    tl_diag diag;
    int64_t kl, ku;
    const tl_scalar *alpha, *beta;
    const tl_tile *A, *x, *y;
} tl_level2_arguments;

tl_status tl_level2(tl_ctrl *dev, tl_level2_routine *routine, const tl_level2_arguments *given);

#endif
