/* Any product has |C - AB| <= g |A||B| + t in each entry, where g is about k units of rounding and
 * t covers underflow. So |Cx - A(Bx)| <= g |A|(|B||x|) + t sum|x| in each row, however the rows
 * are scaled. The test runs in long double, in which nothing here overflows or underflows. */
#include "freivalds.h"
#include "inputs.h"
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

_Static_assert(LDBL_MAX_EXP >= 16 * DBL_MAX_EXP, "the test needs the range of an extended type");

/* An element of a vector, and the same computed from magnitudes. */
typedef struct {
    long double re, im, size;
} term;

typedef struct {
    const tl_dense *a, *b, *c;
    term *x, *bx, *abx, *cx;
    bool *odd_row, *odd_col; /* rows of A and columns of B that hold a NaN or an infinity */
    unsigned short seed[3];
} test;

static inline bool load_finite(const tl_dense *matrix, int64_t row, int64_t col, double parts[2]) {
    const int64_t index =
        matrix->order == TL_ROW_MAJOR ? row * matrix->cols + col : col * matrix->rows + row;
    const bool pair = is_complex(matrix->type);
    parts[0] = part_of(matrix, pair ? 2 * index : index);
    parts[1] = pair ? part_of(matrix, 2 * index + 1) : 0;
    return isfinite(parts[0]) && isfinite(parts[1]);
}

static tl_dense transposed(const tl_dense *matrix) {
    return (tl_dense){matrix->type, matrix->order == TL_ROW_MAJOR ? TL_COL_MAJOR : TL_ROW_MAJOR,
                      matrix->cols, matrix->rows,
                      matrix->data, NULL};
}

/* Adds columns first to end of one row of M x to sum, and says whether they are all finite. */
static inline bool add_terms(const tl_dense *matrix, int64_t row, int64_t first, int64_t end,
                             const term *x, term *sum) {
    long double re = sum->re, im = sum->im, size = sum->size;
    bool finite = true;
    for (int64_t j = first; j < end; j++) {
        double m[2];
        if (!load_finite(matrix, row, j, m)) {
            finite = false;
        } else if (is_complex(matrix->type)) {
            re += m[0] * x[j].re - m[1] * x[j].im;
            im += m[0] * x[j].im + m[1] * x[j].re;
            size += (fabsl(m[0]) + fabsl(m[1])) * x[j].size;
        } else if (m[0] != 0) {
            re += m[0] * x[j].re;
            size += fabsl(m[0]) * x[j].size;
        }
    }
    *sum = (term){re, im, size};
    return finite;
}

/* y = M x, leaving out entries that are not finite. If odd is not null, it marks their rows. */
static void apply(const tl_dense *matrix, const term *x, term *y, bool *odd) {
    const int64_t strip = matrix->order == TL_ROW_MAJOR ? matrix->cols : 8; /* for the cache */
    memset(y, 0, matrix->rows * sizeof *y);
    for (int64_t first = 0; first < matrix->cols; first += strip)
        for (int64_t i = 0; i < matrix->rows; i++)
            if (!add_terms(matrix, i, first, MIN(first + strip, matrix->cols), x, &y[i]) && odd)
                odd[i] = true;
}

/* Leaves in x the sizes of the product's columns, once each row is scaled to size 1. */
static void weigh_columns(test *t) {
    for (int64_t j = 0; j < t->c->cols; j++)
        t->x[j] = (term){0, 0, 1};
    apply(t->b, t->x, t->bx, NULL);
    apply(t->a, t->bx, t->abx, t->odd_row);
    for (int64_t i = 0; i < t->c->rows; i++)
        t->abx[i].size = t->abx[i].size > 0 ? 1 / t->abx[i].size : 0;
    const tl_dense a = transposed(t->a), b = transposed(t->b);
    apply(&a, t->abx, t->bx, NULL);
    apply(&b, t->bx, t->x, t->odd_col);
}

/* A NaN or an infinity spreads along its row or column, and nowhere else. */
static outcome check_finite(const test *t) {
    for (int64_t i = 0; i < t->c->rows; i++)
        for (int64_t j = 0; j < t->c->cols; j++) {
            double parts[2];
            const bool finite = load_finite(t->c, i, j, parts);
            if (finite == (t->odd_row[i] || t->odd_col[j]))
                return fail(NO_ANSWER,
                            "the check failed: row %" PRId64 ", column %" PRId64 " of a product %s",
                            i + 1, j + 1,
                            finite ? "has lost a NaN or an infinity of its factors"
                                   : "is not finite, though its factors are: it overflowed, or "
                                     "the device is at fault");
        }
    return DONE;
}

/* With balanced, x is scaled so that small columns count as much as large ones. */
static outcome probe(test *t, bool balanced, double *worst) {
    long double total = 0;
    for (int64_t j = 0; j < t->c->cols; j++) {
        const long double weight = t->odd_col[j] ? 0 : balanced ? t->x[j].size : 1;
        const long double size = weight > 0 ? (1 + erand48(t->seed)) / weight : 0;
        t->x[j] = (term){erand48(t->seed) < 0.5 ? -size : size, 0, size};
        total += size;
    }
    apply(t->b, t->x, t->bx, NULL);
    apply(t->a, t->bx, t->abx, NULL);
    apply(t->c, t->x, t->cx, NULL);

    const bool single = is_single(t->c->type);
    const long double roundings = (t->a->cols + 4.0L) * (is_complex(t->c->type) ? 3 : 1);
    const long double own_error = 4 * (roundings + t->c->cols) * LDBL_EPSILON;
    const long double growth = expm1l(roundings * (single ? FLT_EPSILON : DBL_EPSILON) / 2);
    const long double underflow = 2 * roundings * (single ? FLT_MIN : DBL_MIN) * total;
    for (int64_t i = 0; i < t->c->rows; i++) {
        const long double error = hypotl(t->cx[i].re - t->abx[i].re, t->cx[i].im - t->abx[i].im);
        const long double bound = (growth + own_error) * t->abx[i].size + underflow;
        if (t->odd_row[i] || error == 0)
            continue;
        if (!(error <= bound))
            return fail(NO_ANSWER,
                        "the check failed: row %" PRId64
                        " of a product is off by %.3Lg times what rounding allows",
                        i + 1, error / bound);
        *worst = fmax(*worst, (double)(error / bound));
    }
    return DONE;
}

static outcome run_test(test *t, double *worst) {
    weigh_columns(t);
    TRY(check_finite(t));
    TRY(probe(t, true, worst));
    return probe(t, false, worst);
}

outcome check_product(const tl_dense *a, const tl_dense *b, const tl_dense *c, double *worst) {
    if (tl_type_modulus(c->type))
        return check_modular_product(a, b, c);
    const int64_t m = c->rows, n = c->cols, k = a->cols;
    term *terms = calloc(n + k + 2 * m + 1, sizeof *terms);
    bool *odd = calloc(m + n + 1, sizeof *odd);
    outcome result;
    if (terms && odd) {
        test t = {a,   b,       c,        terms, terms + n, terms + n + k, terms + n + k + m,
                  odd, odd + m, {7, 1, 9}};
        result = run_test(&t, worst);
    } else {
        result = fail(MACHINE_FAILED, "there is no memory for the check");
    }
    free(terms);
    free(odd);
    return result;
}
