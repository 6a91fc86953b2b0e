/* What follows from the relations between an integer matrix's columns. */
#include "exact/check.h"
#include "exact/lift.h"
#include "exact/relations.h"
#include "exact/two.h"

TL_APART static tl_status rank_on_device(tl_ctrl *dev, const fmpz_mat_t A, slong *rank) {
    /* The certificate has a column for each one without a pivot, so fewer columns are better. */
    const bool is_wide = A->c > A->r;
    TL_INTEGERS(transposed, is_wide ? A->c : 0, is_wide ? A->r : 0);
    if (is_wide)
        fmpz_mat_transpose(transposed, A);
    TL_RELATIONS(found);
    TL_TRY(tl_find_relations(dev, &found, is_wide ? transposed : A, NULL, TL_FIND_RANK));
    TL_GIVE(rank, found.rank);
    return TL_OK;
}

tl_status tl_fmpz_mat_rank(tl_ctrl *dev, const fmpz_mat_t A, slong *rank) {
    if (tl_suits_device(dev, A, TL_RELATIONS_ORDER))
        return rank_on_device(dev, A, rank);
    const slong found = fmpz_mat_rank(A);
    TL_GIVE(rank, found);
    return TL_OK;
}

TL_APART static tl_status rref_on_device(tl_ctrl *dev, fmpz_mat_t R, fmpz_t den, const fmpz_mat_t A,
                                         slong *rank) {
    TL_RELATIONS(found);
    TL_TRY(tl_find_relations(dev, &found, A, NULL, TL_FIND_ALL));
    fmpz_mat_zero(R);
    for (slong i = 0; i < found.rank; i++) {
        fmpz_set(fmpz_mat_entry(R, i, found.columns[i]), found.den);
        for (slong k = 0; k < found.W->c; k++)
            fmpz_swap(fmpz_mat_entry(R, i, found.columns[found.rank + k]),
                      fmpz_mat_entry(found.W, i, k));
    }
    fmpz_swap(den, found.den);
    TL_GIVE(rank, found.rank);
    return TL_OK;
}

static slong rref_of_two(fmpz_mat_t R, fmpz_t den, tl_two x) {
    const bool is_regular = tl_det_of_two(x) != 0;
    const tl_two row = x.a || x.b ? (tl_two){x.a, x.b, 0, 0} : (tl_two){x.c, x.d, 0, 0};
    const slong pivot = row.a ? row.a : row.b;
    tl_set_two(R, is_regular ? (tl_two){1, 0, 0, 1} : row);
    tl_set_short(den, is_regular || !pivot ? 1 : pivot);
    return is_regular + (pivot != 0);
}

tl_status tl_fmpz_mat_rref(tl_ctrl *dev, fmpz_mat_t R, fmpz_t den, const fmpz_mat_t A,
                           slong *rank) {
    TL_NEED_SHAPE("rref", R, A->r, A->c);
    if (tl_suits_device(dev, A, TL_RELATIONS_ORDER))
        return rref_on_device(dev, R, den, A, rank);
    tl_two x;
    const slong found = tl_get_two(A, &x) ? rref_of_two(R, den, x)
                        : A->r && A->c    ? fmpz_mat_rref(R, den, A)
                                          : 0;
    if (!found)
        fmpz_one(den);
    TL_GIVE(rank, found);
    return TL_OK;
}

TL_APART static tl_status nullspace_by_relations(tl_ctrl *dev, fmpz_mat_t N, const fmpz_mat_t A,
                                                 slong *nullity) {
    TL_RELATIONS(found);
    TL_TRY(tl_find_relations(dev, &found, A, NULL, TL_FIND_ALL));
    fmpz_mat_zero(N);
    tl_take_basis(N, &found);
    TL_GIVE(nullity, A->c - found.rank);
    return TL_OK;
}

tl_status tl_fmpz_mat_nullspace(tl_ctrl *dev, fmpz_mat_t N, const fmpz_mat_t A, slong *nullity) {
    TL_NEED_SHAPE("nullspace", N, A->c, A->c);
    if (!A->r || !A->c || tl_suits_device(dev, A, TL_RELATIONS_ORDER))
        return nullspace_by_relations(dev, N, A, nullity);
    const slong found = fmpz_mat_nullspace(N, A);
    TL_GIVE(nullity, found);
    return TL_OK;
}

TL_APART static tl_status solve_any_shape(tl_ctrl *dev, fmpz_mat_t X, fmpz_t den,
                                          const fmpz_mat_t A, const fmpz_mat_t B, slong *rank) {
    TL_RELATIONS(found);
    TL_TRY(tl_find_relations(dev, &found, A, B, TL_FIND_PIVOTS));
    fmpz_mat_zero(X);
    for (slong i = 0; i < found.rank; i++)
        for (slong j = 0; j < X->c; j++)
            fmpz_swap(fmpz_mat_entry(X, found.columns[i], j),
                      fmpz_mat_entry(found.W, i, found.W->c - X->c + j));
    fmpz_swap(den, found.den);
    TL_GIVE(rank, found.rank);
    return TL_OK;
}

TL_APART static bool solve_apart(fmpz_mat_t X, fmpz_t den, const fmpz_mat_t A, const fmpz_mat_t B) {
    TL_INTEGERS(apart, X->r, X->c);
    if (!fmpz_mat_solve(apart, den, A, B))
        return false;
    fmpz_mat_swap_entrywise(X, apart);
    return true;
}

/* For one column FLINT lifts too, and takes long entries better. */
static bool lifting_pays(const tl_ctrl *dev, const fmpz_mat_t A, const fmpz_mat_t B) {
    enum { SOONER = 6 };
    return tl_suits_device(dev, A, TL_SOLVE_ORDER) &&
           (B->c > 1 || !tl_is_huge(SOONER * tl_bits_of(A), A->r));
}

static bool solve_two(fmpz_mat_t X, fmpz_t den, const fmpz_mat_t A, const fmpz_mat_t B) {
    tl_two x;
    if (B->c != 1 || !tl_get_two(A, &x) || !tl_det_of_two(x))
        return false;
    const slong top = *fmpz_mat_entry(B, 0, 0), bottom = *fmpz_mat_entry(B, 1, 0);
    if (!tl_are_short(top, bottom))
        return false;
    tl_set_short(fmpz_mat_entry(X, 0, 0), x.d * top - x.b * bottom);
    tl_set_short(fmpz_mat_entry(X, 1, 0), x.a * bottom - x.c * top);
    tl_set_short(den, tl_det_of_two(x));
    return true;
}

tl_status tl_fmpz_mat_solve(tl_ctrl *dev, fmpz_mat_t X, fmpz_t den, const fmpz_mat_t A,
                            const fmpz_mat_t B, slong *rank) {
    TL_NEED_SHAPE("solve", B, A->r, B->c);
    TL_NEED_SHAPE("solve", X, A->c, B->c);
    if (A->r != A->c || !B->r || !B->c)
        return solve_any_shape(dev, X, den, A, B, rank);
    TL_GIVE(rank, A->r);
    if (solve_two(X, den, A, B))
        return TL_OK;
    tl_status status = TL_OK;
    if (lifting_pays(dev, A, B))
        status = tl_lift(dev, X, den, A, B, TL_MAY_BE_SINGULAR);
    else if (!(X == A || X == B ? solve_apart(X, den, A, B) : fmpz_mat_solve(X, den, A, B)))
        status = TL_SINGULAR;
    return status == TL_SINGULAR ? solve_any_shape(dev, X, den, A, B, rank) : status;
}

TL_APART static tl_status invert_on_device(tl_ctrl *dev, fmpz_mat_t X, fmpz_t den,
                                           const fmpz_mat_t A) {
    TL_INTEGERS(identity, A->r, A->r);
    fmpz_mat_one(identity);
    const tl_status status = tl_lift(dev, X, den, A, identity, TL_MAY_BE_SINGULAR);
    if (status != TL_SINGULAR)
        return status;
    TL_RELATIONS(found);
    TL_TRY(tl_find_relations(dev, &found, A, NULL, TL_FIND_ANY));
    return found.rank < A->r ? tl_singular() : tl_lift(dev, X, den, A, identity, TL_IS_REGULAR);
}

tl_status tl_fmpz_mat_inv(tl_ctrl *dev, fmpz_mat_t X, fmpz_t den, const fmpz_mat_t A) {
    TL_NEED_SQUARE("inv", A);
    TL_NEED_SHAPE("inv", X, A->r, A->r);
    tl_two x;
    if (tl_get_two(A, &x)) {
        tl_set_two(X, (tl_two){x.d, -x.b, -x.c, x.a});
        tl_set_short(den, tl_det_of_two(x));
        return *den ? TL_OK : tl_singular();
    }
    if (tl_suits_device(dev, A, TL_SOLVE_ORDER))
        return invert_on_device(dev, X, den, A);
    return fmpz_mat_inv(X, den, A) ? TL_OK : tl_singular();
}
