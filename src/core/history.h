/* Who last used and wrote something: lanes for a storage, controllers for a device's buffer.
 * Controllers are recycled and their counters only rise, so old entries are harmless. */
#ifndef TILLER_CORE_HISTORY_H
#define TILLER_CORE_HISTORY_H

#include <stdint.h>

typedef struct {
    void *user;
    uint64_t used, wrote; /* on the user's own counter */
} tl_visit;

/* Empty when zeroed. It points into itself, so it may not be moved. */
typedef struct {
    tl_visit *visits;
    int count;
    tl_visit first[2];
} tl_history;

tl_visit *tl_add_visit(tl_history *history, void *user);

/* The user's entry, added if need be; null if that takes memory and there is none. */
static inline tl_visit *tl_visit_of(tl_history *history, void *user) {
    for (int k = 0; k < history->count; k++)
        if (history->visits[k].user == user)
            return &history->visits[k];
    return tl_add_visit(history, user);
}

void tl_clear_history(tl_history *history);

#endif
