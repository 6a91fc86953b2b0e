/* Checks that the operations share. A failed one goes to tl_refuse. */
#ifndef TILLER_BLAS_CHECK_H
#define TILLER_BLAS_CHECK_H

#include "core/call.h"

/* "3 x 4", or "2 x 3 x 4" for a batch. It lasts until the end of the enclosing block. */
#define TL_SHAPE_TEXT(tile) tl_shape_text(tile, (char[80]){0})
const char *tl_shape_text(const tl_tile *tile, char *text);

/* That a's type is b's. */
tl_status tl_check_same_type(const char *call, const tl_operand *a, const tl_operand *b);
/* That its type is one of the four of BLAS. */
tl_status tl_check_float(const char *call, const tl_operand *operand);
/* That it is one of those, or from tl_mod. */
tl_status tl_check_float_or_modular(const char *call, const tl_operand *operand);

tl_status tl_check_type(const char *call, const tl_operand *operand, tl_type type);
/* That a has b's shape. A vector of b's length is turned to it. */
tl_status tl_match_shape(const char *call, tl_operand *a, const tl_operand *b);
/* That it is a vector, which is then turned into a row. */
tl_status tl_make_row(const char *call, tl_operand *vector);
/* That a row has the length that the other operand calls for. */
tl_status tl_check_length(const char *call, const tl_operand *row, int64_t length,
                          const tl_operand *other);

/* Makes a scalar's operand fit for tl_refuse before its type is known. */
static inline void tl_leave_unset(tl_operand *operand) {
    operand->role = TL_VAL;
    operand->immediate = true;
    operand->partial = false;
    operand->tile.type = 0;
}

static inline bool tl_is_vector(const tl_tile *tile) {
    return tile->batch == 1 && (tile->rows == 1 || tile->cols == 1);
}

#endif
