/* Cutting integers into residues and joining them again, for kernels. It is all 32-bit integer
 * arithmetic, so it needs no doubles and does not depend on the rounding mode. */
#ifndef TILLER_RESIDUE_CODEC_H
#define TILLER_RESIDUE_CODEC_H

#include "residue/words.h"
#include <tiller/kernel.h>

#if TL_HOST
#define LANES           TL_HOST_LANES
#define EACH_LANE(lane) _Pragma("omp simd") for (int lane = 0; lane < LANES; lane++)
#else
#define LANES           1
#define EACH_LANE(lane) for (int lane = 0; lane < LANES; lane++)
#endif
#define EACH_SLOT(slot, count) TL_FEW_ROUNDS for (int slot = 0; slot < (count); slot++)

/* A tile parameter of a helper function, and its argument. */
#define TILE_PARAM(Type, x) TL_GLOBAL Type *x, const tl_shape tl_shape_##x
#define TILE_ARG(x)         x, tl_shape_##x

#define LIMB_MASK ((1u << TL_LIMB_BITS) - 1)

/* The limbs of the four integers that share each word of a strip. */
typedef struct {
    uint32_t at[3][4][LANES];
} strip_limbs;

TL_FUNCTION void set_limbs(strip_limbs *limbs, int slot, int lane, uint64_t x) {
    limbs->at[0][slot][lane] = (uint32_t)x & LIMB_MASK;
    limbs->at[1][slot][lane] = (uint32_t)(x >> TL_LIMB_BITS) & LIMB_MASK;
    limbs->at[2][slot][lane] = (uint32_t)(x >> 2 * TL_LIMB_BITS);
}

/* Writes a strip of words in every plane. Each weight is within 2^-33 of its fraction and the limbs
 * add up to less than 2^23.2, so the error stays below the 1 / 2m that the bias leaves. */
TL_FUNCTION void store_residues(const strip_limbs *limbs, const int count, const tl_encoding how,
                                TILE_PARAM(const tl_plane, table), TILE_PARAM(uint32_t, words),
                                int64_t row, int64_t first) {
    for (int plane = 0; plane < (int)BATCH(words); plane++) {
        const tl_weights weights = AT(table, 0, plane).operands[how.is_right];
        const uint32_t modulus = AT(table, 0, plane).sum.modulus;
        const uint32_t centre = how.is_unsigned ? 0 : modulus / 2 << 24;
        EACH_LANE (lane) {
            uint32_t word = 0;
            EACH_SLOT (slot, 4) {
                uint32_t fraction = weights.bias;
                EACH_SLOT (limb, count)
                    fraction += limbs->at[limb][slot][lane] * weights.weight[limb];
                word = word >> 8 | (((fraction >> 8) * modulus - centre) & 0xff000000);
            }
            AT(words, plane, row, first + lane) = word;
        }
    }
}

/* Of a signed sum that is r modulo m: about (r + 1/2) / m times 2^24. */
TL_FUNCTION uint32_t fraction_of_sum(uint32_t sum, const tl_plane *plane) {
    return (sum * plane->sum.weight[0] +
            (uint32_t)((int32_t)sum >> TL_LIMB_BITS) * plane->sum.weight[1] + plane->sum.bias) >>
           8;
}

TL_FUNCTION uint32_t residue_of_fraction(uint32_t fraction, const tl_plane *plane) {
    return fraction * plane->sum.modulus >> 24;
}

/* How often M is to be taken from the sum of each residue times its cofactor, given the sum of the
 * fractions and the table's last entry. Right if the result is at most 0.48 M in size. */
TL_FUNCTION uint32_t turns_of(uint32_t fractions, const tl_plane *last) {
    return (fractions + last->sum.bias) >> 24;
}

#endif
