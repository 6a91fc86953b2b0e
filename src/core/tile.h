/* What the makers of tiles and the host's access to them share. */
#ifndef TILLER_CORE_TILE_H
#define TILLER_CORE_TILE_H

#include "core/controller.h"
#include "core/storage.h"

/* tl_wrap_as or, with a controller, tl_wrap_device. call is for messages. */
tl_tile tl_wrap_on(const char *call, tl_ctrl *dev, tl_type type, tl_layout layout, void *data);

/* Copies a view in host memory into a row-major array without gaps or, if storing, from one. */
void tl_copy_elements(const tl_array *array, void *elements, bool storing);

/* Waits for the calls that write the storage or, if all, that use it. Needs the lock and a
 * reference; may unlock. */
void tl_await_calls(tl_storage *storage, bool all);
/* Whether there are no such calls. Needs the lock. */
bool tl_is_at_rest(const tl_storage *storage, bool all);

#endif
