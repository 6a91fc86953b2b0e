/* The comparisons, on n x n floats. Each first checks that its two sides agree. */
#ifndef TILLER_BENCH_CASES_H
#define TILLER_BENCH_CASES_H

#include "direct/direct.h"
#include "timing.h"

/* The same two matrices on both sides, and room for a third. B is orthogonal, so that its powers
 * neither overflow nor vanish. */
typedef struct {
    tl_ctrl *dev;
    int n;
    size_t bytes;
    float *a, *b;
    tl_tile A, B, C;
    void *direct_a, *direct_b, *direct_c;
} operands;

operands make_operands(tl_ctrl *dev, int n);
void free_operands(operands *data);
/* These end the program unless the two n x n matrices agree up to rounding. */
void check_agreement(int n, const float *ours, const float *theirs);
void check_tile(const operands *data, tl_tile tile, void *memory);

void compare_loop(tl_ctrl *dev, int n);
void compare_small_calls(tl_ctrl *dev, int n);
void compare_program(tl_ctrl *dev, int n);
void compare_replay(tl_ctrl *dev, int n);
void compare_own_product(tl_ctrl *dev, int n);
void compare_kernels(tl_ctrl *dev, int n);
void compare_block_shapes(tl_ctrl *dev, int n);

#endif
