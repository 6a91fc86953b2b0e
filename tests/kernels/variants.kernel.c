#include <tiller/kernel.h>

/* Each variant of these leaves a number of its own. */
#define SIGNED_BY(name, target, mark)                                                              \
    TL_KERNEL_FOR(name, target, (k), OUT(float, x)) {                                              \
        AT(x, k) = mark;                                                                           \
    }

SIGNED_BY(by_backend, any, 1)
SIGNED_BY(by_backend, cpu, 2)
SIGNED_BY(by_backend, gpu, 3)
SIGNED_BY(by_backend, cuda, 4)

SIGNED_BY(by_architecture, avx2, 3)
SIGNED_BY(by_architecture, any, 1)
SIGNED_BY(by_architecture, avx512, 4)
SIGNED_BY(by_architecture, sm_90, 5)
SIGNED_BY(by_architecture, cpu, 2)

SIGNED_BY(antique, sm_10, 1)

SIGNED_BY(by_ranges, any, 1)

/* Reverses each run of 4 x 8 elements through shared memory; what lies outside counts as 0. */
TL_GROUP_KERNEL(flip, gpu, (i, j), BLOCK(4, 8), SHARED(float, patch, [4][8]), IN(float, x),
                OUT(float, y)) {
    const bool inside = i < EXTENT(i) && j < EXTENT(j);
    patch[LOCAL(i)][LOCAL(j)] = inside ? AT(x, i, j) : 0;
    BARRIER();
    if (inside)
        AT(y, i, j) = patch[BLOCK_SIZE(i) - 1 - LOCAL(i)][BLOCK_SIZE(j) - 1 - LOCAL(j)];
}

TL_KERNEL(flip, (i, j), IN(float, x), OUT(float, y)) {
    const int64_t row = i ^ 3, col = j ^ 7;
    AT(y, i, j) = row < ROWS(x) && col < COLS(x) ? AT(x, row, col) : 0;
}

TL_KERNEL(triple, (k), VAL(int32_t, plan), INOUT(float, x)) {
    AT(x, k) *= -3;
}

#if TL_HOST
#include <tiller/blas.h>

TL_RANGE_KERNEL(by_ranges, cpu, (k), OUT(float, x)) {
    for (int64_t k = FIRST(k); k < END(k); k++)
        x[k] = 2;
}

/* The test looks at what the last run was given. */
tl_run last_run;
tl_array last_array;

TL_LIBRARY(triple, any, VAL(int32_t, plan), INOUT(float, x)) {
    last_run = *run;
    last_array = x;
    if (plan == 0)
        return TL_DECLINED;
    if (plan == 1)
        return tl_fail(TL_TASK_FAILED, "the licence has expired");
    if (plan == 2)
        return tl_wait(run->dev);
    return tl_scal(run->dev, 3, tl_run_tile(run, 1));
}
#endif
