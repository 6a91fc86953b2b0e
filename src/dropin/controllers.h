/* Where a call runs, if not on the host BLAS. */
#ifndef TILLER_DROPIN_CONTROLLERS_H
#define TILLER_DROPIN_CONTROLLERS_H

#include "dropin/cost.h"
#include "dropin/process.h"

/* OpenBLAS finds the start of a backward vector in 32-bit arithmetic. */
DROPIN_INLINE bool dropin_reaches_far_back(const dropin_call *call) {
    bool far = false;
#pragma GCC unroll OPERANDS
    for (int k = 0; k < OPERANDS; k++)
        far |= dropin_family_of(call)->operands[k].storage == VECTOR &&
               dropin_shape_of(call, k).cols * call->step[k] < INT32_MIN / 2;
    return far;
}

/* Read it before filling a call: across an atomic load the compiler forgets the call's family. */
DROPIN_INLINE double dropin_direct_limit(void) {
    return atomic_load_explicit(&dropin.direct_nanoseconds, memory_order_acquire);
}

/* Whether the call is small, and so can skip dropin_offload. */
DROPIN_INLINE bool dropin_is_direct(const dropin_call *call, double limit) {
    return dropin_nanoseconds(call) < limit && !dropin_reaches_far_back(call);
}

/* route.c. Takes a checked call that is not empty, and runs it on a controller if that is best or
 * was asked for. False leaves it to the host: then nothing that it reads has changed, and the host
 * BLAS has the routine, unless the call only scales or has an increment of 0. */
bool dropin_offload(const dropin_call *call);

/* device.c. Likewise for the device alone. */
bool dropin_try_device(const dropin_call *call);
void dropin_lose_device_in_child(void);

#endif
