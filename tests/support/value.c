/* Single elements of every numeric type. */
#include "support/matrix.h"
#include "support/random.h"
#include <string.h>

const tl_type float_types[4] = {TL_F32, TL_F64, TL_C64, TL_C128};
const tl_type numeric_types[12] = {TL_F32, TL_F64, TL_C64, TL_C128, TL_I8,  TL_I16,
                                   TL_I32, TL_I64, TL_U8,  TL_U16,  TL_U32, TL_U64};

bool type_is_complex(tl_type type) {
    return type == TL_C64 || type == TL_C128;
}

bool type_is_float(tl_type type) {
    return type == TL_F32 || type == TL_F64 || type_is_complex(type);
}

static bool type_is_signed(tl_type type) {
    return type == TL_I8 || type == TL_I16 || type == TL_I32 || type == TL_I64;
}

long double unit_roundoff(tl_type type) {
    if (!type_is_float(type))
        return 0;
    return type == TL_F32 || type == TL_C64 ? 0x1p-24L : 0x1p-53L;
}

test_value load_value(tl_type type, const void *element) {
    switch (type) {
    case TL_F32:
        return *(const float *)element;
    case TL_F64:
        return *(const double *)element;
    case TL_C64:
        return *(const float complex *)element;
    case TL_C128:
        return *(const double complex *)element;
    default:
        break;
    }
    uint64_t bits = 0;
    memcpy(&bits, element, tl_type_size(type));
    const int unused = 64 - 8 * (int)tl_type_size(type);
    return type_is_signed(type) ? (long double)((int64_t)(bits << unused) >> unused)
                                : (long double)bits;
}

void store_value(tl_type type, void *element, test_value value) {
    const long double real = creall(value);
    if (type == TL_F32) {
        *(float *)element = (float)real;
    } else if (type == TL_F64) {
        *(double *)element = (double)real;
    } else if (type == TL_C64) {
        *(float complex *)element = (float complex)value;
    } else if (type == TL_C128) {
        *(double complex *)element = (double complex)value;
    } else {
        const uint64_t bits = real < 0 ? (uint64_t)(int64_t)real : (uint64_t)real;
        memcpy(element, &bits, tl_type_size(type));
    }
}

test_value random_value(tl_type type) {
    double complex element;
    if (type_is_float(type)) {
        const double real = random_real();
        store_value(type, &element, real + random_real() * I);
    } else {
        const uint64_t bits = random_bits();
        memcpy(&element, &bits, sizeof bits);
    }
    return load_value(type, &element);
}

tl_scalar scalar_of(tl_type type, test_value value) {
    if (type_is_float(type))
        return tl_complex((double)creall(value), (double)cimagl(value));
    return creall(value) < 0 ? tl_scalar_of_signed((int64_t)creall(value))
                             : tl_scalar_of_unsigned((uint64_t)creall(value));
}
