/* Arithmetic modulo p, 2 <= p < 2^63, for host code and for kernels on every device.
 *
 *     const tl_modulus m = tl_modulus_of(p);      pass it to a kernel as VAL(tl_modulus, m)
 *     r = tl_mod_add(tl_mod_mul(a, b, m), c, m);
 *
 * Results are reduced: below p. Arguments may be any 64-bit value unless it says otherwise. */
#ifndef TILLER_MODULAR_H
#define TILLER_MODULAR_H

#include <tiller/prelude.h>

#if TL_HOST
#define TL_MOD_FUNCTION static inline __attribute__((always_inline, unused))
#elif defined(TL_FOR_CUDA)
#define TL_MOD_FUNCTION static __device__ __forceinline__
#else
#define TL_MOD_FUNCTION static inline __attribute__((always_inline))
#endif

typedef struct {
    uint64_t p;
    uint64_t reciprocal;      /* floor((2^64 - 1) / p) */
    uint64_t wide_reciprocal; /* floor((2^128 - 1) / (p << shift)) - 2^64 */
    uint64_t shift;           /* that gives p its top bit */
} tl_modulus;

/* The upper 64 bits of a * b. */
TL_MOD_FUNCTION uint64_t tl_mul_high(uint64_t a, uint64_t b) {
#if TL_HOST
    return (uint64_t)(__extension__(unsigned __int128) a * b >> 64);
#elif defined(TL_FOR_CUDA)
    return __umul64hi(a, b);
#else
    return mul_hi(a, b);
#endif
}

/* This divides, so do it once, on the host. In a kernel it takes some hundred steps. */
TL_MOD_FUNCTION tl_modulus tl_modulus_of(uint64_t p) {
    tl_modulus m = {p, ~(uint64_t)0 / p, 0, 0};
#if TL_HOST
    m.shift = (uint64_t)__builtin_clzll(p);
    const uint64_t top = p << m.shift;
    m.wide_reciprocal =
        (uint64_t)((__extension__(unsigned __int128) ~top << 64 | ~(uint64_t)0) / top);
#else
    while (!(p << m.shift >> 63))
        m.shift++;
    const uint64_t top = p << m.shift;
    uint64_t rest = ~top;
    for (int bit = 0; bit < 64; bit++) {
        const bool fits = rest >> 63 || 2 * rest + 1 >= top;
        rest = 2 * rest + 1 - (fits ? top : 0);
        m.wide_reciprocal = 2 * m.wide_reciprocal + fits;
    }
#endif
    return m;
}

/* x must be below 2p. */
TL_MOD_FUNCTION uint64_t tl_mod_trim(uint64_t x, uint64_t p) {
    return x - p < x ? x - p : x;
}

TL_MOD_FUNCTION uint64_t tl_mod_reduce(uint64_t x, tl_modulus m) {
    return tl_mod_trim(x - tl_mul_high(x, m.reciprocal) * m.p, m.p);
}

/* The arguments of these three must be reduced. */
TL_MOD_FUNCTION uint64_t tl_mod_add(uint64_t a, uint64_t b, tl_modulus m) {
    return tl_mod_trim(a + b, m.p);
}
TL_MOD_FUNCTION uint64_t tl_mod_sub(uint64_t a, uint64_t b, tl_modulus m) {
    return tl_mod_trim(a + (m.p - b), m.p);
}
TL_MOD_FUNCTION uint64_t tl_mod_neg(uint64_t a, tl_modulus m) {
    return a ? m.p - a : 0;
}

TL_MOD_FUNCTION uint64_t tl_mod_reduce_signed(int64_t x, tl_modulus m) {
    const uint64_t size = tl_mod_reduce(x < 0 ? 0 - (uint64_t)x : (uint64_t)x, m);
    return x < 0 ? tl_mod_neg(size, m) : size;
}

typedef struct {
    uint64_t quotient, remainder;
} tl_division;

/* (high * 2^64 + low) / p, where high must be reduced. The method is Moller and Granlund's. */
TL_MOD_FUNCTION tl_division tl_mod_divide(uint64_t high, uint64_t low, tl_modulus m) {
    const uint64_t top = m.p << m.shift;
    const uint64_t upper = high << m.shift | low >> (64 - m.shift), lower = low << m.shift;
    const uint64_t fraction = upper * m.wide_reciprocal + lower;
    tl_division out;
    out.quotient = tl_mul_high(upper, m.wide_reciprocal) + upper + (fraction < lower) + 1;
    out.remainder = lower - out.quotient * top;
    const uint64_t over = 0 - (uint64_t)(out.remainder > fraction);
    out.quotient += over;
    out.remainder += over & top;
    out.quotient += out.remainder >= top;
    out.remainder = tl_mod_trim(out.remainder, top) >> m.shift;
    return out;
}

/* high * 2^64 + low, where high must be reduced. */
TL_MOD_FUNCTION uint64_t tl_mod_reduce_wide(uint64_t high, uint64_t low, tl_modulus m) {
    return tl_mod_divide(high, low, m).remainder;
}

/* One of a and b must be reduced. */
TL_MOD_FUNCTION uint64_t tl_mod_mul(uint64_t a, uint64_t b, tl_modulus m) {
    return tl_mod_reduce_wide(tl_mul_high(a, b), a * b, m);
}

/* ---- Many products with one factor, by Shoup's method ---- */

typedef struct {
    uint64_t value, quotient; /* floor(value * 2^64 / p) */
} tl_mod_factor;

TL_MOD_FUNCTION tl_mod_factor tl_mod_factor_of(uint64_t value, tl_modulus m) {
    tl_mod_factor factor;
    factor.value = tl_mod_reduce(value, m);
    factor.quotient = tl_mod_divide(factor.value, 0, m).quotient;
    return factor;
}

TL_MOD_FUNCTION uint64_t tl_mod_times(uint64_t x, tl_mod_factor factor, tl_modulus m) {
    return tl_mod_trim(x * factor.value - tl_mul_high(x, factor.quotient) * m.p, m.p);
}

/* The same for p < 2^32, in steps that a CPU can vectorise. */
TL_MOD_FUNCTION uint32_t tl_mod_times32(uint32_t x, tl_mod_factor factor, tl_modulus m) {
    const uint32_t guess = (uint32_t)((uint64_t)x * (uint32_t)(factor.quotient >> 32) >> 32);
    return (uint32_t)tl_mod_trim(
        (uint64_t)x * (uint32_t)factor.value - (uint64_t)guess * (uint32_t)m.p, m.p);
}

/* ---- Sums of products, reduced once. Start from {0, 0, 0}. ---- */

typedef struct {
    uint64_t low, high, carries;
} tl_mod_sum;

TL_MOD_FUNCTION tl_mod_sum tl_mod_accumulate(tl_mod_sum sum, uint64_t a, uint64_t b) {
#if TL_HOST && defined(__x86_64__) /* compilers miss the chain of carries */
    __extension__ const unsigned __int128 term = (unsigned __int128)a * b;
    __asm__("addq %3, %0; adcq %4, %1; adcq $0, %2"
            : "+&r"(sum.low), "+r"(sum.high), "+r"(sum.carries)
            : "r"((uint64_t)term), "r"((uint64_t)(term >> 64))
            : "cc");
#else
    sum.low += a * b;
    const uint64_t high = tl_mul_high(a, b) + (sum.low < a * b);
    sum.high += high;
    sum.carries += sum.high < high;
#endif
    return sum;
}

TL_MOD_FUNCTION uint64_t tl_mod_total(tl_mod_sum sum, tl_modulus m) {
    if (sum.carries || sum.high >= m.p)
        sum.high = tl_mod_reduce_wide(tl_mod_reduce(sum.carries, m), sum.high, m);
    return tl_mod_reduce_wide(sum.high, sum.low, m);
}

/* 0 if a and p have a common factor. */
TL_MOD_FUNCTION uint64_t tl_mod_inverse(uint64_t a, tl_modulus m) {
    uint64_t larger = m.p, smaller = tl_mod_reduce(a, m);
    int64_t of_larger = 0, of_smaller = 1;
    while (smaller > 1) {
        const uint64_t times = larger / smaller, rest = larger - times * smaller;
        const int64_t of_rest = of_larger - (int64_t)times * of_smaller;
        larger = smaller;
        of_larger = of_smaller;
        smaller = rest;
        of_smaller = of_rest;
    }
    return smaller ? (uint64_t)of_smaller + (of_smaller < 0 ? m.p : 0) : 0;
}

TL_MOD_FUNCTION uint64_t tl_mod_pow(uint64_t a, uint64_t exponent, tl_modulus m) {
    uint64_t power = 1;
    for (a = tl_mod_reduce(a, m); exponent; exponent >>= 1, a = tl_mod_mul(a, a, m))
        if (exponent & 1)
            power = tl_mod_mul(power, a, m);
    return power;
}

#endif
