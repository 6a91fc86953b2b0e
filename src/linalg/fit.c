#include "linalg/fit.h"
#include "linalg/numbers.h"
#include "linalg/scope.h"
#include <math.h>
#include <tiller/blas1.h>

enum { MOST_PER_ROW = 32, PANEL_ROWS = 16 };

/* Lines are the rows and then the columns, and each entry that is not 0 links two. */
typedef struct {
    int64_t lines, links;
    int64_t *ends;          /* two for each link */
    double *counts, *logs;  /* for each line: its entries, and the sum of their logarithms */
    double lowest, highest; /* logarithms */
} pattern;

static void add_link(pattern *of, int64_t row, int64_t col, double size) {
    const double logarithm = log2(size);
    int64_t *ends = of->ends + 2 * of->links++;
    ends[0] = row;
    ends[1] = col;
    for (int k = 0; k < 2; k++) {
        of->counts[ends[k]]++;
        of->logs[ends[k]] += logarithm;
    }
    of->lowest = fmin(of->lowest, logarithm);
    of->highest = fmax(of->highest, logarithm);
}

/* Room for the links of so many rows, of which two may be full. */
static int64_t most_links(int64_t rows, int64_t cols) {
    return MOST_PER_ROW * rows + 2 * cols;
}

/* A dense matrix is given up after a few rows, and only those leave the device. */
static tl_status read_pattern(tl_ctrl *dev, tl_tile A, pattern *of, bool *is_sparse) {
    TL_SCOPE(scope);
    TL_ARRAY(&scope, double complex, numbers, (PANEL_ROWS)*A.cols);
    const tl_tile room = tl_temporary(&scope, A.type, PANEL_ROWS, A.cols);
    *is_sparse = false;
    for (int64_t first = 0; first < A.rows; first += PANEL_ROWS) {
        const tl_tile panel = tl_rows(room, 0, TL_MIN(PANEL_ROWS, A.rows - first), 1);
        TL_TRY(tl_copy(dev, tl_rows(A, first, panel.rows, 1), panel));
        TL_TRY(tl_get_numbers(panel, numbers));
        for (int64_t k = 0; k < panel.rows * A.cols; k++) {
            if (numbers[k] == 0)
                continue;
            if (of->links == most_links(first + panel.rows, A.cols))
                return TL_OK;
            add_link(of, first + k / A.cols, A.rows + k % A.cols,
                     fmax(fabs(creal(numbers[k])), fabs(cimag(numbers[k]))));
        }
    }
    *is_sparse = true;
    return TL_OK;
}

/* y = M x, for the matrix M of the normal equations. It gives the product of x and y. */
static double apply(const pattern *of, const double *x, double *y) {
    double squares = 0;
    for (int64_t k = 0; k < of->lines; k++)
        y[k] = 0;
    for (const int64_t *ends = of->ends; ends < of->ends + 2 * of->links; ends += 2) {
        const double sum = x[ends[0]] + x[ends[1]];
        y[ends[0]] += sum;
        y[ends[1]] += sum;
        squares += sum * sum;
    }
    return squares;
}

/* Solves M x = logs by conjugate gradients, with M's diagonal as the preconditioner. x starts as 0,
 * and so do two more vectors after it. The logs are spent. */
static void solve(const pattern *of, double *x) {
    double *residual = of->logs, *direction = x + of->lines, *image = direction + of->lines;
    double before = INFINITY;
    for (int64_t step = 0; step < 2 * of->lines; step++) {
        double size = 0;
        for (int64_t k = 0; k < of->lines; k++)
            size += residual[k] * residual[k] / fmax(of->counts[k], 1);
        if (size < 0.01 / (double)(of->lines * of->lines)) /* enough even along a chain */
            return;
        for (int64_t k = 0; k < of->lines; k++)
            direction[k] = residual[k] / fmax(of->counts[k], 1) + size / before * direction[k];
        const double length = size / apply(of, direction, image);
        for (int64_t k = 0; k < of->lines; k++) {
            x[k] += length * direction[k];
            residual[k] -= length * image[k];
        }
        before = size;
    }
}

int32_t tl_exponent_spread(const int32_t *exponents, int64_t count) {
    int32_t least = INT32_MAX, most = INT32_MIN;
    for (int64_t k = 0; exponents && k < count; k++) {
        least = TL_MIN(least, exponents[k]);
        most = TL_MAX(most, exponents[k]);
    }
    return least <= most ? most - least : 0;
}

tl_status tl_fit_rows(tl_ctrl *dev, tl_tile A, int32_t *rows, bool *found) {
    const int64_t lines = A.rows + A.cols;
    TL_SCOPE(scope);
    TL_ARRAY(&scope, int64_t, ends, 2 * most_links(A.rows, A.cols));
    TL_ARRAY(&scope, double, x, 5 * lines);
    pattern of = {lines, 0, ends, x + 3 * lines, x + 4 * lines, INFINITY, -INFINITY};
    TL_TRY(read_pattern(dev, A, &of, found));
    if (!*found)
        return TL_OK;
    solve(&of, x);
    for (int64_t i = 0; i < A.rows; i++)
        rows[i] = (int32_t)-lround(fmax(-0x1p20, fmin(x[i], 0x1p20)));
    *found = tl_exponent_spread(rows, A.rows) <= of.highest - of.lowest;
    return TL_OK;
}
