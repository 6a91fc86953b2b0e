/* Estimates start from a mid-range GPU and a fast core, and follow what calls really take. Threads
 * may lose each other's updates, which costs only a sample. */
#include "dropin/cost.h"

static const double opening_seconds = 0.4, latency_seconds = 1e-4, bytes_per_second = 2e10;
static const double terms_per_second[TYPES] = {8e12, 4e12, 2e12, 1e12};
static const double least_sample_seconds = 1e-3;
/* A device that was slow once is tried again after a few hundred calls that it might have won. */
static const double forgiveness = 0.995;

typedef struct {
    _Atomic double slowness; /* measured over estimated time; 0 until it is known */
    _Atomic bool warm;
} record;

static record on_cores[FAMILIES][TYPES], on_device[FAMILIES][TYPES];
static _Atomic double missed_seconds;

static record *record_of(const dropin_call *call, int cores) {
    return &(cores ? on_cores : on_device)[call->family][call->type - TL_F32];
}

/* The output crosses the bus, and passes through a copy on the host, in each direction. */
static double first_estimate(const dropin_call *call, int cores) {
    if (cores)
        return 1e-9 * dropin_nanoseconds(call) / cores;
    const double output =
        dropin_elements(call, dropin_output(call)) * (double)tl_element_size(call->type);
    const bool is_read =
        !call->beta || !dropin_equals(dropin_scalar_type(call, BETA), call->beta, 0);
    return latency_seconds + (dropin_bytes(call) + (is_read ? 3 * output : 0)) / bytes_per_second +
           dropin_terms(call) / terms_per_second[call->type - TL_F32];
}

static double estimate(const dropin_call *call, int cores) {
    const double slowness = record_of(call, cores)->slowness;
    return first_estimate(call, cores) * (slowness > 0 ? slowness : 1);
}

bool dropin_device_pays(const dropin_call *call, int cores, bool is_open) {
    if (dropin_level(call) < 3) /* copying the operands takes longer than using them */
        return false;
    const double here = estimate(call, cores), saved = here - estimate(call, 0);
    if (saved > 0) {
        missed_seconds = missed_seconds + saved;
        return is_open || missed_seconds >= opening_seconds;
    }
    record *device = record_of(call, 0);
    if (first_estimate(call, 0) < here)
        device->slowness = device->slowness * forgiveness;
    return false;
}

void dropin_learn(const dropin_call *call, int cores, double seconds) {
    if (dropin_level(call) < 3 || first_estimate(call, cores) < least_sample_seconds)
        return;
    record *past = record_of(call, cores);
    const double slowness = seconds / first_estimate(call, cores);
    if (past->warm) /* a routine's first call loads or compiles its code */
        past->slowness = past->slowness > 0 ? (past->slowness + slowness) / 2 : slowness;
    past->warm = true;
}
