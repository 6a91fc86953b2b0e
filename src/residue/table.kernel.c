/* The table of the planes. It is made on the device, so that nothing is copied there. */
#include "residue/words.h"
#include <tiller/kernel.h>

TL_CONSTANT uint32_t moduli[] = TL_MODULI;

/* (halves / 2) / modulus in units of 2^-32, rounded. */
TL_FUNCTION uint32_t fraction_of(uint32_t halves, uint32_t modulus) {
    return (uint32_t)((((uint64_t)halves << 31) + modulus / 2) / modulus);
}

/* For the residue of (x - offset) * factor + lift. */
TL_FUNCTION tl_weights weights_for(uint32_t modulus, uint32_t factor, uint32_t offset,
                                   uint32_t lift) {
    tl_weights weights;
    weights.bias = fraction_of(2 * (((modulus - offset) * factor + lift) % modulus) + 1, modulus);
    for (int limb = 0; limb < 3; limb++) {
        weights.weight[limb] = fraction_of(2 * factor, modulus);
        factor = (factor << TL_LIMB_BITS) % modulus;
    }
    return weights;
}

typedef struct {
    uint64_t low, high; /* modulo 2^128 */
    uint64_t modulo_p, modulo_small;
} cofactor;

/* The product of the first count moduli but one, in runs of up to seven. p is 0 for floats. */
TL_FUNCTION cofactor product_without(int skipped, int count, uint32_t small, tl_modulus m) {
    cofactor w = {1, 0, 1, 1};
    for (int first = 0; first < count; first += 7) {
        uint64_t run = 1;
        for (int k = first; k < count && k < first + 7; k++)
            run *= k == skipped ? 1 : moduli[k];
        w.high = w.high * run + tl_mul_high(w.low, run);
        w.low *= run;
        w.modulo_p = m.p ? tl_mod_mul(w.modulo_p, run, m) : 0;
        w.modulo_small = w.modulo_small * run % small;
    }
    return w;
}

TL_FUNCTION void set_cofactor(tl_plane *plane, cofactor w, tl_modulus m) {
    const uint64_t reduced = w.modulo_p;
    plane->cofactor.part[0] = (uint32_t)(m.p ? reduced : w.low);
    plane->cofactor.part[1] = (uint32_t)(m.p ? reduced >> TL_COFACTOR_BITS : w.low >> 32);
    plane->cofactor.part[2] = (uint32_t)(m.p ? reduced >> 2 * TL_COFACTOR_BITS : w.high);
    plane->cofactor.part[3] =
        (uint32_t)(m.p ? tl_mod_factor_of(reduced, m).quotient >> (64 - TL_COFACTOR_BITS)
                       : w.high >> 32);
}

/* The encoders add offset to each integer, so that none is negative. With one plane, its modulus
 * is p itself. */
TL_KERNEL(tl_op_residue_table, (k), OUT(tl_plane, table), VAL(tl_modulus, m), VAL(uint64_t, offset),
          VAL(int32_t, left_is_unsigned), HINT(TL_SCATTERED)) {
    const int count = (int)COLS(table) - 1;
    const uint32_t modulus = count == 1 ? (uint32_t)m.p : moduli[k < count ? k : 0];
    cofactor w = product_without((int)k, count, modulus, m);
    const tl_modulus small = {modulus, ~(uint64_t)0 / modulus, 0, 0};
    const uint32_t inverse = (uint32_t)tl_mod_inverse(w.modulo_small, small);
    const uint32_t shift = (uint32_t)(offset % modulus);
    tl_plane plane;
    plane.operands[0] = weights_for(modulus, 1, shift, left_is_unsigned ? 0 : modulus / 2);
    plane.operands[1] = weights_for(modulus, inverse, shift, modulus / 2);
    /* A sum's low limb is not masked, so the next weight makes up for that. */
    plane.sum.weight[0] = plane.operands[0].weight[0];
    plane.sum.weight[1] = plane.operands[0].weight[1] - (plane.sum.weight[0] << TL_LIMB_BITS);
    plane.sum.bias = fraction_of(1, modulus);
    plane.sum.modulus = modulus;
    if (k == count) {
        const cofactor negated = {0 - w.low, ~w.high + !w.low, tl_mod_neg(w.modulo_p, m), 0};
        w = negated;
        plane.sum.bias = 1 << 23;
        for (int other = 0; other < count; other++)
            plane.sum.bias -= (1u << 23) / moduli[other];
    }
    set_cofactor(&plane, w, m);
    AT(table, 0, k) = plane;
}
