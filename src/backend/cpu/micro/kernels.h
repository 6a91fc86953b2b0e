/* The micro-kernels of the CPU's own product, for one instruction set and one real type. */
#ifndef TILLER_BACKEND_CPU_MICRO_KERNELS_H
#define TILLER_BACKEND_CPU_MICRO_KERNELS_H

#include <stdbool.h>
#include <stdint.h>

enum { TL_MICRO_ROWS = 8, TL_MICRO_VECTORS = 4, TL_MICRO_DOTS = 4 };

/* A loop over patches of C: its length, and the bytes by which it moves each operand. */
typedef struct {
    int64_t count, a, b, c;
} tl_micro_loop;

/* C = alpha * A * B + beta * C for each patch of three nested loops. Strides are bytes, and the
 * rows of C are contiguous. With beta 0, C is not read. */
typedef struct {
    const char *a, *b;
    char *c;
    int64_t depth, a_row, a_col, b_line, c_row;
    int last_lanes; /* of the last vector in a row of a patch */
    double alpha, beta;
    tl_micro_loop matrices, strips, panels;
} tl_micro_job;

typedef void tl_micro_kernel(const tl_micro_job *job);

typedef struct {
    int lanes, vectors;
    int rows[TL_MICRO_VECTORS]; /* the most, by vectors - 1 */
    /* By vectors - 1 and rows - 1. The rows of B are contiguous, and b_line apart. */
    tl_micro_kernel *outer[TL_MICRO_VECTORS][TL_MICRO_ROWS];
    /* By columns - 1, for one row and for dot_rows. The rows of A are contiguous, and so are the
     * columns of B, which are b_line apart. */
    int dot_rows;
    tl_micro_kernel *dot[TL_MICRO_DOTS][2];
} tl_micro_kernels;

extern const tl_micro_kernels tl_micro_base_f32, tl_micro_base_f64;
#ifdef __x86_64__
extern const tl_micro_kernels tl_micro_avx2_f32, tl_micro_avx2_f64;
extern const tl_micro_kernels tl_micro_avx512_f32, tl_micro_avx512_f64;
#endif

#endif
