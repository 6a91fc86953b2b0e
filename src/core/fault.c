#include "core/fault.h"
#include "core/lock.h"
#include <stdlib.h>
#include <string.h>

/* Shared by all that fail while the heap is exhausted, and so never changed. */
static tl_fault no_memory = {.status = TL_NO_MEMORY,
                             .reported = UINT64_MAX,
                             .message = "a call failed, and the host is out of memory"};

tl_fault *tl_new_fault(tl_status status, uint64_t serial) {
    const size_t length = strlen(tl_error()) + 1;
    tl_fault *fault = malloc(sizeof *fault + length);
    if (!fault)
        return &no_memory;
    *fault = (tl_fault){1, status, serial, UINT64_MAX, NULL, memcpy(fault + 1, tl_error(), length)};
    return fault;
}

void tl_hold_fault(tl_fault **holder, tl_fault *fault) {
    if (fault)
        fault->references++;
    if (*holder && *holder != &no_memory && --(*holder)->references == 0)
        free(*holder);
    *holder = fault;
}

tl_status tl_raise(const tl_fault *fault) {
    return tl_fail(fault->status, "%s", fault->message);
}

tl_fault *tl_add_fault(tl_fault **list, tl_status status, uint64_t serial) {
    tl_fault *fault = tl_new_fault(status, serial);
    if (fault == &no_memory && *list)
        return *list;
    while (*list && *list != &no_memory && (*list)->serial <= serial)
        list = &(*list)->next;
    if (fault != &no_memory)
        fault->next = *list;
    return *list = fault;
}

tl_status tl_report_faults(tl_fault **list) {
    const tl_status status = *list ? tl_raise(*list) : TL_OK;
    while (*list) {
        tl_fault *fault = *list;
        *list = fault->next;
        if (fault != &no_memory)
            fault->reported = tl_last_serial;
        tl_hold_fault(&fault, NULL);
    }
    return status;
}
