/* The solution of A X = B in base p, by Dixon's lifting from one factorisation modulo p. */
#ifndef TILLER_EXACT_EXPANSION_H
#define TILLER_EXACT_EXPANSION_H

#include "exact/primes.h"
#include "exact/residues.h"

/* A square matrix that is invertible modulo p, ready on the device. */
typedef struct {
    tl_ctrl *dev;
    ulong p;
    tl_tile inverse;
    tl_primes carriers; /* other primes, which determine the carries */
    tl_tile *images;    /* A modulo each of them */
} tl_lifter;

/* TL_SINGULAR if A is singular modulo p. The lifter must be zero before, and ended in any case. */
tl_status tl_start_lifter(tl_lifter *lifter, tl_ctrl *dev, tl_measured A, ulong p);
void tl_end_lifter(tl_lifter *lifter);

/* Always B = A * (the digits so far) + p^steps * residual. */
typedef struct {
    const tl_lifter *lifter;
    fmpz_mat_t residual;
    slong steps;
    ulong *digits;   /* a matrix for each step */
    fmpz powers[64]; /* p^(2^k) */
} tl_expansion;

void tl_start_expansion(tl_expansion *x, const tl_lifter *lifter, const fmpz_mat_t B);
void tl_end_expansion(tl_expansion *x);

/* Lifts until there are this many digits. */
tl_status tl_expand(tl_expansion *x, slong steps);
/* An entry of X modulo p^steps. The index counts row after row. */
void tl_expanded_entry(fmpz_t value, const tl_expansion *x, slong index);

#endif
