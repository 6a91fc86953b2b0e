/* FLINT's matrices modulo p, through tiles. */
#include "exact/check.h"
#include "exact/residues.h"
#include "exact/route.h"
#include <tiller/blas.h>

static inline tl_status check_modulus(const char *call, ulong p, ulong other) {
    if (p < 2 || p >> 63)
        return tl_fail(TL_BAD_TYPE, "%s: the modulus is %lu, but must be from 2 to 2^63 - 1", call,
                       p);
    if (other != p)
        return tl_fail(TL_BAD_TYPE, "%s: the arguments have the moduli %lu and %lu", call, p,
                       other);
    return TL_OK;
}

static inline tl_status check_field(const char *call, ulong p, ulong other) {
    static _Atomic ulong last_prime = 2;
    if (p == last_prime && other == p)
        return TL_OK;
    TL_TRY(check_modulus(call, p, other));
    if (!tl_is_prime(p))
        return tl_fail(TL_BAD_TYPE, "%s needs a prime modulus, and %lu is not prime", call, p);
    last_prime = p;
    return TL_OK;
}

static tl_status put(const nmod_mat_t A, tl_tile tile) {
    if (!A->r || !A->c)
        return TL_OK;
    tl_words words;
    TL_TRY(tl_words_to_fill(tile, &words));
    for (slong i = 0, cols = A->c; i < A->r; i++) {
        const ulong *row = &nmod_mat_entry(A, i, 0);
        for (slong j = 0; j < cols; j++)
            tl_set_word(words, i, j, row[j]);
    }
    return TL_OK;
}

#define TILE_OF(name, A)                                                                           \
    TL_TILE(name, tl_type_modulo(A->mod.n), A->r, A->c);                                           \
    TL_TRY(put(A, name))

/* Fills as many columns of X as the tile has. */
static tl_status get(nmod_mat_t X, tl_tile tile) {
    if (!tile.rows || !tile.cols)
        return TL_OK;
    tl_words words;
    TL_TRY(tl_words_to_read(tile, &words));
    for (slong i = 0; i < tile.rows; i++) {
        ulong *row = &nmod_mat_entry(X, i, 0);
        for (slong j = 0; j < tile.cols; j++)
            row[j] = tl_word_at(words, i, j);
    }
    return TL_OK;
}

static inline bool is_large(const tl_ctrl *dev, const nmod_mat_t A) {
    return tl_is_large(dev, TL_MIN(A->r, A->c), TL_MODULAR_ORDER);
}

/* See two.h. Below 2^31, a sum of two products fits a word. */
static inline bool is_two(const nmod_mat_t A) {
    return A->r == 2 && A->c == 2 && A->mod.n >> 31 == 0 && !tl_forces_device;
}

static inline ulong two_products(ulong a, ulong b, ulong c, ulong d, const nmod_mat_t like) {
    return (a * b + c * d) % like->mod.n;
}

static inline ulong det_of_two(const nmod_mat_t A) {
    const ulong *top = &nmod_mat_entry(A, 0, 0), *bottom = &nmod_mat_entry(A, 1, 0);
    return two_products(top[0], bottom[1], A->mod.n - top[1], bottom[0], A);
}

static inline void multiply_two(nmod_mat_t C, const nmod_mat_t A, const nmod_mat_t B) {
    const ulong a = nmod_mat_entry(B, 0, 0), b = nmod_mat_entry(B, 0, 1);
    const ulong c = nmod_mat_entry(B, 1, 0), d = nmod_mat_entry(B, 1, 1);
    for (slong i = 0; i < 2; i++) {
        const ulong left = nmod_mat_entry(A, i, 0), right = nmod_mat_entry(A, i, 1);
        nmod_mat_entry(C, i, 0) = two_products(left, a, right, c, A);
        nmod_mat_entry(C, i, 1) = two_products(left, b, right, d, A);
    }
}

TL_APART static tl_status multiply(tl_ctrl *dev, nmod_mat_t C, const nmod_mat_t A,
                                   const nmod_mat_t B) {
    TILE_OF(left, A);
    TILE_OF(right, B);
    TL_TILE(product, left.type, C->r, C->c);
    TL_TRY(tl_gemm(dev, 1, left, right, 0, product));
    return get(C, product);
}

tl_status tl_nmod_mat_mul(tl_ctrl *dev, nmod_mat_t C, const nmod_mat_t A, const nmod_mat_t B) {
    TL_NEED_PRODUCT("mul", C, A, B);
    TL_TRY(check_modulus("mul", A->mod.n, B->mod.n));
    TL_TRY(check_modulus("mul", A->mod.n, C->mod.n));
    if (tl_is_large(dev, TL_MIN(A->c, TL_MIN(C->r, C->c)), TL_MODULAR_PRODUCT_ORDER))
        return multiply(dev, C, A, B);
    if (is_two(A) && B->c == 2)
        multiply_two(C, A, B);
    else
        nmod_mat_mul(C, A, B);
    return TL_OK;
}

/* What to take from one factorisation. */
typedef struct {
    enum { RANK, DET, ECHELON, RREF, SOLUTION, INVERSE, NULLSPACE } kind;
    nmod_mat_struct *X;
    const nmod_mat_struct *B;
    tl_elimination found;
    tl_determinant det;
} request;

static tl_status solve(tl_ctrl *dev, const tl_factors *F, const nmod_mat_t B, tl_tile X) {
    TILE_OF(right, B);
    return tl_solve_factored(dev, F, right, X);
}

static tl_status take_basis(tl_ctrl *dev, const tl_factors *F, nmod_mat_t N) {
    TL_UNTIL_END(tl_end_tile) tl_tile basis = {0};
    TL_TRY(tl_nullspace(dev, F, &basis));
    nmod_mat_zero(N);
    return get(N, basis);
}

TL_APART static tl_status eliminate(tl_ctrl *dev, const nmod_mat_t A, request *asked) {
    TILE_OF(lu, A);
    TL_FACTORS_OF(F, dev, lu);
    asked->found = (tl_elimination){F.rank, F.swaps};
    if (asked->kind == RANK)
        return TL_OK;
    if (asked->kind == DET)
        return tl_det_factored(dev, &F, &asked->det);
    if (asked->kind == NULLSPACE)
        return take_basis(dev, &F, asked->X);
    TL_TILE(X, lu.type, asked->X->r, asked->X->c);
    TL_TRY(asked->kind == ECHELON   ? tl_echelon(dev, &F, X)
           : asked->kind == RREF    ? tl_rref(dev, &F, X)
           : asked->kind == INVERSE ? tl_inverse_factored(dev, &F, X)
                                    : solve(dev, &F, asked->B, X));
    return get(asked->X, X);
}

TL_APART static tl_status eliminate_for_rank(tl_ctrl *dev, const nmod_mat_t A, request asked,
                                             slong *rank) {
    TL_TRY(eliminate(dev, A, &asked));
    TL_GIVE(rank, asked.kind == NULLSPACE ? A->c - asked.found.rank : asked.found.rank);
    return TL_OK;
}

static tl_status give(slong *pointer, slong value) {
    TL_GIVE(pointer, value);
    return TL_OK;
}

tl_status tl_nmod_mat_det(tl_ctrl *dev, const nmod_mat_t A, ulong *det) {
    TL_NEED_SQUARE("det", A);
    TL_TRY(check_field("det", A->mod.n, A->mod.n));
    if (!is_large(dev, A))
        return give((slong *)det, (slong)(is_two(A) ? det_of_two(A) : nmod_mat_det(A)));
    request asked = {.kind = DET};
    TL_TRY(eliminate(dev, A, &asked));
    TL_GIVE(det, asked.det.residue);
    return TL_OK;
}

tl_status tl_nmod_mat_rank(tl_ctrl *dev, const nmod_mat_t A, slong *rank) {
    TL_TRY(check_field("rank", A->mod.n, A->mod.n));
    return is_large(dev, A) ? eliminate_for_rank(dev, A, (request){.kind = RANK}, rank)
                            : give(rank, nmod_mat_rank(A));
}

tl_status tl_nmod_mat_echelon(tl_ctrl *dev, nmod_mat_t E, const nmod_mat_t A,
                              tl_elimination *found) {
    TL_NEED_SHAPE("echelon", E, A->r, A->c);
    TL_TRY(check_field("echelon", A->mod.n, E->mod.n));
    request asked = {.kind = ECHELON, .X = E};
    TL_TRY(eliminate(dev, A, &asked));
    TL_GIVE(found, asked.found);
    return TL_OK;
}

tl_status tl_nmod_mat_rref(tl_ctrl *dev, nmod_mat_t A, slong *rank) {
    TL_TRY(check_field("rref", A->mod.n, A->mod.n));
    return is_large(dev, A) ? eliminate_for_rank(dev, A, (request){.kind = RREF, .X = A}, rank)
                            : give(rank, nmod_mat_rref(A));
}

tl_status tl_nmod_mat_solve(tl_ctrl *dev, nmod_mat_t X, const nmod_mat_t A, const nmod_mat_t B,
                            slong *rank) {
    TL_NEED_SHAPE("solve", B, A->r, B->c);
    TL_NEED_SHAPE("solve", X, A->c, B->c);
    TL_TRY(check_field("solve", A->mod.n, B->mod.n));
    TL_TRY(check_field("solve", A->mod.n, X->mod.n));
    if (!is_large(dev, A) && A->r == A->c && B->c && X != A && X != B && nmod_mat_solve(X, A, B))
        return give(rank, A->r);
    return eliminate_for_rank(dev, A, (request){.kind = SOLUTION, .X = X, .B = B}, rank);
}

tl_status tl_nmod_mat_inv(tl_ctrl *dev, nmod_mat_t X, const nmod_mat_t A) {
    TL_NEED_SQUARE("inv", A);
    TL_NEED_SHAPE("inv", X, A->r, A->r);
    TL_TRY(check_field("inv", A->mod.n, X->mod.n));
    if (is_large(dev, A))
        return eliminate(dev, A, &(request){.kind = INVERSE, .X = X});
    return nmod_mat_inv(X, A) ? TL_OK : tl_singular();
}

tl_status tl_nmod_mat_nullspace(tl_ctrl *dev, nmod_mat_t N, const nmod_mat_t A, slong *nullity) {
    TL_NEED_SHAPE("nullspace", N, A->c, A->c);
    TL_TRY(check_field("nullspace", A->mod.n, N->mod.n));
    if (!is_large(dev, A) && A->r && A->c)
        return give(nullity, nmod_mat_nullspace(N, A));
    return eliminate_for_rank(dev, A, (request){.kind = NULLSPACE, .X = N}, nullity);
}

TL_APART static tl_status charpoly_on_device(tl_ctrl *dev, nmod_poly_t polynomial,
                                             const nmod_mat_t A) {
    TILE_OF(tile, A);
    TL_TILE(coefficients, tile.type, 1, A->r + 1);
    TL_TRY(tl_charpoly(dev, tile, coefficients));
    tl_words words;
    TL_TRY(tl_words_to_read(coefficients, &words));
    nmod_poly_zero(polynomial);
    for (slong k = 0; k <= A->r; k++)
        nmod_poly_set_coeff_ui(polynomial, A->r - k, tl_word_at(words, 0, k));
    return TL_OK;
}

tl_status tl_nmod_mat_charpoly(tl_ctrl *dev, nmod_poly_t polynomial, const nmod_mat_t A) {
    TL_NEED_SQUARE("charpoly", A);
    TL_TRY(check_field("charpoly", A->mod.n, polynomial->mod.n));
    if (is_large(dev, A))
        return charpoly_on_device(dev, polynomial, A);
    if (!is_two(A) || polynomial->alloc < 3) {
        nmod_mat_charpoly(polynomial, A);
        return TL_OK;
    }
    const ulong p = A->mod.n;
    const ulong trace = tl_mod_trim(nmod_mat_entry(A, 0, 0) + nmod_mat_entry(A, 1, 1), p);
    polynomial->coeffs[0] = det_of_two(A);
    polynomial->coeffs[1] = tl_mod_trim(p - trace, p);
    polynomial->coeffs[2] = 1;
    polynomial->length = 3;
    return TL_OK;
}
