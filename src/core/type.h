/* Facts about element types. */
#ifndef TILLER_CORE_TYPE_H
#define TILLER_CORE_TYPE_H

#include <tiller/scalar.h>

static inline bool tl_is_float(tl_type type) { /* real or complex */
    return type >= TL_F32 && type <= TL_C128;
}

static inline bool tl_is_complex(tl_type type) {
    return type == TL_C64 || type == TL_C128;
}

static inline bool tl_is_integer(tl_type type) {
    return type >= TL_I8 && type <= TL_U64;
}

static inline bool tl_is_modular(tl_type type) {
    return tl_type_storage(type) != type;
}

static inline bool tl_is_struct(tl_type type) {
    return (type & 0xff) == TL_STRUCT_OF_SIZE(0) && type >> 8 > 0 && type >> 32 == 0;
}

static inline tl_type tl_real_type(tl_type type) {
    return tl_is_complex(type) ? type - (TL_C64 - TL_F32) : type;
}

static inline size_t tl_element_size(tl_type type) {
    static const unsigned char sizes[] = {0, 4, 8, 8, 16, 1, 2, 4, 8, 1, 2, 4, 8};
    if (type <= TL_U64)
        return sizes[type];
    if (tl_is_modular(type)) /* if p is in range */
        return type >> 63 ? (type << 1 >> 2 ? 8 : 0) : type >> 9 && !(type >> 40) ? 4 : 0;
    return tl_is_struct(type) ? type >> 8 : 0;
}

static inline int64_t tl_elements(const tl_tile *tile) {
    return tile->batch * tile->rows * tile->cols;
}

/* Why a value whose size is 0 is not a type. */
tl_status tl_reject_type(tl_type type);

/* An element of a modular type, as it is stored. */
static inline uint64_t tl_load_residue(tl_type type, const void *element) {
    uint64_t wide;
    uint32_t narrow;
    if (type >> 63) {
        __builtin_memcpy(&wide, element, sizeof wide);
        return wide;
    }
    __builtin_memcpy(&narrow, element, sizeof narrow);
    return narrow;
}

/* Stores a number as one element, or says why the type cannot take it. */
tl_status tl_store_number(tl_type type, const tl_scalar *number, void *element);
/* One numeric element as real and imaginary parts. */
void tl_load_number(tl_type type, const void *element, double parts[2]);

#endif
