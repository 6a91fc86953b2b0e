/* Lifting gives X modulo M = p^steps, and rational reconstruction guesses N / den from that, with
 * N = den X modulo M. One of two arguments then proves the guess.
 *
 * By the bound: Cramer's rule makes det(A) X an integer matrix, and Hadamard bounds it and det(A).
 * Once M is above twice the product of the two bounds, only one fraction within them has a given
 * remainder.
 *
 * By a certificate, often much sooner: A N - den B is a multiple of M. If the sizes of A, B, N and
 * den keep it below M, it is 0. */
#include "exact/lift.h"
#include "exact/expansion.h"
#include "exact/route.h"
#include <math.h>

enum {
    MANY_COLUMNS = 16,
    SPARE_BITS = 64,
    SETTLED_ENTRIES = 16 /* that leave a divisor as it is; fewer would only cost primes later */
};

typedef struct {
    tl_lifter lifter;
    tl_measured A;
    tl_hadamard bound;
} matrix;

static void end_matrix(matrix *left) {
    tl_end_lifter(&left->lifter);
}

/* A numerator is below 2^numerator, and a denominator below 2^denominator. */
typedef struct {
    slong numerator, denominator;
} sizes;

typedef struct {
    fmpz_mat_struct *N; /* has no exchanged rows */
    fmpz *den;          /* starts as a divisor of the least denominator */
    bool den_only;
    slong expected_bits; /* of N, where den is probably complete already; otherwise 0 */
} solution;

/* Multiplies each entry by the factors that joined the denominator after it. */
static void catch_up(fmpz *entries, const fmpz *joined, slong count) {
    TL_INTEGER(factor);
    fmpz_one(factor);
    while (count--) {
        if (!fmpz_is_one(factor))
            fmpz_mul(&entries[count], &entries[count], factor);
        if (!fmpz_is_zero(&joined[count]))
            fmpz_mul(factor, factor, &joined[count]);
    }
}

/* Each entry times the denominator so far is an integer, or a fraction in lowest terms whose
 * denominator joins it. So den ends as the least one. False if some entry fits no fraction. */
static bool reconstruct(const solution *into, fmpz_t den, const tl_expansion *x, const fmpz_t M,
                        sizes most, bool may_stop) {
    const slong count = into->N->r * into->N->c;
    TL_INTEGERS(joined, 1, count);
    TL_INTEGER(value);
    TL_INTEGER(above);
    TL_INTEGER(below);
    fmpz_setbit(above, most.numerator);
    fmpz_setbit(below, most.denominator);
    for (slong k = 0, settled = 0; k < count; k++) {
        fmpz *entry = &into->N->entries[k];
        tl_expanded_entry(value, x, k);
        fmpz_mul(value, value, den);
        fmpz_smod(entry, value, M);
        if (fmpz_cmpabs(entry, above) < 0) {
            if (may_stop && ++settled == SETTLED_ENTRIES)
                break;
            continue;
        }
        fmpz_mod(value, entry, M);
        if (!_fmpq_reconstruct_fmpz_2(entry, &joined->entries[k], value, M, above, below))
            return false;
        fmpz_mul(den, den, &joined->entries[k]);
        fmpz_fdiv_q(below, below, &joined->entries[k]);
        settled = 0;
    }
    catch_up(into->N->entries, joined->entries, may_stop ? 0 : count);
    return true;
}

/* The bits that a product with A adds. */
static slong growth(const matrix *left) {
    return left->A.bits + (slong)FLINT_BIT_COUNT(left->A.matrix->c);
}

static tl_status solve(const matrix *left, const fmpz_mat_t B, const solution *into) {
    /* Cramer's rule replaces a column, whose length is at least 1, by one of B. */
    const slong b_bits = tl_bits_of(B);
    const sizes bound = {
        tl_whole_bits(left->bound.by_columns + (double)b_bits + log2((double)B->r) / 2),
        tl_whole_bits(tl_log_det(left->bound))};
    const slong enough = bound.numerator + bound.denominator;
    const slong lead = into->expected_bits ? into->expected_bits : b_bits;
    TL_UNTIL_END(tl_end_expansion) tl_expansion x;
    tl_start_expansion(&x, &left->lifter, B);
    TL_INTEGER(M);
    TL_INTEGER(den);
    for (slong spare = growth(left) + SPARE_BITS;; spare *= 2) {
        const slong wanted = 4 * (lead + spare) > 3 * enough ? enough : lead + spare;
        const slong steps = (slong)((double)(wanted + 2) / log2((double)left->lifter.p)) + 1;
        TL_TRY(tl_expand(&x, steps));
        fmpz_pow_ui(M, x.powers, steps);
        const slong room = (slong)fmpz_bits(M) - 2; /* so M > 2 * 2^room */
        const bool is_unique = room >= enough;
        const slong below = is_unique ? bound.denominator : (room - lead) / 2;
        fmpz_set(den, into->den);
        if (reconstruct(into, den, &x, M, (sizes){room - below, below},
                        is_unique && into->den_only) &&
            (is_unique ||
             TL_MAX(growth(left) + tl_bits_of(into->N), (slong)fmpz_bits(den) + b_bits) <= room)) {
            fmpz_swap(into->den, den);
            return TL_OK;
        }
    }
}

static tl_status start_matrix(matrix *left, tl_ctrl *dev, slong prime_bits,
                              tl_regularity regularity) {
    for (ulong p = UWORD(1) << prime_bits;;) {
        p = tl_prime_below(p);
        const tl_status status = tl_start_lifter(&left->lifter, dev, left->A, p);
        if (status != TL_SINGULAR || regularity == TL_MAY_BE_SINGULAR)
            return status;
        tl_end_lifter(&left->lifter);
    }
}

/* Small numbers without a pattern. They affect only the time. */
static void scatter(fmpz_mat_t column) {
    ulong state = 1;
    for (slong i = 0; i < column->r; i++) {
        state = state * UWORD(6364136223846793005) + UWORD(1442695040888963407);
        fmpz_set_si(fmpz_mat_entry(column, i, 0), (slong)state >> 48);
    }
}

/* One mixture of B's columns shows the denominator and the size of the numerators. The columns
 * themselves then need half as many digits. */
static tl_status probe(const matrix *left, const fmpz_mat_t B, solution *into) {
    TL_INTEGERS(weights, B->c, 1);
    TL_INTEGERS(mixture, B->r, 1);
    TL_INTEGERS(N, B->r, 1);
    scatter(weights);
    fmpz_mat_mul(mixture, B, weights);
    TL_TRY(solve(left, mixture, &(solution){N, into->den, false, 0}));
    into->expected_bits = TL_MAX(tl_bits_of(N), (slong)fmpz_bits(into->den) + tl_bits_of(B));
    return TL_OK;
}

tl_status tl_lift(tl_ctrl *dev, fmpz_mat_t X, fmpz_t den, const fmpz_mat_t A, const fmpz_mat_t B,
                  tl_regularity regularity) {
    TL_UNTIL_END(end_matrix) matrix left = {.A = {A, tl_bits_of(A)}};
    const slong prime_bits = B->c >= MANY_COLUMNS ? TL_WIDE_BITS : tl_usual_prime_bits(dev);
    TL_TRY(start_matrix(&left, dev, prime_bits, regularity));
    TL_TRY(tl_hadamard_of(A, &left.bound));
    TL_INTEGERS(N, B->r, B->c);
    solution into = {N, den, false, 0};
    fmpz_one(den);
    if (B->c >= MANY_COLUMNS / 4)
        TL_TRY(probe(&left, B, &into));
    TL_TRY(solve(&left, B, &into));
    fmpz_mat_swap_entrywise(X, N);
    return TL_OK;
}

tl_status tl_lift_divisor(tl_ctrl *dev, fmpz_t divisor, const fmpz_mat_t A, tl_hadamard bound,
                          tl_regularity regularity) {
    TL_UNTIL_END(end_matrix) matrix left = {.A = {A, tl_bits_of(A)}, .bound = bound};
    TL_TRY(start_matrix(&left, dev, tl_usual_prime_bits(dev), regularity));
    TL_INTEGERS(b, A->r, 1);
    TL_INTEGERS(N, A->r, 1);
    scatter(b);
    fmpz_one(divisor);
    return solve(&left, b, &(solution){N, divisor, true, 0});
}
