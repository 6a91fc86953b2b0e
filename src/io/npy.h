/* NumPy's names for element types. */
#ifndef TILLER_IO_NPY_H
#define TILLER_IO_NPY_H

#include "core/type.h"

#define TL_NATIVE_ORDER (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>')

static inline char tl_npy_letter(tl_type type) {
    if (tl_is_float(type))
        return tl_is_complex(type) ? 'c' : 'f';
    return type >= TL_U8 ? 'u' : 'i';
}

#endif
