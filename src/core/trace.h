/* The trace: a line, or an event of a timeline, for each call and copy. Called without the lock. */
#ifndef TILLER_CORE_TRACE_H
#define TILLER_CORE_TRACE_H

#include <stdatomic.h>
#include <tiller/controller.h>

typedef struct {
    const char *device;
    const char *track; /* the timeline has a row for each device and track */
    const char *name, *variant;
    size_t bytes;
    int depth; /* of nested calls */
    double start, end;
} tl_span;

extern _Atomic bool tl_trace_is_on;

static inline bool tl_tracing(void) {
    return atomic_load_explicit(&tl_trace_is_on, memory_order_relaxed);
}

/* Follows $TILLER_TRACE, unless tl_trace was called. */
tl_status tl_trace_from_environment(void);
void tl_trace_span(const tl_span *span);
/* For fork, which must not find the trace half written. */
void tl_hold_trace(bool held);

#endif
