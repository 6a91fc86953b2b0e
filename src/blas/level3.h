/* What the files of level 3 share. */
#ifndef TILLER_BLAS_LEVEL3_H
#define TILLER_BLAS_LEVEL3_H

#include "blas/level3_kernels.h"
#include "core/backend.h"
#include "ops/level3.h"
#include <tiller/blas3.h>

/* The arguments of any routine. Those that it lacks are not read. */
typedef struct {
    tl_level3_routine routine;
    tl_side side;
    tl_uplo uplo;
    tl_diag diag;
    tl_scalar alpha, beta;
    tl_tile A, B, C; /* C is the output, also of trmm and trsm */
} tl_level3_arguments;

/* Checks the call, applies the edge rules and submits it. */
tl_status tl_level3(tl_ctrl *dev, const tl_level3_arguments *given);

/* The arguments of the call that a variant runs, transposed if that brings A to the left. */
tl_level3_arguments tl_arguments_on_left(const tl_run *run);

/* What an update without terms leaves. It has the update's descriptor, without A and B. */
extern tl_kernel tl_op_scale_triangle;

/* C = alpha * W + beta * C in a variant, as the TL_ADD flags in how say. */
tl_status tl_add_product(tl_ctrl *dev, tl_scalar alpha, tl_tile W, tl_scalar beta, tl_tile C,
                         int how);

/* Where to cut an order that is above leaf: near the middle, so that the leaves are whole. */
static inline int64_t tl_first_half(int64_t order, int64_t leaf) {
    return (order / leaf + 1) / 2 * leaf;
}

static inline bool tl_runs_on_gpu(const tl_run *run) {
    return tl_queue_of(run->dev)->device->info.is_gpu;
}

/* Whether a tile is nearer to column-major than to row-major. */
static inline bool tl_runs_down(const tl_tile *tile) {
    return tile->rows > 1 && (tile->cols == 1 || __builtin_llabs(tile->row_stride) <
                                                     __builtin_llabs(tile->col_stride));
}

/* The time on one core for so many multiplications and additions at the speed of gemm. */
static inline double tl_terms_nanoseconds(tl_type type, double terms) {
    return 0.003 * terms * (double)tl_element_size(type) * (tl_is_complex(type) ? 2 : 1);
}

#endif
