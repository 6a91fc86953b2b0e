/* Powers of a rational matrix. No bound on the entries says how large one will be, since a
 * permutation's powers stay small. The first squares do. */
#include "exact/check.h"

/* Numerators and denominators count together. */
typedef struct {
    double longest, total, trace;
} bit_counts;

static double bits_of(const fmpq_t x) {
    return (double)(fmpz_bits(fmpq_numref(x)) + fmpz_bits(fmpq_denref(x)) - 1);
}

static bit_counts count_bits(const fmpq_mat_t P) {
    bit_counts bits = {0, 0, 0};
    for (slong i = 0; i < P->r; i++)
        for (slong j = 0; j < P->c; j++) {
            const double entry = bits_of(fmpq_mat_entry(P, i, j));
            bits.longest = TL_MAX(bits.longest, entry);
            bits.total += entry;
        }
    fmpq_t trace;
    fmpq_init(trace);
    fmpq_mat_trace(trace, P);
    bits.trace = bits_of(trace);
    fmpq_clear(trace);
    return bits;
}

/* Whether the length of the entries is by now proportional to the exponent. A long trace shows it,
 * as the eigenvalues' doing. So does a doubling, once the exponent is too large for the polynomial
 * growth of a Jordan block to cause one. */
static bool grows_steadily(bit_counts now, bit_counts before, ulong exponent, slong order) {
    enum { TELLING_BITS = 128 };
    if (now.longest < TELLING_BITS || now.longest < 1.9 * before.longest)
        return false;
    return 2 * now.trace >= now.longest || exponent / 8 >= (ulong)order;
}

tl_status tl_fmpq_mat_pow(tl_ctrl *dev, fmpq_mat_t P, const fmpq_mat_t A, ulong exponent) {
    /* A product needs its factors, its result, and room for transforms of them. */
    enum { WORK_COPIES = 8 };
    /* GMP aborts on a number of 2^31 words. */
    static const double most_bits = 0x1p36;
    TL_NEED_SQUARE("pow", A);
    TL_NEED_SHAPE("pow", P, A->r, A->r);
    if (!exponent || !A->r) {
        fmpq_mat_one(P);
        return TL_OK;
    }
    TL_RATIONALS(power, A->r, A->r);
    fmpq_mat_set(power, A);
    bit_counts before = count_bits(power);
    for (int bit = (int)FLINT_BIT_COUNT(exponent) - 2; bit >= 0; bit--) {
        TL_TRY(tl_fmpq_mat_mul(dev, power, power, power));
        if (exponent >> bit & 1)
            TL_TRY(tl_fmpq_mat_mul(dev, power, power, A));
        if (!bit)
            break;
        const bit_counts now = count_bits(power);
        const double growth = grows_steadily(now, before, exponent >> bit, A->r)
                                  ? (double)exponent / (double)(exponent >> bit)
                                  : 2;
        const double bytes = growth * now.total / 8;
        TL_TRY(tl_need_memory("power", bytes, WORK_COPIES * bytes));
        if (growth * now.longest > most_bits)
            return tl_fail(TL_TOO_LARGE,
                           "an entry of the exact power would take about %.3g GB, but the limit "
                           "is %.3g GB",
                           growth * now.longest / 8e9, most_bits / 8e9);
        before = now;
    }
    fmpq_mat_swap_entrywise(P, power);
    return TL_OK;
}
