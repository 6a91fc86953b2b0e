/* One lock guards all of the core's bookkeeping, which makes a submission atomic over its tiles. It
 * is never held while a back end works. Functions marked "may unlock" drop it for a while, so their
 * callers look again at whatever they had read. */
#ifndef TILLER_CORE_LOCK_H
#define TILLER_CORE_LOCK_H

#include <pthread.h>
#include <tiller/controller.h>

extern pthread_mutex_t tl_mutex;
extern tl_counts tl_totals;
extern uint64_t tl_last_serial; /* numbers submissions across all controllers */
extern int tl_change_waiters;

static inline void tl_lock(void) {
    pthread_mutex_lock(&tl_mutex);
}

static inline void tl_unlock(void) {
    pthread_mutex_unlock(&tl_mutex);
}

/* For short, rare waits: until a copy ends, a buffer is unpinned, and the like. May unlock. */
void tl_await_change(void);
void tl_wake_change_waiters(void);

static inline void tl_announce_change(void) {
    if (tl_change_waiters)
        tl_wake_change_waiters();
}

void tl_reset_lock_in_child(void);

#endif
