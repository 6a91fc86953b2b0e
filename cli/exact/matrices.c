#include "exact/matrices.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

outcome require_room(int64_t rows, int64_t cols) {
    /* With the matrix as it was read, and the library's copies in integers and residues. */
    static const double bytes_per_entry = 48, small_bytes = 32e6;
    const double bytes = bytes_per_entry * (double)rows * (double)cols;
    if (bytes < small_bytes || bytes <= (double)tl_usable_memory())
        return DONE;
    return fail(BAD_INPUT,
                "an exact matrix of %" PRId64 " x %" PRId64
                " entries needs at least %.3g GB, but the memory limit is %.3g GB",
                rows, cols, bytes / 1e9, (double)tl_usable_memory() / 1e9);
}

void reduce_long_fractions(tl_dense *matrix) {
    enum { SHORT_TEXT = 19 };
    FLINT_VARIABLE(fmpq, value);
    for (int64_t k = 0; matrix->type == TL_TEXT && k < matrix->rows * matrix->cols; k++) {
        char *text = ((char **)matrix->data)[k];
        if (!text || strlen(text) < SHORT_TEXT || !strchr(text, '/'))
            continue;
        fmpq_set_str(value, text, 10);
        fmpq_canonicalise(value);
        char *reduced = fmpq_get_str(NULL, 10, value);
        memcpy(text, reduced, strlen(reduced) + 1); /* which is no longer */
        flint_free(reduced);
    }
}

void read_rationals(fmpq_mat_t A, const tl_dense *from, int64_t first) {
    const bool by_rows = from->order == TL_ROW_MAJOR;
    char buffer[TL_ENTRY_BYTES];
    for (slong i = 0; i < A->r; i++)
        for (slong j = 0, col = first; j < A->c; j++, col++) {
            const int64_t index = by_rows ? i * from->cols + col : col * from->rows + i;
            if (from->type == TL_I64)
                fmpz_set_si(fmpq_mat_entry_num(A, i, j), ((const int64_t *)from->data)[index]);
            else
                fmpq_set_str(fmpq_mat_entry(A, i, j), tl_dense_text(from, i, col, buffer), 10);
        }
}

static bool fits_words(const fmpq_mat_t A) {
    for (slong i = 0; i < A->r; i++)
        for (slong j = 0; j < A->c; j++)
            if (!fmpz_is_one(fmpq_mat_entry_den(A, i, j)) ||
                !fmpz_fits_si(fmpq_mat_entry_num(A, i, j)))
                return false;
    return true;
}

static outcome make_room_for_digits(spelled *made, const fmpq_mat_t A) {
    size_t bytes = 1;
    for (slong i = 0; i < A->r; i++)
        for (slong j = 0; j < A->c; j++)
            bytes += fmpz_sizeinbase(fmpq_mat_entry_num(A, i, j), 10) +
                     fmpz_sizeinbase(fmpq_mat_entry_den(A, i, j), 10) + strlen("-/") + 1;
    /* The numbers themselves take 5/12 as much. */
    if (bytes + bytes / 2 > tl_usable_memory() || !(made->digits = malloc(bytes)))
        return fail(MACHINE_FAILED, "there is no memory for the result's %.3g GB of digits",
                    (double)bytes / 1e9);
    return DONE;
}

outcome spell(spelled *made, const fmpq_mat_t A) {
    const bool in_words = fits_words(A);
    TRY(outcome_of(tl_dense_new(in_words ? TL_I64 : TL_TEXT, A->r, A->c, &made->dense)));
    TRY(in_words ? DONE : make_room_for_digits(made, A));
    char *to = made->digits;
    for (slong i = 0; i < A->r; i++)
        for (slong j = 0; j < A->c; j++) {
            const fmpq *entry = fmpq_mat_entry(A, i, j);
            if (in_words) {
                ((int64_t *)made->dense.data)[i * A->c + j] = fmpz_get_si(fmpq_numref(entry));
            } else if (!fmpq_is_zero(entry)) {
                ((char **)made->dense.data)[i * A->c + j] = fmpq_get_str(to, 10, entry);
                to += strlen(to) + 1;
            }
        }
    return DONE;
}

void end_spelled(spelled *gone) {
    tl_dense_free(&gone->dense);
    free(gone->digits);
}

outcome report_rationals(algebra *job, const fmpq_mat_t A) {
    SPELLED(result, A);
    return report_matrix(job->asked, &result.dense, json_object_get(job->facts));
}
