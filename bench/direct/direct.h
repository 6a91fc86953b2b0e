/* The side of a comparison that is written directly on the vendor's libraries, as a careful user
 * would. bench/cuda and bench/opencl each have one. A failure ends the program. */
#ifndef TILLER_BENCH_DIRECT_H
#define TILLER_BENCH_DIRECT_H

#include <stddef.h>

/* Tiller's name for the same device. */
extern const char direct_device[];

void direct_open(void);
void direct_finish(void);

void *direct_allocate(size_t bytes);
void direct_free(void *memory);
/* These two wait, and take ordinary host memory. */
void direct_upload(void *memory, const void *host, size_t bytes);
void direct_download(void *host, void *memory, size_t bytes);

/* By the vendor's BLAS, on row-major n x n floats. */
void direct_gemm(int n, void *a, void *b, void *c);
void direct_copy(int n, void *from, void *to);

/* The hand-written forms of kernels.kernel.c. Each takes (int n, float *x, float *y), where the two
 * have n x n elements. */
typedef enum { AXPY, STENCIL, SOFTSIGN, KERNELS } direct_kernel;
void direct_launch(direct_kernel kernel, const size_t blocks[2], const size_t threads[2], int n,
                   void *x, void *y);

#endif
