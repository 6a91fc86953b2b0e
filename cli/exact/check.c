#include "exact/check.h"
#include "progress.h"
#include "verify.h"
#include <sys/random.h>
#include <tiller/modular.h>

#include <flint/ulong_extras.h>

static ulong random_word(void) {
    ulong word;
    if (getrandom(&word, sizeof word, 0) != sizeof word)
        word = (ulong)(1e9 * seconds_now()) * UWORD(0x9e3779b97f4a7c15);
    return word;
}

static ulong prime(void) {
    static ulong chosen;
    while (!chosen || !n_is_prime(chosen))
        chosen = random_word() >> 3 | UWORD(1) << 61 | 1;
    return chosen;
}

static ulong remainder_of(const fmpz_t above, const fmpz_t below, tl_modulus m) {
    const ulong rest = fmpz_fdiv_ui(above, m.p);
    return fmpz_is_one(below) ? rest
                              : tl_mod_mul(rest, tl_mod_inverse(fmpz_fdiv_ui(below, m.p), m), m);
}

void take_remainders(nmod_mat_t image, const fmpq_mat_t A) {
    const tl_modulus m = tl_modulus_of(image->mod.n);
    for (slong i = 0; i < A->r; i++)
        for (slong j = 0; j < A->c; j++)
            nmod_mat_entry(image, i, j) =
                remainder_of(fmpq_mat_entry_num(A, i, j), fmpq_mat_entry_den(A, i, j), m);
}

#define IMAGE_OF(name, A)                                                                          \
    FLINT_VARIABLE(nmod_mat, name, A->r, A->c, prime());                                           \
    take_remainders(name, A)

#define RANDOM_VECTOR(name, length)                                                                \
    FLINT_VARIABLE(nmod_mat, name, length, 1, prime());                                            \
    for (slong row = 0; row < (length); row++)                                                     \
    nmod_mat_entry(name, row, 0) = random_word() % prime()

static outcome verdict(algebra *job, const char *what, bool holds) {
    char sentence[160];
    snprintf(sentence, sizeof sentence, "%s, modulo a random prime", what);
    return judge(job, sentence, !holds, 0);
}

/* X becomes M times itself. */
static void apply(const nmod_mat_t M, nmod_mat_t X) {
    FLINT_VARIABLE(nmod_mat, product, M->r, X->c, prime());
    nmod_mat_mul(product, M, X);
    nmod_mat_swap(X, product);
}

static void apply_power(const fmpq_mat_t A, ulong power, nmod_mat_t x) {
    IMAGE_OF(square, A);
    for (; power > (ulong)A->c + 1; power /= 2) {
        if (power % 2)
            apply(square, x);
        apply(square, square);
    }
    while (power--)
        apply(square, x);
}

outcome check_power(algebra *job, const char *what, const fmpq_mat_t A, const fmpq_mat_t B,
                    ulong power, const fmpq_mat_t C) {
    if (!job->asked->check)
        return DONE;
    RANDOM_VECTOR(x, C->c);
    FLINT_VARIABLE(nmod_mat, y, C->c, 1, prime());
    nmod_mat_set(y, x);
    apply_power(B, power, x);
    if (A)
        apply_power(A, 1, x);
    apply_power(C, 1, y);
    return verdict(job, what, nmod_mat_equal(x, y));
}

outcome check_inverse(algebra *job, const fmpq_mat_t A, const fmpq_mat_t X) {
    if (!job->asked->check)
        return DONE;
    RANDOM_VECTOR(x, A->c);
    FLINT_VARIABLE(nmod_mat, y, A->c, 1, prime());
    nmod_mat_set(y, x);
    apply_power(X, 1, y);
    apply_power(A, 1, y);
    return verdict(job, "A X = I", nmod_mat_equal(x, y));
}

outcome check_det(algebra *job, const fmpq_mat_t A, const fmpq_t det) {
    if (!job->asked->check)
        return DONE;
    IMAGE_OF(image, A);
    return verdict(job, "the determinant agrees",
                   nmod_mat_det(image) ==
                       remainder_of(fmpq_numref(det), fmpq_denref(det), tl_modulus_of(prime())));
}

outcome check_rank(algebra *job, const fmpq_mat_t A, slong rank) {
    if (!job->asked->check)
        return DONE;
    IMAGE_OF(image, A);
    return verdict(job, "the rank agrees", nmod_mat_rank(image) == rank);
}

static bool is_staircase(const nmod_mat_t E) {
    for (slong i = 0, before = -1; i < E->r; i++) {
        slong first = 0;
        while (first < E->c && !nmod_mat_entry(E, i, first))
            first++;
        if (first <= before && first < E->c)
            return false;
        before = first;
    }
    return true;
}

outcome check_form(algebra *job, const fmpq_mat_t A, const fmpq_mat_t E, bool is_reduced) {
    if (!job->asked->check)
        return DONE;
    IMAGE_OF(wanted, A);
    IMAGE_OF(form, E);
    const bool has_shape = is_staircase(form);
    nmod_mat_rref(wanted);
    if (!is_reduced)
        nmod_mat_rref(form);
    return verdict(job,
                   is_reduced ? "the reduced form agrees"
                              : "the result is an echelon form whose rows span those of A",
                   has_shape && nmod_mat_equal(form, wanted));
}

outcome check_nullspace(algebra *job, const fmpq_mat_t A, const fmpq_mat_t N) {
    if (!job->asked->check)
        return DONE;
    IMAGE_OF(image, A);
    IMAGE_OF(basis, N);
    RANDOM_VECTOR(x, N->c);
    apply(basis, x);
    apply(image, x);
    return verdict(job, "the columns are a basis of the solutions of A x = 0",
                   nmod_mat_is_zero(x) && nmod_mat_rank(basis) == N->c &&
                       nmod_mat_rank(image) == A->c - N->c);
}

outcome check_charpoly(algebra *job, const char *what, const fmpq_mat_t A,
                       const fmpq_poly_t polynomial) {
    if (!job->asked->check)
        return DONE;
    const tl_modulus m = tl_modulus_of(prime());
    const ulong x = random_word() % m.p;
    IMAGE_OF(shifted, A);
    nmod_mat_neg(shifted, shifted);
    for (slong i = 0; i < A->r; i++)
        nmod_mat_entry(shifted, i, i) = tl_mod_add(nmod_mat_entry(shifted, i, i), x, m);
    ulong value = 0;
    for (slong k = polynomial->length - 1; k >= 0; k--)
        value = tl_mod_add(tl_mod_mul(value, x, m),
                           remainder_of(&polynomial->coeffs[k], polynomial->den, m), m);
    return verdict(job, what, nmod_mat_det(shifted) == value);
}
