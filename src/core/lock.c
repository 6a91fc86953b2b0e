#include "core/lock.h"

pthread_mutex_t tl_mutex = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
tl_counts tl_totals;
uint64_t tl_last_serial;
int tl_change_waiters;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

void tl_await_change(void) {
    tl_change_waiters++;
    pthread_cond_wait(&changed, &tl_mutex);
    tl_change_waiters--;
}

void tl_wake_change_waiters(void) {
    pthread_cond_broadcast(&changed);
}

void tl_reset_lock_in_child(void) {
    tl_change_waiters = 0;
    pthread_cond_init(&changed, NULL);
}

tl_counts tl_count(void) {
    tl_lock();
    const tl_counts counts = tl_totals;
    tl_unlock();
    return counts;
}
