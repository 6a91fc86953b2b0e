/* The text that a device compiles: a kernel file's bodies, and an entry function for one of them.
 * Writing the entry here keeps each compilation to one kernel, made for the strides at hand. */
#ifndef TILLER_CORE_ENTRY_H
#define TILLER_CORE_ENTRY_H

#include "core/backend.h"

typedef struct {
    tl_access access;
    uint32_t values_in_tiles; /* a bit for each VAL argument that is in the device's memory */
    bool whole_blocks;        /* every thread is inside the space, so none checks */
} tl_entry_form;

/* An entry's first argument. A buffer and its tl_shape follow for each tile, and the value itself
 * for each other VAL. */
typedef struct {
    int64_t base[3];   /* of this grid, in the grid's order */
    int64_t extent[3]; /* of the whole space */
} tl_where;

/* From malloc; null if there is no memory. */
char *tl_entry_text(const tl_variant *variant, tl_entry_form form, tl_dialect dialect,
                    bool has_double);

#endif
