/* Packs: 32 bytes of adjacent elements, which a CPU handles at once. Compilers vectorise the short
 * loops of level 2 poorly by themselves, and complex ones only by taking the elements apart. */
#ifndef TILLER_BLAS_LEVEL2_PACKS_H
#define TILLER_BLAS_LEVEL2_PACKS_H

#include "blas/runs.h"

enum { PACKED = 32 / sizeof(T) };

#if TL_T_BITS == 32
#define EACH_PAIR(first, second) first, second, first, second, first, second, first, second
#define BY_WIDTH(eight, four)    (eight)
#else
#define EACH_PAIR(first, second) first, second, first, second
#define BY_WIDTH(eight, four)    (four)
#endif

#if TL_HOST
#pragma GCC diagnostic ignored "-Wpsabi" /* functions that take packs are always inlined */
#define HAS_PACKS 1
typedef tl_real pack __attribute__((vector_size(32)));
typedef pack loose_pack __attribute__((aligned(sizeof(tl_real)), may_alias));
#define PACK_OF(...)          ((pack){__VA_ARGS__})
#define LOAD(address)         ((pack)(*(const loose_pack *)(address)))
#define STORE(address, value) (*(loose_pack *)(address) = (value))
#define PREFETCH(address)     __builtin_prefetch(address)
#define PART(a, k)            (a)[k]
#define SWAPPED(a)                                                                                 \
    BY_WIDTH(__builtin_shufflevector(a, a, 1, 0, 3, 2, 5, 4, 7, 6),                                \
             __builtin_shufflevector(a, a, 1, 0, 3, 2))
#elif defined(TL_FOR_OPENCL)
#define HAS_PACKS 1
#if TL_T_BITS == 32
#define OF_WIDTH(name) name##8
typedef float8 pack;
#else
#define OF_WIDTH(name) name##4
typedef double4 pack;
#endif
#define PACK_OF(...)          ((pack)(__VA_ARGS__))
#define LOAD(address)         OF_WIDTH(vload)(0, (TL_GLOBAL const tl_real *)(address))
#define STORE(address, value) OF_WIDTH(vstore)(value, 0, (TL_GLOBAL tl_real *)(address))
#define PREFETCH(address)     tl_prefetch(address)
#define PART(a, k)            (a).s##k
#define SWAPPED(a)            BY_WIDTH((a).s10325476, (a).s1032)
#else
#define HAS_PACKS 0
#endif

#if HAS_PACKS
/* A factor, or a sum of products, as it applies to packs and to packs with their parts swapped. */
typedef struct {
    pack straight, crossed;
} pack_pair;

/* For multiplying by factor the elements of packs, whose imaginary parts count with this sign. */
TL_FUNCTION pack_pair factor_of(T factor, tl_real sign) {
    const tl_real re = tl_re(factor), im = tl_im(factor);
    const pack_pair both = {PACK_OF(EACH_PAIR(re, TL_T_COMPLEX ? sign * re : re)),
                            PACK_OF(EACH_PAIR(-sign * im, im))};
    return both;
}

TL_FUNCTION void add_multiple(pack *sum, const pack *a, const pack_pair *factor) {
    *sum += *a * factor->straight;
    if (TL_T_COMPLEX)
        *sum += SWAPPED(*a) * factor->crossed;
}

TL_FUNCTION void add_products(pack_pair *sum, const pack *a, const pack *x) {
    sum->straight += *a * *x;
    if (TL_T_COMPLEX)
        sum->crossed += *a * SWAPPED(*x);
}

#define EVEN_SUM(a)                                                                                \
    BY_WIDTH((PART(a, 0) + PART(a, 4)) + (PART(a, 2) + PART(a, 6)), PART(a, 0) + PART(a, 2))
#define ODD_SUM(a)                                                                                 \
    BY_WIDTH((PART(a, 1) + PART(a, 5)) + (PART(a, 3) + PART(a, 7)), PART(a, 1) + PART(a, 3))

/* What add_products has summed, where the imaginary parts of a count with this sign. */
TL_FUNCTION T total_of(const pack_pair *sum, tl_real sign) {
    const tl_real even = EVEN_SUM(sum->straight), odd = ODD_SUM(sum->straight);
    return tl_make(TL_T_COMPLEX ? even - sign * odd : even + odd,
                   EVEN_SUM(sum->crossed) + sign * ODD_SUM(sum->crossed));
}
#endif

#endif
