/* In the child of a fork, idle CPU controllers go on working. Other controllers reject every call,
 * and tiles whose data were on a device or still being computed are poisoned. */
#ifndef TILLER_CORE_FORK_H
#define TILLER_CORE_FORK_H

void tl_prepare_for_fork(void);

#endif
