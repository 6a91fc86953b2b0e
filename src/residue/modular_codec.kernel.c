/* Entries modulo p into words, and sums of words into entries. */
#include "residue/modular_strips.h"

TL_TYPES(u32, u64)

/* x modulo p, for p <= 2^16, give or take p + |x| / 2^21. */
TL_FUNCTION int32_t nearly_reduced(int32_t x, uint32_t p, float inverse) {
    return (int32_t)((uint32_t)x - (uint32_t)(int32_t)((float)x * inverse) * p);
}

TL_FUNCTION uint32_t lesser(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

/* For |x| below 2^20 p. */
TL_FUNCTION uint32_t fully_reduced(int32_t x, uint32_t p, float inverse) {
    const uint32_t lifted = (uint32_t)nearly_reduced(x, p, inverse) + 2 * p;
    const uint32_t halved = lesser(lifted, lifted - 2 * p);
    return lesser(halved, halved - p);
}

/* ---- Encoding ---- */

/* x, reduced, as a low and a high signed byte, which together reach from -32896 to 32639. */
TL_FUNCTION uint32_t signed_bytes(uint32_t x, uint32_t p) {
    return ((x - (x > 32639 ? p : 0) + 0x8080) ^ 0x8080) & 0xffff;
}

TL_FUNCTION uint32_t signed_half(uint32_t x, uint32_t p) {
    return (x - (x > p / 2 ? p : 0)) & 0xffff;
}

/* With TL_LIMBS, the two bytes of a meet b and 256 b modulo p, whose low bytes are in one plane and
 * whose high bytes are in the other. */
TL_FUNCTION void store_pairs(const T *x, const tl_encoding how, uint32_t p,
                             TILE_PARAM(uint32_t, words), int64_t row, int64_t first) {
    const T *next = x + LANES;
    const float inverse = 1.0f / (float)p;
    /* NOLINTNEXTLINE(bugprone-branch-clone): the check does not look inside simd loops */
    if (how.format == TL_HALVES) {
        EACH_LANE (lane)
            AT(words, 0, row, first + lane) =
                signed_half((uint32_t)x[lane], p) | signed_half((uint32_t)next[lane], p) << 16;
    } else if (how.is_unsigned) {
        EACH_LANE (lane)
            AT(words, 0, row, first + lane) = (uint32_t)x[lane] | (uint32_t)next[lane] << 16;
    } else if (!how.is_right) {
        EACH_LANE (lane)
            AT(words, 0, row, first + lane) =
                signed_bytes((uint32_t)x[lane], p) | signed_bytes((uint32_t)next[lane], p) << 16;
    } else {
        EACH_LANE (lane) {
            uint32_t plain = 0, shifted = 0;
            EACH_SLOT (slot, 2) {
                const uint32_t b = (uint32_t)x[slot * LANES + lane];
                plain |= signed_bytes(b, p) << 16 * slot;
                shifted |= signed_bytes(fully_reduced((int32_t)(b << 8), p, inverse), p)
                           << 16 * slot;
            }
            AT(words, 0, row, first + lane) = (plain & 0x00ff00ff) | (shifted << 8 & 0xff00ff00);
            AT(words, 1, row, first + lane) = (plain >> 8 & 0x00ff00ff) | (shifted & 0xff00ff00);
        }
    }
}

/* The first index is always 0. With it, the host needs no loops that go by columns. */
TL_KERNEL(tl_op_encode_modular, (b, i, j), IN(T, source), IN(tl_plane, table), OUT(uint32_t, words),
          VAL(tl_encoding, how), VAL(tl_modulus, m)) {
    const int64_t first = j * LANES;
    const T p = (T)m.p;
    for (int64_t row = i * how.height; row < (i + 1) * how.height && row < ROWS(words); row++) {
        T x[4 * LANES];
        if (how.format == TL_HALVES || how.format == TL_LIMBS) {
            load_strip(x, 2, how, TILE_ARG(source), row, first);
            reduce_all(x, 2 * LANES, m);
            store_pairs(x, how, (uint32_t)p, TILE_ARG(words), row, first);
            continue;
        }
        load_strip(x, 4, how, TILE_ARG(source), row, first);
        reduce_all(x, 4 * LANES, m);
        strip_limbs limbs;
        EACH_SLOT (slot, 4)
            EACH_LANE (lane)
                set_limbs(&limbs, slot, lane, add_reduced(x[slot * LANES + lane], p / 2, p));
        store_residues(&limbs, TL_T_BITS == 32 ? 2 : 3, how, TILE_ARG(table), TILE_ARG(words), row,
                       first);
    }
}

/* ---- Decoding ---- */

/* One plane of sums, or two of which the second counts 256 times. */
TL_FUNCTION void join_limbs(T *product, uint32_t p, TILE_PARAM(const uint32_t, sums), int64_t row,
                            int64_t first) {
    const float inverse = 1.0f / (float)p;
    const int top = (int)BATCH(sums) - 1;
    const int32_t weight = 256 * top;
    EACH_LANE (lane) {
        const int32_t low = nearly_reduced((int32_t)AT(sums, 0, row, first + lane), p, inverse);
        const int32_t high = nearly_reduced((int32_t)AT(sums, top, row, first + lane), p, inverse);
        product[lane] = fully_reduced(low + weight * high, p, inverse);
    }
}

/* The product is the sum of each residue times its cofactor. Its low bits are added up exactly, and
 * its quotient by p to within 0.01 from below. */
TL_FUNCTION void join_residues(T *product, T p, TILE_PARAM(const uint32_t, sums),
                               TILE_PARAM(const tl_plane, table), int64_t row, int64_t first) {
    const int planes = (int)BATCH(sums);
    uint32_t fractions[LANES], parts[4][LANES];
    EACH_LANE (lane)
        fractions[lane] = parts[0][lane] = parts[1][lane] = parts[2][lane] = parts[3][lane] = 0;
    for (int k = 0; k < planes; k++) {
        const tl_plane plane = AT(table, 0, k);
        EACH_LANE (lane) {
            const uint32_t fraction = fraction_of_sum(AT(sums, k, row, first + lane), &plane);
            const uint32_t residue = residue_of_fraction(fraction, &plane);
            fractions[lane] += fraction;
            EACH_SLOT (part, 4)
                if (TL_T_BITS == 64 || part % 3 == 0)
                    parts[part][lane] += residue * plane.cofactor.part[part];
        }
    }
    const tl_plane last = AT(table, 0, planes);
    EACH_LANE (lane) {
        const uint32_t turns = turns_of(fractions[lane], &last);
        const uint32_t low = parts[0][lane] + turns * last.cofactor.part[0];
        const uint32_t quotient = parts[3][lane] + turns * last.cofactor.part[3];
#if TL_T_BITS == 64
        const uint32_t middle = parts[1][lane] + turns * last.cofactor.part[1];
        const uint32_t high = parts[2][lane] + turns * last.cofactor.part[2];
        const T total = (T)(low - (middle << TL_COFACTOR_BITS)) +
                        ((T)(middle - (high << TL_COFACTOR_BITS)) << TL_COFACTOR_BITS) +
                        ((T)high << 2 * TL_COFACTOR_BITS);
#else
        const T total = low;
#endif
        /* Only after a quotient just short of a whole number can this be p or more. */
        const T rest = total - (T)(quotient >> TL_COFACTOR_BITS) * p;
        const T is_close = quotient >> (TL_COFACTOR_BITS - 1) & quotient >> (TL_COFACTOR_BITS - 2);
        product[lane] = rest - (is_close & ~(rest - p) >> (TL_T_BITS - 1) ? p : 0);
    }
}

/* The first index is as above. */
TL_KERNEL(tl_op_decode_modular, (b, i, j), IN(uint32_t, sums), IN(tl_plane, table), VAL(T, alpha),
          VAL(T, beta), INOUT(T, C), VAL(int32_t, format), VAL(tl_modulus, m)) {
    const int64_t first = j * LANES;
    T product[LANES];
    if (format == TL_RESIDUES)
        join_residues(product, (T)m.p, TILE_ARG(sums), TILE_ARG(table), i, first);
    else
        join_limbs(product, (uint32_t)m.p, TILE_ARG(sums), i, first);
    update_strip(product, alpha, beta, TILE_ARG(C), i, first, m);
}
