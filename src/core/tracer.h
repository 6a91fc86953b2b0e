/* Timing traced calls on a device. A thread watches the stream, so that tracing makes no call wait
 * and the timeline shows real overlap. Called without the lock. */
#ifndef TILLER_CORE_TRACER_H
#define TILLER_CORE_TRACER_H

#include "core/controller.h"
#include "core/trace.h"

/* Traces a call that has just been put on dev's stream, once the device has run it. */
void tl_trace_on_stream(tl_ctrl *dev, const tl_span *span);
/* Waits until all such calls are written. */
void tl_drain_tracer(struct tl_tracer *tracer);
void tl_stop_tracer(struct tl_tracer *tracer);

#endif
