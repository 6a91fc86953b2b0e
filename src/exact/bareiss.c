#include "exact/echelon.h"

/* x = (x * pivot - left * above) / previous, which divides exactly. */
static inline void update(fmpz_t x, const fmpz_t pivot, const fmpz_t left, const fmpz_t above,
                          const fmpz_t previous) {
    if (!COEFF_IS_MPZ(*x) && !COEFF_IS_MPZ(*pivot) && !COEFF_IS_MPZ(*left) &&
        !COEFF_IS_MPZ(*above) && !COEFF_IS_MPZ(*previous)) {
        __int128 value = (__int128)*x * *pivot - (__int128)*left * *above;
        if (*previous != 1)
            value = value >= COEFF_MIN && value <= COEFF_MAX ? (slong)value / *previous
                                                             : value / *previous;
        if (value >= COEFF_MIN && value <= COEFF_MAX)
            *x = (slong)value;
        else
            fmpz_set_signed_uiui(x, (ulong)(value >> 64), (ulong)value);
        return;
    }
    fmpz_mul(x, x, pivot);
    fmpz_submul(x, left, above);
    if (!fmpz_is_one(previous))
        fmpz_divexact(x, x, previous);
}

static void exchange(fmpz_mat_t E, slong *order, slong one, slong other) {
    _fmpz_vec_swap(fmpz_mat_entry(E, one, 0), fmpz_mat_entry(E, other, 0), E->c);
    if (order) {
        const slong kept = order[one];
        order[one] = order[other];
        order[other] = kept;
    }
}

tl_elimination tl_bareiss(fmpz_mat_t E, slong *order) {
    const fmpz one = 1, *previous = &one;
    tl_elimination found = {0, 0};
    for (slong i = 0; order && i < E->r; i++)
        order[i] = i;
    for (slong col = 0; col < E->c && found.rank < E->r; col++) {
        slong row = found.rank;
        while (row < E->r && fmpz_is_zero(fmpz_mat_entry(E, row, col)))
            row++;
        if (row == E->r)
            continue;
        if (row != found.rank) {
            exchange(E, order, row, found.rank);
            found.swaps++;
        }
        const fmpz *top = fmpz_mat_entry(E, found.rank, 0);
        for (slong i = ++found.rank; i < E->r; i++) {
            fmpz *below = fmpz_mat_entry(E, i, 0);
            for (slong j = col + 1; j < E->c; j++)
                update(&below[j], &top[col], &below[col], &top[j], previous);
            fmpz_zero(&below[col]);
        }
        previous = &top[col];
    }
    return found;
}
