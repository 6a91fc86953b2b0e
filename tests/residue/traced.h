/* What the trace says about some calls. */
#ifndef TILLER_TESTS_TRACED_H
#define TILLER_TESTS_TRACED_H

#include "support/test.h"

static inline void start_trace(void) {
    assert_ok(tl_trace(scratch_path("trace")));
}

/* It waits for the calls. */
static inline const char *end_trace(tl_ctrl *dev) {
    assert_ok(tl_wait(dev));
    assert_ok(tl_trace(NULL));
    return read_text(scratch_path("trace"));
}

static inline bool was_proved(const char *trace) {
    return strstr(trace, "the error bound is proved");
}

#endif
