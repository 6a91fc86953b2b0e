#include "core/history.h"
#include "core/error.h"
#include <stdlib.h>
#include <string.h>

tl_visit *tl_add_visit(tl_history *history, void *user) {
    const int count = history->count;
    tl_visit *visits = history->first;
    if (count >= (int)TL_LENGTH(history->first)) {
        if (!(visits = malloc((count + 1) * sizeof *visits)))
            return NULL;
        memcpy(visits, history->visits, count * sizeof *visits);
        tl_clear_history(history);
    }
    visits[count] = (tl_visit){user, 0, 0};
    history->visits = visits;
    history->count = count + 1;
    return &visits[count];
}

void tl_clear_history(tl_history *history) {
    if (history->visits != history->first)
        free(history->visits);
    history->visits = NULL;
    history->count = 0;
}
