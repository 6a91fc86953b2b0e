/* Host memory that was scratch, kept for the next call: malloc would give it back to the system,
 * and faulting it in again can cost more than the call. Needs the lock. */
#ifndef TILLER_CORE_SPARE_H
#define TILLER_CORE_SPARE_H

#include <stddef.h>

/* A kept block of at least *bytes, which becomes its size; null if none suits. */
void *tl_take_spare(size_t *bytes);
/* Keeps or frees a block from malloc. */
void tl_keep_spare(void *memory, size_t bytes);
void tl_free_spares(void);

#endif
