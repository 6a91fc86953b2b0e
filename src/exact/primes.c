#include "exact/primes.h"
#include "exact/route.h"
#include <math.h>

slong tl_usual_prime_bits(const tl_ctrl *dev) {
    return tl_is_cpu(dev) ? TL_NARROW_BITS : TL_WIDE_BITS;
}

ulong tl_prime_below(ulong limit) {
    /* Most jobs ask for the same few, and a search costs as much as a small elimination. */
    enum { REMEMBERED = 61 };
    static _Thread_local struct { ulong limit, prime; } found[REMEMBERED];
    const size_t place = limit % REMEMBERED;
    if (found[place].limit != limit) {
        ulong candidate = (limit - 2) | 1;
        while (!n_is_prime(candidate))
            candidate -= 2;
        found[place].limit = limit;
        found[place].prime = candidate;
    }
    return found[place].prime;
}

void tl_end_primes(tl_primes *primes) {
    free(primes->list);
}

tl_status tl_add_primes(tl_primes *primes, ulong limit, slong bits, const fmpz *coprime) {
    /* Limits are 2^16 or more, and chosen so that the primes stay above half of them. */
    const slong most = primes->count + bits / 14 + 1;
    ulong *list = realloc(primes->list, (size_t)most * sizeof *list);
    if (!list)
        return tl_no_memory();
    primes->list = list;
    for (double missing = (double)bits + 1e-3; missing > 0;) {
        limit = tl_prime_below(limit);
        if (limit < 1 << 15) /* coprime has taken too many of the small ones */
            limit = tl_prime_below(UWORD(1) << TL_WIDE_BITS);
        if (coprime && fmpz_fdiv_ui(coprime, limit) == 0)
            continue;
        list[primes->count++] = limit;
        missing -= log2((double)limit);
    }
    return TL_OK;
}

ulong tl_even_limit(slong bits, slong most_bits) {
    const slong count = bits / most_bits + 1;
    return UWORD(1) << TL_MAX(16, bits / count + 1);
}
