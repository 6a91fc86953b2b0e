/* Split storage. */
#include "core/job.h"
#include "core/lock.h"
#include "core/poison.h"
#include <string.h>

/* The new part is as written, and as spoiled, as anything that it overlaps. */
static void inherit(tl_storage *part) {
    TL_FOR_RELATIVES (relative, part) {
        part->written |= relative->written;
        part->host_valid |= relative->host_valid || tl_dirty_copy(relative);
        if (relative->refused && tl_check_refusal(relative) != TL_OK)
            tl_hold_fault(&part->refused, relative->refused);
        const bool spreads = relative->poison_lapses || relative->poisoned_itself;
        if (relative->poison && spreads && !tl_is_poisoned(part)) {
            tl_hold_fault(&part->poison, relative->poison);
            part->poison_lapses = relative->poison_lapses;
        }
    }
}

/* Needs the lock. */
static tl_status find_part(tl_tile *tile) {
    tl_storage *storage;
    TL_TRY(tl_find_storage(tile, false, &storage));
    if (tl_thread.frame)
        return tl_fail(TL_BAD_STATE, "a variant cannot split a tile");
    if (!tl_elements(tile))
        return TL_OK;
    const tl_box inside = tl_box_around(tile, storage->box.extent);
    const int64_t *extent = inside.extent;
    if (extent[0] * extent[1] * extent[2] != tl_elements(tile))
        return tl_fail(TL_BAD_SHAPE, "a part must be a block, not a diagonal or a strided view");
    tl_box box = inside;
    for (int axis = 0; axis < 3; axis++)
        box.origin[axis] += storage->box.origin[axis];

    tl_storage *part = storage->whole;
    while (part && memcmp(&part->box, &box, sizeof box) != 0)
        part = part->next_in_family;
    if (!part) {
        if (!(part = tl_new_storage(storage->type, &box, storage->whole)))
            return TL_NO_MEMORY;
        inherit(part);
    }
    *tile = tl_view_with_pitch(tile, storage->box.extent, inside.origin,
                               (int64_t[]){extent[1] * extent[2], extent[2]});
    tile->slot = part->slot;
    tile->generation = part->generation;
    return TL_OK;
}

tl_tile tl_part(tl_tile block) {
    if (!block.slot)
        return block;
    tl_lock();
    const tl_status status = find_part(&block);
    tl_unlock();
    return status == TL_OK ? block : tl_failed_tile(tl_explain(status, "tl_part"));
}

static int64_t cut(int64_t length, int index, int parts) {
    return (__int128)length * index / parts;
}

tl_status tl_split(tl_tile tile, int row_parts, int col_parts, tl_tile *parts) {
    if (row_parts < 1 || col_parts < 1 || !parts)
        return tl_fail(TL_BAD_ARGUMENT,
                       "tl_split: it needs at least 1 x 1 parts, not %d x %d, and "
                       "an array for them",
                       row_parts, col_parts);
    tl_tile failed = tile;
    for (int i = 0; i < row_parts; i++)
        for (int j = 0; j < col_parts; j++) {
            const int64_t row = cut(tile.rows, i, row_parts), col = cut(tile.cols, j, col_parts);
            *parts = tl_part(tl_block(tile, row, col, cut(tile.rows, i + 1, row_parts) - row,
                                      cut(tile.cols, j + 1, col_parts) - col));
            if (!parts->slot)
                failed = *parts;
            parts++;
        }
    return failed.slot ? TL_OK : tl_failure_of(&failed);
}
