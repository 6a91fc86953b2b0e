/* The one operation that the core itself needs. */
#ifndef TILLER_CORE_COPY_H
#define TILLER_CORE_COPY_H

#include "core/call.h"

/* Its operands are from and to, of one shape and one numeric type. */
TL_DECLARE(tl_op_copy);

/* to = from, for tiles of one shape and any one type. */
tl_status tl_submit_copy(tl_ctrl *dev, const tl_tile *from, const tl_tile *to);

/* A new tile of the same type and shape, column-major if that is what the tile is nearer to. */
tl_tile tl_new_like(tl_tile tile);

/* The time on one core to pass once over this many tiles like this one. */
static inline double tl_pass_nanoseconds(const tl_tile *tile, int tiles) {
    return 0.02 * tiles * (double)tl_elements(tile) * (double)tl_element_size(tile->type);
}

#endif
