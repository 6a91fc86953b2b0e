#include "core/spare.h"
#include <stdlib.h>
#include <string.h>

enum { MOST_SPARES = 16, LEAST_BYTES = 2048 };
#ifdef __SANITIZE_ADDRESS__
static const size_t most_bytes = 0; /* so that every block has its true bounds */
#else
static const size_t most_bytes = 64 << 20;
#endif

static struct {
    void *memory;
    size_t bytes;
} spares[MOST_SPARES]; /* oldest first */
static int count;
static size_t held;

static void *take(int index) {
    void *memory = spares[index].memory;
    held -= spares[index].bytes;
    memmove(&spares[index], &spares[index + 1], (--count - index) * sizeof spares[0]);
    return memory;
}

void *tl_take_spare(size_t *bytes) {
    for (int index = count - 1; index >= 0; index--)
        if (spares[index].bytes >= *bytes && spares[index].bytes / 4 <= *bytes) {
            *bytes = spares[index].bytes;
            return take(index);
        }
    return NULL;
}

void tl_keep_spare(void *memory, size_t bytes) {
    if (bytes < LEAST_BYTES || bytes > most_bytes) {
        free(memory);
        return;
    }
    while (count == MOST_SPARES || held + bytes > most_bytes)
        free(take(0));
    spares[count].memory = memory;
    spares[count++].bytes = bytes;
    held += bytes;
}

void tl_free_spares(void) {
    while (count)
        free(take(count - 1));
}
