/* Scalars. Wherever a call takes a tl_scalar, write a number of any C type, or a 1 x 1 tile.
 *
 * A tile is read when the call runs, so one queued call can feed the next. A number that the
 * element type cannot take, such as 0.5 for an integer tile, is refused. */
#ifndef TILLER_SCALAR_H
#define TILLER_SCALAR_H

#include <tiller/tile.h>

typedef enum {
    TL_SCALAR_FLOAT,
    TL_SCALAR_SIGNED,
    TL_SCALAR_UNSIGNED,
    TL_SCALAR_TILE,
    TL_SCALAR_BYTES
} tl_scalar_kind;

typedef struct {
    tl_scalar_kind kind;
    union {
        double parts[2]; /* real, imaginary */
        int64_t integer;
        uint64_t natural;
        tl_tile tile;
        struct {
            const void *data;
            size_t size;
        } bytes;
    } as;
} tl_scalar;

static inline tl_scalar tl_complex(double re, double im) {
    tl_scalar scalar;
    scalar.kind = TL_SCALAR_FLOAT;
    scalar.as.parts[0] = re;
    scalar.as.parts[1] = im;
    return scalar;
}

/* One element given by its bytes, which the call copies before it returns. */
static inline tl_scalar tl_bytes(const void *data, size_t size) {
    tl_scalar scalar;
    scalar.kind = TL_SCALAR_BYTES;
    scalar.as.bytes.data = data;
    scalar.as.bytes.size = size;
    return scalar;
}
/* A struct variable, by value. */
#define TL_BY_VALUE(variable) tl_bytes(&(variable), sizeof(variable))

/* ---- The conversions behind TL_SCALAR ---- */

static inline tl_scalar tl_scalar_of_real(double value) {
    return tl_complex(value, 0);
}

static inline tl_scalar tl_scalar_of_signed(int64_t value) {
    tl_scalar scalar;
    scalar.kind = TL_SCALAR_SIGNED;
    scalar.as.integer = value;
    return scalar;
}

static inline tl_scalar tl_scalar_of_unsigned(uint64_t value) {
    tl_scalar scalar;
    scalar.kind = TL_SCALAR_UNSIGNED;
    scalar.as.natural = value;
    return scalar;
}

static inline tl_scalar tl_scalar_of_tile(tl_tile value) {
    tl_scalar scalar;
    scalar.kind = TL_SCALAR_TILE;
    scalar.as.tile = value;
    return scalar;
}

static inline tl_scalar tl_scalar_itself(tl_scalar value) {
    return value;
}

#ifdef __cplusplus
#include <complex>
#include <type_traits>

template <class Number> inline tl_scalar tl_to_scalar(Number value) {
    return std::is_floating_point<Number>::value ? tl_scalar_of_real(static_cast<double>(value))
           : std::is_unsigned<Number>::value ? tl_scalar_of_unsigned(static_cast<uint64_t>(value))
                                             : tl_scalar_of_signed(static_cast<int64_t>(value));
}
template <class Real> inline tl_scalar tl_to_scalar(std::complex<Real> value) {
    return tl_complex(value.real(), value.imag());
}
inline tl_scalar tl_to_scalar(tl_tile value) {
    return tl_scalar_of_tile(value);
}
inline tl_scalar tl_to_scalar(tl_scalar value) {
    return value;
}
#define TL_SCALAR(value) tl_to_scalar(value)
#else
static inline tl_scalar tl_scalar_of_complex(double _Complex value) {
    return tl_complex(__real__ value, __imag__ value);
}
/* clang-format off */
#define TL_SCALAR(value) _Generic((value),                                                   \
    tl_scalar: tl_scalar_itself, tl_tile: tl_scalar_of_tile,                                 \
    float: tl_scalar_of_real, double: tl_scalar_of_real, long double: tl_scalar_of_real,     \
    float _Complex: tl_scalar_of_complex, double _Complex: tl_scalar_of_complex,             \
    long double _Complex: tl_scalar_of_complex,                                              \
    unsigned long: tl_scalar_of_unsigned, unsigned long long: tl_scalar_of_unsigned,         \
    default: tl_scalar_of_signed)(value)
/* clang-format on */
#endif

#endif
