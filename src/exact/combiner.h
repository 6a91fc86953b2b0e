/* Chinese remaindering: the integer of least magnitude that has given remainders. */
#ifndef TILLER_EXACT_COMBINER_H
#define TILLER_EXACT_COMBINER_H

#include "exact/primes.h"
#include <tiller/modular.h>

/* Up to this many primes, Garner's method on words is several times as fast as FLINT's tree. */
enum { TL_FEW_PRIMES = 3 };

typedef struct {
    tl_primes primes; /* borrowed */
    /* Few primes: each after the first, and the inverses of those before it. */
    tl_modulus second, third;
    tl_mod_factor first_in_second, first_in_third, second_in_third;
    /* More */
    ulong *gathered;
    fmpz_comb_t comb;
    fmpz_comb_temp_t scratch;
} tl_combiner;

void tl_start_combiner(tl_combiner *combiner, tl_primes primes);
void tl_end_combiner(tl_combiner *combiner);
#define TL_COMBINER(name, primes)                                                                  \
    TL_UNTIL_END(tl_end_combiner) tl_combiner name;                                                \
    tl_start_combiner(&name, primes)

static inline slong tl_centred(ulong residue, ulong p) {
    return (slong)(residue - (p & -(ulong)(residue > p / 2)));
}

void tl_combine_several(tl_combiner *combiner, fmpz_t x, const ulong *residues, slong stride);

/* The remainder for prime k is residues[k * stride]. */
static inline void tl_combine(tl_combiner *combiner, fmpz_t x, const ulong *residues,
                              slong stride) {
    if (combiner->primes.count == 1)
        tl_set_short(x, tl_centred(*residues, combiner->primes.list[0]));
    else
        tl_combine_several(combiner, x, residues, stride);
}

#endif
