/* Scalars as operands. */
#include "core/call.h"
#include <inttypes.h>
#include <string.h>
#include <tiller/modular.h>

static tl_status check_tile(tl_type type, const tl_tile *tile) {
    if (!tile->slot)
        return tl_failure_of(tile);
    if (tile->type != type && tl_type_storage(tile->type) != type)
        return tl_fail(TL_BAD_TYPE, "the tile is %s, but must be %s", tl_type_name(tile->type),
                       tl_type_name(type));
    if (tl_elements(tile) != 1)
        return tl_fail(TL_BAD_SHAPE,
                       "a scalar in a tile must be 1 x 1, but it has %" PRId64 " elements",
                       tl_elements(tile));
    return TL_OK;
}

static tl_status store_bytes(tl_type type, const tl_scalar *scalar, void *value) {
    const size_t size = scalar->as.bytes.size;
    if (size != tl_element_size(type) || !scalar->as.bytes.data)
        return tl_fail(TL_BAD_TYPE, "the value has %zu bytes, but its type has %zu", size,
                       tl_element_size(type));
    if (size > TL_MOST_VALUE_BYTES)
        return tl_fail(TL_TOO_LARGE, "a value has at most %d bytes; pass these %zu in a 1 x 1 tile",
                       TL_MOST_VALUE_BYTES, size);
    memcpy(value, scalar->as.bytes.data, size);
    if (!tl_is_modular(type))
        return TL_OK;
    const tl_scalar number = tl_scalar_of_unsigned(tl_load_residue(type, value));
    return tl_store_number(type, &number, value);
}

tl_status tl_set_scalar(tl_operand *operand, const char *call, const char *name, tl_type type,
                        const tl_scalar *scalar) {
    operand->name = name;
    operand->role = TL_VAL;
    operand->partial = false;
    operand->immediate = scalar->kind != TL_SCALAR_TILE;
    tl_status status;
    if (operand->immediate) {
        operand->tile.type = type;
        status = scalar->kind == TL_SCALAR_BYTES ? store_bytes(type, scalar, operand->value)
                                                 : tl_store_number(type, scalar, operand->value);
    } else {
        operand->tile = scalar->as.tile;
        status = check_tile(type, &operand->tile);
    }
    return status == TL_OK ? TL_OK : tl_explain(status, "%s: %s", call, name);
}

void tl_set_modulus(tl_operand *operand, tl_type type) {
    const tl_modulus modulus = tl_modulus_of(tl_type_modulus(type));
    const tl_scalar scalar = TL_BY_VALUE(modulus);
    tl_set_scalar(operand, "", "modulus", TL_STRUCT(tl_modulus), &scalar);
}

tl_scalar tl_scalar_of_operand(const tl_operand *operand) {
    return operand->immediate ? tl_bytes(operand->value, tl_element_size(operand->tile.type))
                              : tl_scalar_of_tile(operand->tile);
}

bool tl_operand_is(const tl_operand *operand, double number) {
    if (!operand->immediate)
        return false;
    const tl_type type = operand->tile.type;
    if (!tl_is_float(type))
        return tl_is_modular(type) && (double)tl_load_residue(type, operand->value) == number;
    double parts[2];
    tl_load_number(type, operand->value, parts);
    return parts[0] == number && parts[1] == 0;
}
