/* An error kept by a controller until it is reported, and by the tiles that it spoiled. All of this
 * needs the lock. */
#ifndef TILLER_CORE_FAULT_H
#define TILLER_CORE_FAULT_H

#include "core/error.h"

typedef struct tl_fault {
    int references;
    tl_status status;
    uint64_t serial;       /* of the failed call; later calls on its controller are dropped */
    uint64_t reported;     /* the last serial before it was reported; UINT64_MAX until then */
    struct tl_fault *next; /* a later fault of the same controller */
    const char *message;
} tl_fault;

/* Keeps status and the current message, with one reference. It cannot fail. */
tl_fault *tl_new_fault(tl_status status, uint64_t serial);
/* Makes *holder refer to fault, or to nothing. */
void tl_hold_fault(tl_fault **holder, tl_fault *fault);
/* Makes the fault this thread's current failure. */
tl_status tl_raise(const tl_fault *fault);

/* Adds a new fault to a list that is in order of serial, and returns it. */
tl_fault *tl_add_fault(tl_fault **list, tl_status status, uint64_t serial);
/* Raises the first fault of the list, if any, marks all as reported and empties it. */
tl_status tl_report_faults(tl_fault **list);

#endif
