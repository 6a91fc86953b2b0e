/* The memory that live wraps cover, so that a second wrap of an element is refused. Needs the lock.
 */
#ifndef TILLER_CORE_CLAIM_H
#define TILLER_CORE_CLAIM_H

#include <stdbool.h>
#include <stdint.h>

/* planes x lines runs of width bytes. Lines and planes rise without overlapping. */
typedef struct tl_claim {
    const void *space; /* null for the host; otherwise a device, or its opaque buffer */
    uintptr_t start;
    uint64_t planes, lines, width, plane_pitch, line_pitch;
    bool read_only;

    /* A node of a treap that is ordered by space and start. */
    struct tl_claim *child[2];
    unsigned __int128 highest_end;
} tl_claim;

/* Adds the claim, unless it shares a byte with another and either of them is writable. */
bool tl_add_claim(tl_claim *claim);
void tl_remove_claim(tl_claim *claim);

#endif
