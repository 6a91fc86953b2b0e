/* Where a call runs, if not on the host BLAS. */
#ifndef TILLER_DROPIN_CONTROLLERS_H
#define TILLER_DROPIN_CONTROLLERS_H

#include "dropin/call.h"

/* route.c. Takes a checked call that is not empty, and runs it on a controller if that is best or
 * was asked for. False leaves it to the host: then nothing that it reads has changed, and the host
 * BLAS has the routine, unless the call only scales or has an increment of 0. */
bool dropin_offload(const dropin_call *call);

/* device.c. Likewise for the device alone. */
bool dropin_try_device(const dropin_call *call);
void dropin_lose_device_in_child(void);

#endif
