/* For the kernels of reductions. Each task, or each group, reduces its share of the row x to one
 * element of the row result. */
#ifndef TILLER_BLAS_LEVEL1_SHARES_H
#define TILLER_BLAS_LEVEL1_SHARES_H

#include "blas/level1/group_size.h"
#include "blas/runs.h"

#define BY_TASKS  BLOCK(1, 1), HINT(TL_CONJUGATES)
#define BY_GROUPS BLOCK(1, TL_REDUCING_THREADS), HINT(TL_CONJUGATES)

typedef struct {
    int64_t first, end, step;
} share;

TL_FUNCTION share share_of_task(int64_t task, int64_t tasks, int64_t length) {
    const int64_t each = ((length - 1) / tasks / 64 + 1) * 64;
    const share run = {lesser(task * each, length), lesser((task + 1) * each, length), 1};
    return run;
}

TL_FUNCTION share share_of_thread(int64_t thread, int64_t threads, int64_t length) {
    const share run = {thread, length, threads};
    return run;
}

#define TASK_SHARE(task, x)     share_of_task(task, EXTENT(task), COLS(x))
#define THREAD_SHARE(thread, x) share_of_thread(thread, EXTENT(thread), COLS(x))
#define GROUP_OF(thread)        ((thread) / TL_REDUCING_THREADS)

/* Gives every thread of a group the sum of their values. */
TL_FUNCTION T sum_over_group(TL_SHARED T *cells, int thread, T value) {
    BARRIER();
    cells[thread] = value;
    for (int apart = TL_REDUCING_THREADS / 2; apart > 0; apart /= 2) {
        BARRIER();
        if (thread < apart)
            cells[thread] = tl_add(cells[thread], cells[thread + apart]);
    }
    BARRIER();
    return cells[0];
}

#endif
