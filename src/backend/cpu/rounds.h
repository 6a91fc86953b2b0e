/* Dealing the blocks of a long call to a group's cores, with reports of progress. */
#ifndef TILLER_BACKEND_CPU_ROUNDS_H
#define TILLER_BACKEND_CPU_ROUNDS_H

#include "backend/cpu/blas.h"
#include "backend/cpu/device.h"
#include "core/call.h"

/* The threads that may each call the host's BLAS for a share of the call. */
static inline int tl_host_blas_threads(const tl_run *run) {
    return tl_host_blas.one_thread ? tl_threads_for(tl_queue_of(run->dev), run->call->nanoseconds)
                                   : 1;
}

/* How many times over the call should be shared among threads: 1, unless progress is wanted. */
int64_t tl_rounds_for(const tl_run *run, int threads);

/* tl_cpu_parallel in so many rounds, with a report after each. */
tl_status tl_run_in_rounds(const tl_run *run, int threads, int64_t rounds, int64_t tasks,
                           void (*function)(void *context, int64_t task), void *context);

#endif
