/* How the kernels of "blas/runs.h" share their work. */
#ifndef TILLER_BLAS_SHARING_H
#define TILLER_BLAS_SHARING_H

#include "core/backend.h"
#include "core/error.h"

/* OpenCL on a CPU runs the threads of a group one after another, so it counts as a CPU. */
static inline bool tl_prefers_groups(tl_ctrl *dev) {
    const tl_device *device = tl_queue_of(dev)->device;
    return device->backend->dialect && device->info.is_gpu;
}

/* Into how many tasks a device without groups should cut work of this length on one core. */
static inline int64_t tl_tasks_for(tl_ctrl *dev, double nanoseconds) {
    enum { TASKS_PER_CORE = 8 };
    tl_queue *queue = tl_queue_of(dev);
    const int cores = queue->device->backend->cores ? tl_threads_for(queue, nanoseconds)
                                                    : TL_MAX(queue->device->info.units, 2);
    return cores == 1 ? 1 : TASKS_PER_CORE * cores;
}

/* For a count above 0. */
static inline int64_t tl_pieces_of(int64_t count, int64_t piece) {
    return (count - 1) / piece + 1;
}

#endif
