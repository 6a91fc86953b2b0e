/* Dot products of floats, summed as doubles. */
#include "blas/level1/shares.h"

TL_TYPES(f64)

TL_FUNCTION double dsdot_of(TILE(const float, x), TILE(const float, y), share run) {
    double sum = 0;
    VECTORISED(reduction(+ : sum))
    for (int64_t i = run.first; i < run.end; i += run.step)
        sum += (double)ITEM(x, i) * (double)ITEM(y, i);
    return sum;
}

TL_KERNEL(tl_op_dsdot_by_tasks, (task), IN(float, x), IN(float, y), OUT(double, result), BY_TASKS) {
    AT(result, 0, task) = dsdot_of(PASS(x), PASS(y), TASK_SHARE(task, x));
}

TL_GROUP_KERNEL(tl_op_dsdot_by_groups, gpu, (thread), IN(float, x), IN(float, y),
                OUT(double, result), BY_GROUPS, SHARED(double, cells, [TL_REDUCING_THREADS])) {
    const double own = dsdot_of(PASS(x), PASS(y), THREAD_SHARE(thread, x));
    const double sum = sum_over_group(cells, LOCAL(thread), own);
    if (LOCAL(thread) == 0)
        AT(result, 0, GROUP_OF(thread)) = sum;
}

TL_KERNEL(tl_op_add_and_narrow, (k), VAL(float, addend), IN(double, sum), OUT(float, result),
          BLOCK(1, 1)) {
    AT(result, 0, 0) = (float)(addend + AT(sum, 0, 0));
}
