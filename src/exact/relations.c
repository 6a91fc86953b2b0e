/* Elimination modulo a prime proposes pivot rows and columns. Their minor is not 0 modulo p, so the
 * rank is at least their number. Lifting expresses other columns in the pivots on those rows, and
 * an exact product checks the remaining rows. If every column passes, the rank is no larger. If
 * each also uses only pivots to its left, they are the pivots of the reduced form, which is unique.
 * A failed check means that p divides some minor, which only finitely many primes do. */
#include "exact/relations.h"
#include "exact/check.h"
#include "exact/lift.h"
#include "exact/primes.h"
#include "exact/residues.h"
#include "exact/route.h"
#include <string.h>

void tl_start_relations(tl_relations *found) {
    *found = (tl_relations){.den = {1}};
    fmpz_mat_init(found->W, 0, 0);
}

void tl_end_relations(tl_relations *found) {
    free(found->columns);
    fmpz_mat_clear(found->W);
    fmpz_clear(found->den);
}

static void resize(fmpz_mat_t W, slong rows, slong cols) {
    fmpz_mat_clear(W);
    fmpz_mat_init(W, rows, cols);
}

/* Lists the columns without a pivot after the pivots. */
static void list_others(tl_relations *found, slong cols) {
    for (slong j = 0, pivot = 0, other = found->rank; j < cols; j++)
        if (pivot < found->rank && found->columns[pivot] == j)
            pivot++;
        else
            found->columns[other++] = j;
}

/* A's columns in a list, then all of B's unless it is null. */
typedef struct {
    const fmpz_mat_struct *A, *B;
    const slong *columns;
    slong count;
} selection;

static slong width_of(selection chosen) {
    return chosen.count + (chosen.B ? chosen.B->c : 0);
}

/* Null rows or columns mean all of them, in order. */
static void gather(fmpz_mat_t to, selection from, const slong *rows) {
    for (slong i = 0; i < to->r; i++) {
        const slong row = rows ? rows[i] : i;
        for (slong j = 0; j < to->c; j++)
            fmpz_set(fmpz_mat_entry(to, i, j),
                     j < from.count
                         ? fmpz_mat_entry(from.A, row, from.columns ? from.columns[j] : j)
                         : fmpz_mat_entry(from.B, row, j - from.count));
    }
}

/* ---- By FLINT ---- */

static tl_status find_on_host(tl_relations *found, const fmpz_mat_t A, const fmpz_mat_t B) {
    const selection all = {A, B, NULL, A->c};
    TL_INTEGERS(R, A->r, width_of(all));
    if (B)
        gather(R, all, NULL);
    if (R->r && R->c)
        found->rank = fmpz_mat_rref(R, found->den, B ? R : A);
    if (!found->rank)
        fmpz_one(found->den);
    for (slong i = 0, j = 0; i < found->rank; found->columns[i++] = j) {
        while (fmpz_is_zero(fmpz_mat_entry(R, i, j)))
            j++;
        if (j >= A->c)
            return tl_inconsistent();
    }
    list_others(found, A->c);
    resize(found->W, found->rank, R->c - found->rank);
    for (slong i = 0; i < found->rank; i++)
        for (slong k = found->rank; k < R->c; k++)
            fmpz_swap(fmpz_mat_entry(found->W, i, k - found->rank),
                      fmpz_mat_entry(R, i, k < A->c ? found->columns[k] : k));
    return TL_OK;
}

/* ---- On the controller ---- */

static tl_status propose(tl_ctrl *dev, tl_relations *found, slong *rows, tl_measured A, ulong p) {
    TL_IMAGE(lu, A, p);
    TL_FACTORS_OF(F, dev, lu);
    found->rank = F.rank;
    memcpy(rows, F.row_order, (size_t)lu.rows * sizeof *rows);
    memcpy(found->columns, F.pivots, (size_t)F.rank * sizeof *rows);
    list_others(found, lu.cols);
    return TL_OK;
}

/* How many of the columns without a pivot the proof needs, from the left. */
static slong columns_needed(const tl_relations *found, const fmpz_mat_t A, tl_goal goal) {
    const slong rank = found->rank, others = A->c - rank;
    if (goal == TL_FIND_ALL)
        return others;
    if (rank < A->r)
        return goal == TL_FIND_ANY ? TL_MIN(others, 1) : others;
    return goal == TL_FIND_PIVOTS ? found->columns[rank - 1] + 1 - rank : 0;
}

static tl_status express(tl_ctrl *dev, tl_relations *found, selection others, const slong *rows) {
    const slong rank = found->rank;
    resize(found->W, rank, width_of(others));
    fmpz_one(found->den);
    if (!rank || !found->W->c)
        return TL_OK;
    TL_INTEGERS(minor, rank, rank);
    gather(minor, (selection){others.A, NULL, found->columns, rank}, rows);
    gather(found->W, others, rows);
    if (tl_suits_device(dev, minor, TL_SOLVE_ORDER))
        return tl_lift(dev, found->W, found->den, minor, found->W, TL_IS_REGULAR);
    TL_INTEGERS(W, rank, found->W->c);
    fmpz_mat_solve(W, found->den, minor, found->W);
    fmpz_mat_swap(W, found->W);
    return TL_OK;
}

static bool uses_later_pivots(const tl_relations *found, selection others) {
    for (slong k = 0; k < others.count; k++)
        for (slong i = found->rank - 1; i >= 0 && found->columns[i] > others.columns[k]; i--)
            if (!fmpz_is_zero(fmpz_mat_entry(found->W, i, k)))
                return true;
    return false;
}

/* Lowers good to the first column of W that some row without a pivot contradicts. */
static tl_status check_other_rows(tl_ctrl *dev, const tl_relations *found, selection others,
                                  const slong *rows, slong *good) {
    const slong rank = found->rank, count = others.A->r - rank;
    if (!count || !*good)
        return TL_OK;
    TL_INTEGERS(pivots, count, rank);
    TL_INTEGERS(wanted, count, found->W->c);
    TL_INTEGERS(product, count, found->W->c);
    gather(pivots, (selection){others.A, NULL, found->columns, rank}, rows + rank);
    gather(wanted, others, rows + rank);
    fmpz_mat_scalar_mul_fmpz(wanted, wanted, found->den);
    TL_TRY(tl_fmpz_mat_mul(dev, product, pivots, found->W));
    for (slong i = 0; i < count; i++)
        for (slong k = 0; k < *good; k++)
            if (!fmpz_equal(fmpz_mat_entry(product, i, k), fmpz_mat_entry(wanted, i, k)))
                *good = k;
    return TL_OK;
}

static tl_status find_on_device(tl_ctrl *dev, tl_relations *found, const fmpz_mat_t A,
                                const fmpz_mat_t B, tl_goal goal) {
    const tl_measured measured = {A, tl_bits_of(A)};
    TL_ZEROS(slong, rows, A->r);
    for (ulong p = UWORD(1) << TL_NARROW_BITS;;) {
        p = tl_prime_below(p);
        TL_TRY(propose(dev, found, rows, measured, p));
        const selection others = {A, B, found->columns + found->rank,
                                  columns_needed(found, A, goal)};
        TL_TRY(express(dev, found, others, rows));
        if (goal >= TL_FIND_PIVOTS && uses_later_pivots(found, others))
            continue;
        slong good = found->W->c;
        TL_TRY(check_other_rows(dev, found, others, rows, &good));
        if (good >= others.count)
            return good == found->W->c ? TL_OK : tl_inconsistent();
    }
}

tl_status tl_find_relations(tl_ctrl *dev, tl_relations *found, const fmpz_mat_t A,
                            const fmpz_mat_t B, tl_goal goal) {
    if (!(found->columns = calloc((size_t)A->c + 1, sizeof(slong))))
        return tl_no_memory();
    return tl_suits_device(dev, A, TL_RELATIONS_ORDER) ? find_on_device(dev, found, A, B, goal)
                                                       : find_on_host(found, A, B);
}

void tl_take_basis(fmpz_mat_t N, tl_relations *found) {
    for (slong k = 0; k < found->W->c; k++)
        fmpz_set(fmpz_mat_entry(N, found->columns[found->rank + k], k), found->den);
    for (slong i = 0; i < found->rank; i++)
        for (slong k = 0; k < found->W->c; k++) {
            fmpz *entry = fmpz_mat_entry(N, found->columns[i], k);
            fmpz_swap(entry, fmpz_mat_entry(found->W, i, k));
            fmpz_neg(entry, entry);
        }
}
