/* Rational matrices, through integer ones with their denominators cleared. */
#include "exact/check.h"
#include "exact/echelon.h"
#include "exact/relations.h"

/* Declares Z, whose rows are those of A times the entries of scales. */
#define CLEARED_ROWS(Z, scales, A)                                                                 \
    TL_INTEGERS(Z, A->r, A->c);                                                                    \
    TL_INTEGERS(scales, 1, A->r);                                                                  \
    clear_rows(Z, scales->entries, A)

static bool is_whole(const fmpq *row, slong count) {
    for (slong j = 0; j < count; j++)
        if (!fmpz_is_one(fmpq_denref(&row[j])))
            return false;
    return true;
}

/* Raises scale to a common denominator of row i too. */
static void join_denominators(fmpz_t scale, const fmpq_mat_t A, slong i) {
    if (A->c && !is_whole(fmpq_mat_entry(A, i, 0), A->c))
        for (slong j = 0; j < A->c; j++)
            fmpz_lcm(scale, scale, fmpq_mat_entry_den(A, i, j));
}

static void scale_row(fmpz_mat_t Z, const fmpq_mat_t A, slong i, const fmpz_t scale) {
    for (slong j = 0; j < A->c; j++) {
        fmpz *to = fmpz_mat_entry(Z, i, j);
        if (fmpz_is_one(scale)) {
            fmpz_set(to, fmpq_mat_entry_num(A, i, j));
        } else {
            fmpz_divexact(to, scale, fmpq_mat_entry_den(A, i, j));
            fmpz_mul(to, to, fmpq_mat_entry_num(A, i, j));
        }
    }
}

static void clear_rows(fmpz_mat_t Z, fmpz *scales, const fmpq_mat_t A) {
    for (slong i = 0; i < A->r; i++) {
        fmpz_one(&scales[i]);
        join_denominators(&scales[i], A, i);
        scale_row(Z, A, i, &scales[i]);
    }
}

/* A divisor of den that holds all it shares with any entry of the row, since each such factor
 * divides their product. It is usually small, and so makes the greatest common divisors cheap. */
static void shared_factors(fmpz_t shared, const fmpz *row, slong count, const fmpz_t den) {
    enum { LONG_WORDS = 3 };
    fmpz_abs(shared, den);
    if (fmpz_size(den) < LONG_WORDS || count < 4)
        return;
    TL_INTEGER(product);
    fmpz_one(product);
    for (slong j = 0; j < count && !fmpz_is_zero(product); j++)
        if (!fmpz_is_zero(&row[j]) && !fmpz_equal(&row[j], den)) {
            fmpz_mul(product, product, &row[j]);
            fmpz_mod(product, product, shared);
        }
    fmpz_gcd(shared, product, den);
}

/* Row i of X becomes that of N over den, in lowest terms. That of N is spent. */
static void divide_row(fmpq_mat_t X, fmpz_mat_t N, slong i, const fmpz_t den) {
    TL_INTEGER(shared);
    TL_INTEGER(common);
    if (N->c)
        shared_factors(shared, fmpz_mat_entry(N, i, 0), N->c, den);
    for (slong j = 0; j < N->c; j++) {
        fmpq *x = fmpq_mat_entry(X, i, j);
        fmpz *above = fmpz_mat_entry(N, i, j);
        if (fmpz_is_zero(above) || fmpz_equal(above, den)) {
            fmpq_set_si(x, !fmpz_is_zero(above), 1);
            continue;
        }
        fmpz_gcd(common, above, shared);
        if (fmpz_sgn(den) < 0)
            fmpz_neg(common, common);
        fmpz_swap(fmpq_numref(x), above);
        if (!fmpz_is_one(common))
            fmpz_divexact(fmpq_numref(x), fmpq_numref(x), common);
        fmpz_divexact(fmpq_denref(x), den, common);
    }
}

/* Every fraction gets a denominator of its own. */
static tl_status divide(fmpq_mat_t X, fmpz_mat_t N, const fmpz_t den) {
    double count = 0;
    for (slong i = 0; i < N->r && COEFF_IS_MPZ(*den); i++)
        for (slong j = 0; j < N->c; j++)
            count += !fmpz_is_zero(fmpz_mat_entry(N, i, j));
    TL_TRY(tl_need_memory("result", 2 * tl_bytes_of_integers(count, (double)fmpz_bits(den)), 0));
    for (slong i = 0; i < N->r; i++)
        divide_row(X, N, i, den);
    return TL_OK;
}

tl_status tl_fmpq_mat_mul(tl_ctrl *dev, fmpq_mat_t C, const fmpq_mat_t A, const fmpq_mat_t B) {
    TL_NEED_PRODUCT("mul", C, A, B);
    if (!A->r || !A->c || !B->c) {
        fmpq_mat_zero(C);
        return TL_OK;
    }
    CLEARED_ROWS(left, row_scales, A);
    TL_INTEGERS(right, B->r, B->c);
    TL_INTEGERS(column_scales, 1, B->c);
    TL_INTEGERS(product, C->r, C->c);
    fmpq_mat_get_fmpz_mat_colwise(right, column_scales->entries, B);
    TL_TRY(tl_fmpz_mat_mul(dev, product, left, right));
    for (slong i = 0; i < C->r; i++)
        for (slong j = 0; j < C->c; j++) {
            fmpq *entry = fmpq_mat_entry(C, i, j);
            fmpz_swap(fmpq_numref(entry), fmpz_mat_entry(product, i, j));
            fmpz_mul(fmpq_denref(entry), &row_scales->entries[i], &column_scales->entries[j]);
            if (!fmpz_is_one(fmpq_denref(entry)))
                fmpq_canonicalise(entry);
        }
    return TL_OK;
}

tl_status tl_fmpq_mat_det(tl_ctrl *dev, fmpq_t det, const fmpq_mat_t A) {
    TL_NEED_SQUARE("det", A);
    CLEARED_ROWS(Z, scales, A);
    TL_INTEGER(above);
    TL_TRY(tl_fmpz_mat_det(dev, above, Z));
    fmpz_swap(fmpq_numref(det), above);
    _fmpz_vec_prod(fmpq_denref(det), scales->entries, A->r);
    fmpq_canonicalise(det);
    return TL_OK;
}

tl_status tl_fmpq_mat_rank(tl_ctrl *dev, const fmpq_mat_t A, slong *rank) {
    CLEARED_ROWS(Z, scales, A);
    return tl_fmpz_mat_rank(dev, Z, rank);
}

tl_status tl_fmpq_mat_echelon(tl_ctrl *dev, fmpq_mat_t E, const fmpq_mat_t A,
                              tl_elimination *found) {
    TL_NEED_SHAPE("echelon", E, A->r, A->c);
    CLEARED_ROWS(Z, scales, A);
    TL_ZEROS(slong, order, A->r);
    tl_elimination steps;
    TL_TRY(tl_echelon_in_order(dev, Z, Z, order, &steps));
    TL_INTEGER(pivot);
    TL_INTEGER(den);
    fmpz_one(pivot);
    fmpq_mat_zero(E);
    for (slong i = 0, j = 0; i < steps.rank; i++) {
        fmpz_mul(den, pivot, &scales->entries[order[i]]);
        while (fmpz_is_zero(fmpz_mat_entry(Z, i, j)))
            j++;
        fmpz_set(pivot, fmpz_mat_entry(Z, i, j));
        divide_row(E, Z, i, den);
    }
    TL_GIVE(found, steps);
    return TL_OK;
}

tl_status tl_fmpq_mat_rref(tl_ctrl *dev, fmpq_mat_t R, const fmpq_mat_t A, slong *rank) {
    TL_NEED_SHAPE("rref", R, A->r, A->c);
    CLEARED_ROWS(Z, scales, A);
    TL_INTEGER(den);
    TL_TRY(tl_fmpz_mat_rref(dev, Z, den, Z, rank));
    return divide(R, Z, den);
}

tl_status tl_fmpq_mat_solve(tl_ctrl *dev, fmpq_mat_t X, const fmpq_mat_t A, const fmpq_mat_t B,
                            slong *rank) {
    TL_NEED_SHAPE("solve", B, A->r, B->c);
    TL_NEED_SHAPE("solve", X, A->c, B->c);
    TL_INTEGERS(left, A->r, A->c);
    TL_INTEGERS(right, B->r, B->c);
    TL_INTEGERS(N, X->r, X->c);
    TL_INTEGER(den);
    for (slong i = 0; i < A->r; i++) {
        fmpz_one(den);
        join_denominators(den, A, i);
        join_denominators(den, B, i);
        scale_row(left, A, i, den);
        scale_row(right, B, i, den);
    }
    TL_TRY(tl_fmpz_mat_solve(dev, N, den, left, right, rank));
    return divide(X, N, den);
}

tl_status tl_fmpq_mat_inv(tl_ctrl *dev, fmpq_mat_t X, const fmpq_mat_t A) {
    TL_NEED_SQUARE("inv", A);
    TL_NEED_SHAPE("inv", X, A->r, A->r);
    if (A->r <= 2) /* FLINT has formulas for these */
        return fmpq_mat_inv(X, A) ? TL_OK : tl_singular();
    CLEARED_ROWS(Z, scales, A);
    TL_INTEGER(den);
    TL_TRY(tl_fmpz_mat_inv(dev, Z, den, Z));
    for (slong j = 0; j < A->r; j++)
        for (slong i = 0; i < A->r && !fmpz_is_one(&scales->entries[j]); i++)
            fmpz_mul(fmpz_mat_entry(Z, i, j), fmpz_mat_entry(Z, i, j), &scales->entries[j]);
    return divide(X, Z, den);
}

tl_status tl_fmpq_mat_nullspace(tl_ctrl *dev, fmpq_mat_t N, const fmpq_mat_t A) {
    CLEARED_ROWS(Z, scales, A);
    TL_RELATIONS(found);
    TL_TRY(tl_find_relations(dev, &found, Z, NULL, TL_FIND_ALL));
    const double entries = (double)A->c * (double)found.W->c;
    TL_TRY(tl_need_memory("basis", entries * sizeof(fmpq), entries * sizeof(fmpz)));
    TL_INTEGERS(multiples, A->c, found.W->c);
    TL_RATIONALS(basis, A->c, found.W->c);
    tl_take_basis(multiples, &found);
    TL_TRY(divide(basis, multiples, found.den));
    fmpq_mat_swap(N, basis);
    return TL_OK;
}

/* With Z = d A, det(x I - A) is det(d x I - Z) over d^n. */
tl_status tl_fmpq_mat_charpoly(tl_ctrl *dev, fmpq_poly_t polynomial, const fmpq_mat_t A) {
    TL_NEED_SQUARE("charpoly", A);
    TL_INTEGERS(Z, A->r, A->r);
    TL_INTEGER(den);
    TL_INTEGER(power);
    TL_POLYNOMIAL(scaled);
    fmpz_one(den);
    for (slong i = 0; i < A->r; i++)
        join_denominators(den, A, i);
    const double entries = (double)A->r * (double)A->r, bits = (double)fmpz_bits(den);
    TL_TRY(tl_need_memory("polynomial", entries * bits / 8, tl_bytes_of_integers(entries, bits)));
    for (slong i = 0; i < A->r; i++)
        scale_row(Z, A, i, den);
    TL_TRY(tl_fmpz_mat_charpoly(dev, scaled, Z));
    fmpz_one(power);
    for (slong k = 1; k <= A->r && !fmpz_is_one(den); k++) {
        fmpz_mul(power, power, den);
        fmpz_mul(&scaled->coeffs[k], &scaled->coeffs[k], power);
    }
    fmpq_poly_set_fmpz_poly(polynomial, scaled);
    fmpq_poly_scalar_div_fmpz(polynomial, polynomial, power);
    return TL_OK;
}
