/* Matrices of order 2 with short entries. FLINT takes a few nanoseconds for them, to which a call
 * through this library would add a third, so their formulas are written out where they are used. */
#ifndef TILLER_EXACT_TWO_H
#define TILLER_EXACT_TWO_H

#include "exact/route.h"

typedef struct {
    slong a, b, c, d; /* row after row */
} tl_two;

/* Sums of two products of such numbers fit an fmpz's word. A long fmpz is never among them. */
static inline bool tl_are_short(slong a, slong b) {
    const ulong half = UWORD(1) << 30;
    return (((ulong)a + half) | ((ulong)b + half)) < 2 * half;
}

static inline bool tl_get_two(const fmpz_mat_t A, tl_two *x) {
    if (A->r != 2 || A->c != 2 || tl_forces_device)
        return false;
    const fmpz *top = fmpz_mat_entry(A, 0, 0), *bottom = fmpz_mat_entry(A, 1, 0);
    *x = (tl_two){top[0], top[1], bottom[0], bottom[1]};
    return tl_are_short(x->a, x->b) && tl_are_short(x->c, x->d);
}

static inline slong tl_det_of_two(tl_two x) {
    return x.a * x.d - x.b * x.c;
}

static inline void tl_set_two(fmpz_mat_t A, tl_two x) {
    fmpz *top = fmpz_mat_entry(A, 0, 0), *bottom = fmpz_mat_entry(A, 1, 0);
    tl_set_short(&top[0], x.a), tl_set_short(&top[1], x.b);
    tl_set_short(&bottom[0], x.c), tl_set_short(&bottom[1], x.d);
}

#endif
