/* The codec of TL_DOUBLES, for p < 2^32. Only a CPU takes that route. */
#include "residue/modular_strips.h"

TL_TYPES(u32, u64)

#if TL_HOST
/* Entries are centred. Those of A are cut into a centred limb for each plane, the lowest first. */
TL_KERNEL_FOR(tl_op_encode_doubles, cpu, (b, i, j), IN(T, source), OUT(double, words),
              VAL(tl_encoding, how), VAL(tl_modulus, m)) {
    const int64_t first = j * LANES;
    const uint32_t p = (uint32_t)m.p;
    const int top = (int)BATCH(words) - 1, bits = tl_limb_bits(m.p, top + 1);
    for (int64_t row = i * how.height; row < (i + 1) * how.height && row < ROWS(words); row++) {
        T x[LANES];
        int32_t rest[LANES];
        load_strip(x, 1, how, TILE_ARG(source), row, first);
        reduce_all(x, LANES, m);
        EACH_LANE (lane)
            rest[lane] = (int32_t)((uint32_t)x[lane] - ((uint32_t)x[lane] > p / 2 ? p : 0));
        for (int plane = 0; plane < top; plane++)
            EACH_LANE (lane) {
                const int32_t limb = (int32_t)((uint32_t)rest[lane] << (32 - bits)) >> (32 - bits);
                AT(words, plane, row, first + lane) = limb;
                rest[lane] = (rest[lane] >> bits) + (limb < 0);
            }
        EACH_LANE (lane)
            AT(words, top, row, first + lane) = rest[lane];
    }
}

/* For a whole x up to 2^52 in size. The result is within 2 of the range from 0 to p. */
TL_FUNCTION double nearly_reduced(double x, double p, double inverse) {
    return x - p * floor(x * inverse);
}

TL_KERNEL_FOR(tl_op_decode_doubles, cpu, (b, i, j), IN(double, sums), VAL(T, alpha), VAL(T, beta),
              INOUT(T, C), VAL(tl_modulus, m)) {
    const int64_t first = j * LANES;
    const double p = (double)m.p, inverse = 1 / p,
                 base = (double)((uint64_t)1 << tl_limb_bits(m.p, (int)BATCH(sums)));
    double total[LANES];
    T product[LANES];
    EACH_LANE (lane)
        total[lane] = 0;
    for (int plane = (int)BATCH(sums) - 1; plane >= 0; plane--)
        EACH_LANE (lane)
            total[lane] =
                nearly_reduced(total[lane] * base + AT(sums, plane, i, first + lane), p, inverse);
    EACH_LANE (lane) {
        const double reduced = total[lane] + (total[lane] < 0 ? p : 0) - (total[lane] >= p ? p : 0);
        product[lane] = (uint32_t)(int32_t)(reduced - 0x1p31) ^ 0x80000000;
    }
    update_strip(product, alpha, beta, TILE_ARG(C), i, first, m);
}
#endif
