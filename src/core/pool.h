/* Device memory: buffers that hold copies of storages, and idle ones kept for reuse. Needs the
 * lock. */
#ifndef TILLER_CORE_POOL_H
#define TILLER_CORE_POOL_H

#include "core/memory.h"
#include "core/storage.h"

struct tl_buffer {
    tl_memory *memory;
    void *handle;
    size_t bytes;
    bool opaque;
    bool foreign;       /* the user's, from tl_wrap_device */
    tl_history streams; /* the device's work on it, which goes on after its storage is gone */
    tl_buffer *older, *newer;

    tl_storage *storage;
    tl_buffer *next_copy;
    int64_t pitch[2];
    bool valid;
    int pins;         /* calls that are using it */
    tl_ctrl *lent_to; /* the user has its address, and may use it on this controller's stream */
    bool lent_to_write;
};

static inline tl_buffer *tl_copy_in(const tl_storage *storage, const tl_memory *memory) {
    tl_buffer *buffer = storage->copies;
    while (buffer && buffer->memory != memory)
        buffer = buffer->next_copy;
    return buffer;
}

/* Gives storage a copy that is not yet valid, from an idle buffer. False if none suits. */
bool tl_reuse_buffer(tl_storage *storage, tl_memory *memory);
/* The same from the driver, giving back idle buffers before it fails. May unlock. */
tl_status tl_allocate_buffer(tl_storage *storage, tl_memory *memory);
/* The same in the user's memory. */
tl_status tl_wrap_buffer(tl_storage *storage, tl_memory *memory, void *handle,
                         const int64_t pitch[2]);

/* Takes a copy from its storage, and makes the buffer idle. */
void tl_drop_copy(tl_buffer *buffer);
/* Makes it the last to be evicted. */
void tl_touch_buffer(tl_buffer *buffer);
/* Gives idle buffers back to the driver until at most this much is left. May unlock. */
void tl_trim_pool(tl_memory *memory, size_t bytes);

#endif
