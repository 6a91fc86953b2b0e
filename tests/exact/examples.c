#include "examples.h"

enum { JUNK = 77 };

int rounds(int on_cpu) {
    return device_is("cpu") || environment_number("TL_TEST_FULL", 0) ? on_cpu : on_cpu / 25 + 1;
}

void frame(framed *made, slong rows, slong cols) {
    fmpz_mat_init(made->whole, rows + 2, cols + 2);
    for (slong i = 0; i < rows + 2; i++) {
        for (slong j = 0; j < cols + 2; j++)
            fmpz_set_si(fmpz_mat_entry(made->whole, i, j), JUNK);
        fmpz_mat_swap_rows(made->whole, NULL, i, random_between(0, i));
    }
    fmpz_mat_window_init(made->view, made->whole, 1, 1, rows + 1, cols + 1);
}

void unframe(framed *gone) {
    const slong rows = gone->whole->r, cols = gone->whole->c;
    for (slong i = 0; i < rows; i++)
        for (slong j = 0; j < cols; j++)
            if (!i || !j || i == rows - 1 || j == cols - 1)
                assert_true(fmpz_equal_si(fmpz_mat_entry(gone->whole, i, j), JUNK));
    fmpz_mat_window_clear(gone->view);
    fmpz_mat_clear(gone->whole);
}

void random_integer(fmpz_t x, slong bits) {
    fmpz_zero(x);
    for (slong done = 0; done < bits; done += FLINT_BITS) {
        fmpz_mul_2exp(x, x, FLINT_BITS);
        fmpz_add_ui(x, x, random_bits());
    }
    fmpz_fdiv_r_2exp(x, x, bits);
    if (random_one_in(2))
        fmpz_neg(x, x);
}

void random_entries(fmpz_mat_t A, slong bits, int zeros_one_in) {
    for (slong i = 0; i < A->r; i++)
        for (slong j = 0; j < A->c; j++)
            random_integer(fmpz_mat_entry(A, i, j),
                           zeros_one_in && random_one_in(zeros_one_in) ? 0 : bits);
}

void random_structure(fmpz_mat_t A, slong bits) {
    if (random_one_in(2)) {
        random_entries(A, bits, 2 * random_one_in(2));
        return;
    }
    const slong rank = random_between(0, TL_MIN(A->r, A->c));
    TL_INTEGERS(left, A->r, rank);
    TL_INTEGERS(right, rank, A->c);
    random_entries(left, bits / 2 + 1, 2);
    random_entries(right, bits / 2 + 1, 2);
    fmpz_mat_mul_classical(A, left, right);
}

static void clear_entry(fmpq_mat_t A, slong row, slong pivot_row, slong col) {
    fmpq_t factor;
    fmpq_init(factor);
    fmpq_div(factor, fmpq_mat_entry(A, row, col), fmpq_mat_entry(A, pivot_row, col));
    for (slong j = col; j < A->c; j++)
        fmpq_submul(fmpq_mat_entry(A, row, j), factor, fmpq_mat_entry(A, pivot_row, j));
    fmpq_clear(factor);
}

tl_elimination schoolbook_echelon(fmpq_mat_t A) {
    tl_elimination found = {0, 0};
    for (slong col = 0; col < A->c; col++)
        for (slong row = found.rank; row < A->r; row++) {
            if (fmpq_is_zero(fmpq_mat_entry(A, row, col)))
                continue;
            found.swaps += row != found.rank;
            fmpq_mat_swap_rows(A, NULL, row, found.rank);
            for (slong i = found.rank + 1; i < A->r; i++)
                clear_entry(A, i, found.rank, col);
            found.rank++;
            break;
        }
    return found;
}

slong schoolbook_rref(fmpq_mat_t A) {
    const slong rank = schoolbook_echelon(A).rank;
    for (slong row = rank - 1; row >= 0; row--) {
        slong col = 0;
        while (fmpq_is_zero(fmpq_mat_entry(A, row, col)))
            col++;
        for (slong j = A->c - 1; j >= col; j--)
            fmpq_div(fmpq_mat_entry(A, row, j), fmpq_mat_entry(A, row, j),
                     fmpq_mat_entry(A, row, col));
        for (slong i = 0; i < row; i++)
            clear_entry(A, i, row, col);
    }
    return rank;
}
