#include "exact/bounds.h"
#include <math.h>

/* sum * 4^exponent */
typedef struct {
    double sum;
    slong exponent;
} squares;

/* What underflows is below 2^-1000 of the other term. */
static double shrunk(double square, slong steps) {
    return ldexp(square, -2 * (int)TL_MIN(steps, 1000));
}

static inline void add(squares *total, squares term) {
    if (term.exponent == total->exponent)
        total->sum += term.sum;
    else if (term.exponent < total->exponent)
        total->sum += shrunk(term.sum, total->exponent - term.exponent);
    else
        *total = (squares){term.sum + shrunk(total->sum, term.exponent - total->exponent),
                           term.exponent};
}

static double log_length(squares total) {
    return total.sum > 0 ? log2(total.sum) / 2 + (double)total.exponent : 0;
}

tl_status tl_log_lengths(const fmpz_mat_t A, double *logs) {
    TL_ZEROS(squares, columns, A->c);
    for (slong i = 0; i < A->r; i++) {
        squares row = {0, 0};
        for (slong j = 0; j < A->c; j++) {
            const fmpz *entry = fmpz_mat_entry(A, i, j);
            slong exponent = 0;
            const double value =
                COEFF_IS_MPZ(*entry) ? fmpz_get_d_2exp(&exponent, entry) : (double)*entry;
            add(&row, (squares){value * value, exponent});
            add(&columns[j], (squares){value * value, exponent});
        }
        logs[i] = log_length(row);
    }
    for (slong j = 0; j < A->c; j++)
        logs[A->r + j] = log_length(columns[j]);
    return TL_OK;
}

tl_status tl_hadamard_of(const fmpz_mat_t A, tl_hadamard *bound) {
    TL_ZEROS(double, logs, A->r + A->c);
    TL_TRY(tl_log_lengths(A, logs));
    *bound = (tl_hadamard){0, 0};
    for (slong k = 0; k < A->r + A->c; k++)
        *(k < A->r ? &bound->by_rows : &bound->by_columns) += logs[k];
    return TL_OK;
}
