#include "exact/combiner.h"

static tl_mod_factor inverse_in(tl_modulus m, ulong p) {
    return tl_mod_factor_of(tl_mod_inverse(p, m), m);
}

void tl_start_combiner(tl_combiner *combiner, tl_primes primes) {
    combiner->primes = primes;
    if (primes.count > TL_FEW_PRIMES) {
        combiner->gathered = flint_malloc((size_t)primes.count * sizeof(ulong));
        fmpz_comb_init(combiner->comb, primes.list, primes.count);
        fmpz_comb_temp_init(combiner->scratch, combiner->comb);
        return;
    }
    if (primes.count > 1) {
        combiner->second = tl_modulus_of(primes.list[1]);
        combiner->first_in_second = inverse_in(combiner->second, primes.list[0]);
    }
    if (primes.count > 2) {
        combiner->third = tl_modulus_of(primes.list[2]);
        combiner->first_in_third = inverse_in(combiner->third, primes.list[0]);
        combiner->second_in_third = inverse_in(combiner->third, primes.list[1]);
    }
}

void tl_end_combiner(tl_combiner *combiner) {
    if (combiner->primes.count <= TL_FEW_PRIMES)
        return;
    fmpz_comb_temp_clear(combiner->scratch);
    fmpz_comb_clear(combiner->comb);
    flint_free(combiner->gathered);
}

/* (residue - digit) times the inverse. The multiple of p keeps the difference positive. */
static inline ulong peel(ulong residue, slong digit, tl_mod_factor inverse, tl_modulus m) {
    return tl_mod_times(residue + (m.p << (m.shift - 1)) - (ulong)digit, inverse, m);
}

/* x = a + p (b + q c), in digits on either side of 0, which for odd primes gives the least x. */
static void combine_few(const tl_combiner *by, fmpz_t x, const ulong *residues, slong stride) {
    const ulong p = by->primes.list[0], q = by->second.p;
    const slong a = tl_centred(residues[0], p);
    __int128 upper = tl_centred(peel(residues[stride], a, by->first_in_second, by->second), q);
    if (by->primes.count > 2) {
        const ulong rest = peel(residues[2 * stride], a, by->first_in_third, by->third);
        upper += (__int128)q *
                 tl_centred(peel(rest, (slong)upper, by->second_in_third, by->third), by->third.p);
    }
    const __int128 low = (__int128)(ulong)upper * p + a;
    const __int128 high = (upper >> 64) * p + (low >> 64);
    fmpz_set_signed_uiuiui(x, (ulong)(high >> 64), (ulong)high, (ulong)low);
}

void tl_combine_several(tl_combiner *combiner, fmpz_t x, const ulong *residues, slong stride) {
    if (combiner->primes.count <= TL_FEW_PRIMES) {
        combine_few(combiner, x, residues, stride);
        return;
    }
    for (slong k = 0; k < combiner->primes.count; k++)
        combiner->gathered[k] = residues[k * stride];
    fmpz_multi_CRT_ui(x, combiner->gathered, combiner->comb, combiner->scratch, 1);
}
