/* The vendor's side of the level 3 comparisons. A failure ends the program. */
#ifndef TILLER_BENCH_BLAS3_VENDOR_H
#define TILLER_BENCH_BLAS3_VENDOR_H

#include "timing.h"

typedef enum { GEMM, SYMM, HEMM, SYRK, HERK, SYR2K, HER2K, GEMMTR, TRMM, TRSM, ROUTINES } routine;
extern const char *const routine_names[ROUTINES];

/* Column-major matrices without gaps, on the device. C is m x n and A is m x k. The side is left,
 * the triangle lower, alpha 1 and beta 0. A vendor without gemmtr makes the whole product. */
typedef struct {
    routine routine;
    tl_type type;
    int m, n, k;
    tl_array a, b, c;
    tl_native native;
} vendor_call;

/* Tiller's name for the device. */
extern const char vendor_device[];

/* Makes the call this many times, and waits. */
void vendor_run(const vendor_call *call, long times);

/* 1 in a type, for vendors that take scalars by address. */
static inline const void *vendor_one(tl_type type) {
    static const float narrow[2] = {1, 0};
    static const double wide[2] = {1, 0};
    return type == TL_F32 || type == TL_C64 ? (const void *)narrow : wide;
}

#endif
