#include "blas/check.h"
#include <inttypes.h>
#include <stdio.h>

const char *tl_shape_text(const tl_tile *tile, char *text) {
    const int used = tile->batch == 1 ? 0 : snprintf(text, 80, "%" PRId64 " x ", tile->batch);
    snprintf(text + used, 80 - used, "%" PRId64 " x %" PRId64, tile->rows, tile->cols);
    return text;
}

tl_status tl_check_same_type(const char *call, const tl_operand *a, const tl_operand *b) {
    if (a->tile.type == b->tile.type)
        return TL_OK;
    return tl_fail(TL_BAD_TYPE, "%s: the types differ: %s is %s, but %s is %s%s", call, a->name,
                   tl_type_name(a->tile.type), b->name, tl_type_name(b->tile.type),
                   tl_is_struct(a->tile.type) && tl_is_struct(b->tile.type) ? " of another size"
                                                                            : "");
}

tl_status tl_check_float(const char *call, const tl_operand *operand) {
    if (tl_is_float(operand->tile.type))
        return TL_OK;
    return tl_fail(TL_BAD_TYPE, "%s: %s has the type %s, but must be f32, f64, c64 or c128", call,
                   operand->name, tl_type_name(operand->tile.type));
}

tl_status tl_check_float_or_modular(const char *call, const tl_operand *operand) {
    if (tl_is_float(operand->tile.type) || tl_is_modular(operand->tile.type))
        return TL_OK;
    return tl_fail(TL_BAD_TYPE,
                   "%s: %s has the type %s, but must be f32, f64, c64 or c128, or from tl_mod",
                   call, operand->name, tl_type_name(operand->tile.type));
}

tl_status tl_check_type(const char *call, const tl_operand *operand, tl_type type) {
    if (operand->tile.type == type)
        return TL_OK;
    return tl_fail(TL_BAD_TYPE, "%s: %s has the type %s, but must be %s", call, operand->name,
                   tl_type_name(operand->tile.type), tl_type_name(type));
}

tl_status tl_match_shape(const char *call, tl_operand *a, const tl_operand *b) {
    tl_tile *tile = &a->tile;
    const tl_tile *wanted = &b->tile;
    if (tile->batch == wanted->batch && tile->rows == wanted->rows && tile->cols == wanted->cols)
        return TL_OK;
    if (!tl_is_vector(tile) || !tl_is_vector(wanted) || tl_elements(tile) != tl_elements(wanted))
        return tl_fail(TL_BAD_SHAPE, "%s: %s is %s, but %s is %s", call, a->name,
                       TL_SHAPE_TEXT(tile), b->name, TL_SHAPE_TEXT(wanted));
    *tile = tl_transposed(*tile);
    return TL_OK;
}

tl_status tl_make_row(const char *call, tl_operand *vector) {
    if (!tl_is_vector(&vector->tile))
        return tl_fail(TL_BAD_SHAPE, "%s: %s is %s, but must have one row or one column", call,
                       vector->name, TL_SHAPE_TEXT(&vector->tile));
    if (vector->tile.rows != 1)
        vector->tile = tl_transposed(vector->tile);
    return TL_OK;
}

tl_status tl_check_length(const char *call, const tl_operand *row, int64_t length,
                          const tl_operand *other) {
    if (row->tile.cols == length)
        return TL_OK;
    return tl_fail(
        TL_BAD_SHAPE, "%s: %s has %" PRId64 " elements, but must have %" PRId64 ", since %s is %s",
        call, row->name, row->tile.cols, length, other->name, TL_SHAPE_TEXT(&other->tile));
}
