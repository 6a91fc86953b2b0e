/* One step splits the residual into p * high + low, takes the digit D = inverse * low modulo p, and
 * leaves high + (low - A D) / p. That carry is below n |A| + 1 in magnitude, and the carriers
 * multiply to more than twice that. So the device works only on words, whatever the size of B. */
#include "exact/expansion.h"
#include "exact/check.h"
#include "exact/combiner.h"
#include <tiller/blas.h>

static tl_status invert_modulo(const tl_lifter *lifter, tl_measured A) {
    TL_IMAGE(lu, A, lifter->p);
    TL_FACTORS_OF(F, lifter->dev, lu);
    return tl_inverse_factored(lifter->dev, &F, lifter->inverse);
}

tl_status tl_start_lifter(tl_lifter *lifter, tl_ctrl *dev, tl_measured A, ulong p) {
    const slong n = A.matrix->r, bits = A.bits + (slong)FLINT_BIT_COUNT(n) + 1;
    lifter->dev = dev;
    lifter->p = p;
    lifter->inverse = tl_new(tl_type_modulo(p), n, n);
    TL_TRY(invert_modulo(lifter, A));
    const fmpz_t prime = {(slong)p};
    const ulong limit = tl_even_limit(bits, p >> 32 ? TL_WIDE_BITS : TL_NARROW_BITS);
    TL_TRY(tl_need_memory("solution", (double)n * (double)A.bits / 8,
                          (double)n * (double)n * (24 + (double)bits / 7)));
    TL_TRY(tl_add_primes(&lifter->carriers, limit, bits, prime));
    if (!(lifter->images = calloc((size_t)lifter->carriers.count, sizeof(tl_tile))))
        return tl_no_memory();
    for (slong k = 0; k < lifter->carriers.count; k++) {
        lifter->images[k] = tl_new(tl_type_modulo(lifter->carriers.list[k]), n, n);
        TL_TRY(tl_put_remainders(A, lifter->images[k]));
    }
    return TL_OK;
}

void tl_end_lifter(tl_lifter *lifter) {
    for (slong k = 0; lifter->images && k < lifter->carriers.count; k++)
        tl_end_tile(&lifter->images[k]);
    free(lifter->images);
    tl_end_primes(&lifter->carriers);
    tl_end_tile(&lifter->inverse);
    *lifter = (tl_lifter){0};
}

void tl_start_expansion(tl_expansion *x, const tl_lifter *lifter, const fmpz_mat_t B) {
    *x = (tl_expansion){.lifter = lifter, .powers = {(slong)lifter->p}};
    fmpz_mat_init_set(x->residual, B);
}

void tl_end_expansion(tl_expansion *x) {
    for (size_t k = 0; k < TL_LENGTH(x->powers); k++)
        fmpz_clear(&x->powers[k]);
    fmpz_mat_clear(x->residual);
    free(x->digits);
}

/* ---- Lifting ---- */

/* The product with one matrix of the lifter. */
typedef struct {
    tl_tile in, out;
    tl_modulus modulus;
    tl_mod_factor over_p; /* for a carrier */
} stage;

typedef struct {
    slong count;
    stage *list; /* one for each carrier, then the one for p */
} stages;

static void end_stages(stages *all) {
    for (slong k = 0; k < all->count; k++) {
        tl_end_tile(&all->list[k].in);
        tl_end_tile(&all->list[k].out);
    }
    free(all->list);
}

static tl_status start_stages(stages *all, const tl_expansion *x) {
    const tl_primes carriers = x->lifter->carriers;
    if (!(all->list = tl_zeros(carriers.count + 1, sizeof(stage))))
        return tl_no_memory();
    for (; all->count <= carriers.count; all->count++) {
        const ulong p = x->lifter->p;
        const tl_modulus m =
            tl_modulus_of(all->count < carriers.count ? carriers.list[all->count] : p);
        all->list[all->count] = (stage){tl_new(tl_type_modulo(m.p), x->residual->r, x->residual->c),
                                        tl_new(tl_type_modulo(m.p), x->residual->r, x->residual->c),
                                        m, tl_mod_factor_of(tl_mod_inverse(p, m), m)};
    }
    return TL_OK;
}

static tl_status start_product(tl_ctrl *dev, tl_tile A, const stage *at, const ulong *entries) {
    const tl_modulus m = at->modulus;
    const slong count = at->in.rows * at->in.cols;
    tl_words words;
    TL_TRY(tl_words_to_fill(at->in, &words));
    for (slong k = 0; k < count; k++)
        tl_set_word(words, 0, k, tl_mod_reduce(entries[k], m));
    return tl_gemm(dev, 1, A, at->in, 0, at->out);
}

/* Leaves the floor of x / p, and returns the remainder. */
static inline ulong split(fmpz_t x, ulong p) {
    if (!COEFF_IS_MPZ(*x) && (ulong)labs(*x) < p) {
        const ulong sign = -((ulong)*x >> 63), low = (ulong)*x + (p & sign);
        *x = (slong)sign;
        return low;
    }
    const ulong low = fmpz_fdiv_ui(x, p);
    fmpz_fdiv_q_ui(x, x, p);
    return low;
}

static tl_status finish_carries(const stage *at, const ulong *low, ulong *carries) {
    const tl_modulus m = at->modulus;
    const tl_mod_factor over_p = at->over_p;
    const slong count = at->out.rows * at->out.cols;
    tl_words words;
    TL_TRY(tl_words_to_read(at->out, &words));
    for (slong k = 0; k < count; k++)
        carries[k] = tl_mod_times(low[k] + m.p - tl_word_at(words, 0, k), over_p, m);
    return TL_OK;
}

/* low has room for a matrix, and after it for one for each carrier. */
static tl_status take_step(tl_expansion *x, const stage *list, tl_combiner *combiner, ulong *low) {
    const tl_lifter *lifter = x->lifter;
    const slong count = x->residual->r * x->residual->c, carriers = lifter->carriers.count;
    fmpz *residual = x->residual->entries; /* whose rows are never exchanged */
    ulong *digit = x->digits + x->steps * count, *carries = low + count;
    for (slong k = 0; k < count; k++)
        low[k] = split(&residual[k], lifter->p);
    TL_TRY(start_product(lifter->dev, lifter->inverse, &list[carriers], low));
    TL_TRY(tl_get_words(list[carriers].out, digit));
    for (slong k = 0; k < carriers; k++)
        TL_TRY(start_product(lifter->dev, lifter->images[k], &list[k], digit));
    for (slong k = 0; k < carriers; k++)
        TL_TRY(finish_carries(&list[k], low, carries + k * count));
    TL_INTEGER(carry);
    for (slong k = 0; k < count; k++) {
        tl_combine(combiner, carry, carries + k, count);
        if (carriers == 1 && (ulong)residual[k] + 1 <= 1)
            residual[k] += *carry;
        else
            fmpz_add(&residual[k], &residual[k], carry);
    }
    x->steps++;
    return TL_OK;
}

tl_status tl_expand(tl_expansion *x, slong steps) {
    const tl_primes carriers = x->lifter->carriers;
    const slong count = x->residual->r * x->residual->c;
    const double bits = (double)steps * (double)FLINT_BIT_COUNT(x->lifter->p);
    TL_TRY(tl_need_memory("solution", tl_bytes_of_integers((double)count, bits),
                          8 * (double)count * (double)(steps + 3 * carriers.count + 4)));
    ulong *digits = realloc(x->digits, (size_t)(steps * count) * sizeof *digits);
    if (!digits)
        return tl_no_memory();
    x->digits = digits;
    TL_UNTIL_END(end_stages) stages all = {0};
    TL_TRY(start_stages(&all, x));
    TL_ZEROS(ulong, low, (carriers.count + 1) * count);
    TL_COMBINER(combiner, carriers);
    for (const slong first = x->steps; x->steps < steps;) {
        TL_TRY(tl_report_stage(x->lifter->dev, "exact: lifting",
                               (double)(x->steps - first) / (double)(steps - first)));
        TL_TRY(take_step(x, all.list, &combiner, low));
    }
    for (int k = 1; steps > WORD(1) << k; k++)
        if (fmpz_is_zero(&x->powers[k]))
            fmpz_mul(&x->powers[k], &x->powers[k - 1], &x->powers[k - 1]);
    return TL_OK;
}

/* ---- From digits to integers ---- */

enum { FEW_DIGITS = 64 };

static void sum_few_digits(fmpz_t value, ulong p, const ulong *digits, slong stride, slong count) {
    const bool by_pairs = p >> 32 == 0;
    mp_limb_t limbs[FEW_DIGITS + 1] = {0};
    slong size = 1;
    while (count--) {
        ulong digit = digits[count * stride], base = p;
        if (by_pairs && count) {
            digit = digit * p + digits[--count * stride];
            base *= p;
        }
        limbs[size] = mpn_mul_1(limbs, limbs, size, base);
        limbs[size] += mpn_add_1(limbs, limbs, size, digit);
        size += limbs[size] != 0;
    }
    fmpz_set_ui_array(value, limbs, size);
}

static void sum_digits(fmpz_t value, const tl_expansion *x, const ulong *digits, slong count) {
    const slong stride = x->residual->r * x->residual->c;
    if (count <= FEW_DIGITS) {
        sum_few_digits(value, x->lifter->p, digits, stride, count);
        return;
    }
    const slong level = (slong)FLINT_BIT_COUNT(count - 1) - 1, lower = WORD(1) << level;
    TL_INTEGER(upper);
    sum_digits(upper, x, digits + lower * stride, count - lower);
    sum_digits(value, x, digits, lower);
    fmpz_addmul(value, upper, &x->powers[level]);
}

void tl_expanded_entry(fmpz_t value, const tl_expansion *x, slong index) {
    sum_digits(value, x, x->digits + index, x->steps);
}
