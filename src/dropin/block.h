/* The elements of an operand in host memory, and private copies of them. */
#ifndef TILLER_DROPIN_BLOCK_H
#define TILLER_DROPIN_BLOCK_H

#include "dropin/call.h"

/* Column-major, from its lowest address. */
typedef struct {
    tl_type type;
    char *data;
    int64_t rows, cols, ld;
    char uplo; /* U or L if only that triangle belongs to the operand */
} dropin_block;

dropin_block dropin_block_of(const dropin_call *call, int index);

/* The rows of a column that belong to the operand start at the first and end before the second. */
static inline int64_t dropin_first_row(const dropin_block *block, int64_t col) {
    return block->uplo == 'L' ? col : 0;
}

static inline int64_t dropin_end_row(const dropin_block *block, int64_t col) {
    return block->uplo == 'U' ? col + 1 : block->rows;
}

/* Copy the operand's elements to, and from, an array of its shape without gaps. */
void dropin_pack(const dropin_block *block, void *packed);
void dropin_unpack(const dropin_block *block, const void *packed);

/* Memory that is kept from call to call, since fresh pages cost more than filling them. */
typedef struct {
    void *data;
    size_t bytes;
} dropin_buffer;

/* Makes room for the block's elements. The contents are lost. */
tl_status dropin_reserve(dropin_buffer *buffer, const dropin_block *block);
void dropin_free_buffer(dropin_buffer *buffer);

#endif
