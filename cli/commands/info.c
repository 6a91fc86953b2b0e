#include "inputs.h"
#include "report.h"
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { PICTURE_SIDE = 32 };

typedef struct {
    int64_t nonzeros, not_finite;
    double one, infinity, frobenius, largest;
    bool symmetric, skew, hermitian;
    int64_t step; /* rows and columns in one cell of the picture */
    int64_t picture[PICTURE_SIDE][PICTURE_SIDE];
} summary;

static const char *kind_of(const tl_dense *matrix) {
    if (is_exact(matrix->type))
        return tl_dense_has_fractions(matrix) ? "rational" : "integer";
    return is_complex(matrix->type) ? "complex" : "real";
}

/* Keeps a NaN, as LAPACK's norms do. */
static double larger(double a, double b) {
    return isnan(a) || a > b ? a : b;
}

static void compare_mirror(const tl_dense *matrix, int64_t i, int64_t j, const double a[2],
                           summary *facts) {
    double b[2];
    tl_dense_value(matrix, j, i, b);
    bool same_digits = true; /* Long integers may differ and round to one double. */
    if (is_exact(matrix->type) && a[0] != 0) {
        char one[TL_ENTRY_BYTES], other[TL_ENTRY_BYTES];
        const char *x = tl_dense_text(matrix, i, j, one), *y = tl_dense_text(matrix, j, i, other);
        same_digits = strcmp(x + (*x == '-'), y + (*y == '-')) == 0;
    }
    facts->symmetric &= same_digits && a[0] == b[0] && a[1] == b[1];
    facts->skew &= same_digits && a[0] == -b[0] && a[1] == -b[1];
    facts->hermitian &= a[0] == b[0] && a[1] == -b[1];
}

/* sums has room for each row, then each column. */
static void summarise(const tl_dense *matrix, double *sums, summary *facts) {
    const bool by_rows = matrix->order == TL_ROW_MAJOR;
    const int64_t lines = by_rows ? matrix->rows : matrix->cols;
    const int64_t length = by_rows ? matrix->cols : matrix->rows;
    long double squares = 0;
    for (int64_t line = 0; line < lines; line++)
        for (int64_t place = 0; place < length; place++) {
            const int64_t i = by_rows ? line : place, j = by_rows ? place : line;
            double parts[2];
            tl_dense_value(matrix, i, j, parts);
            if (parts[0] == 0 && parts[1] == 0)
                continue;
            if (facts->symmetric || facts->skew || facts->hermitian)
                compare_mirror(matrix, i, j, parts, facts);
            const double size = parts[1] == 0 ? fabs(parts[0]) : hypot(parts[0], parts[1]);
            facts->nonzeros++;
            facts->not_finite += !is_exact(matrix->type) && !isfinite(size);
            facts->largest = larger(facts->largest, size);
            facts->picture[i / facts->step][j / facts->step]++;
            squares += (long double)size * size;
            sums[i] += size;
            sums[matrix->rows + j] += size;
        }
    facts->frobenius = (double)sqrtl(squares);
    for (int64_t i = 0; i < matrix->rows; i++)
        facts->infinity = larger(facts->infinity, sums[i]);
    for (int64_t j = 0; j < matrix->cols; j++)
        facts->one = larger(facts->one, sums[matrix->rows + j]);
}

static const char *symmetry_of(const summary *facts) {
    return facts->symmetric   ? "symmetric"
           : facts->hermitian ? "hermitian"
           : facts->skew      ? "skew-symmetric"
                              : "general";
}

static void draw_pattern(const tl_dense *matrix, const summary *facts) {
    const int64_t step = facts->step;
    printf("pattern    each mark is %" PRId64 " x %" PRId64
           ": . empty, + under half full, # fuller\n",
           step, step);
    for (int64_t i = 0; i * step < matrix->rows; i++) {
        for (int64_t j = 0; j * step < matrix->cols; j++) {
            const int64_t count = facts->picture[i][j];
            const int64_t area =
                MIN(step, matrix->rows - i * step) * MIN(step, matrix->cols - j * step);
            printf(" %c", count == 0 ? '.' : 2 * count < area ? '+' : '#');
        }
        putchar('\n');
    }
}

static void print_as_text(const tl_dense *matrix, const summary *facts) {
    printf("shape      %" PRId64 " x %" PRId64 "\n", matrix->rows, matrix->cols);
    printf("entries    %s, %s\n", kind_of(matrix), arithmetic_name(matrix->type));
    printf("non-zeros  %" PRId64 "\n", facts->nonzeros);
    if (facts->not_finite)
        printf("not finite %" PRId64 "\n", facts->not_finite);
    printf("symmetry   %s\n", symmetry_of(facts));
    printf("norms      1: %g, infinity: %g, Frobenius: %g, largest entry: %g\n", facts->one,
           facts->infinity, facts->frobenius, facts->largest);
    if (matrix->rows && matrix->cols)
        draw_pattern(matrix, facts);
}

static void print_as_json(const tl_dense *matrix, const summary *facts) {
    json_object *result = json_object_new_object(), *norms = json_object_new_object();
    put_shape(result, matrix);
    put_text(result, "kind", kind_of(matrix));
    put_text(result, "arithmetic", arithmetic_name(matrix->type));
    put_integer(result, "nonzeros", facts->nonzeros);
    put_integer(result, "not_finite", facts->not_finite);
    put_text(result, "symmetry", symmetry_of(facts));
    put_real(norms, "one", facts->one);
    put_real(norms, "infinity", facts->infinity);
    put_real(norms, "frobenius", facts->frobenius);
    put_real(norms, "largest", facts->largest);
    json_object_object_add(result, "norms", norms);
    print_json(result);
}

static outcome describe(const request *asked, tl_dense *matrix) {
    const bool square = matrix->rows == matrix->cols;
    summary facts = {.symmetric = square,
                     .skew = square,
                     .hermitian = square && is_complex(matrix->type),
                     .step = (MAX(matrix->rows, matrix->cols) - 1) / PICTURE_SIDE + 1};
    double *sums = calloc(matrix->rows + matrix->cols + 1, sizeof *sums);
    if (!sums)
        return fail(MACHINE_FAILED, "there is no memory for the norms");
    summarise(matrix, sums, &facts);
    free(sums);
    (asked->json ? print_as_json : print_as_text)(matrix, &facts);
    return DONE;
}

static outcome run(const request *asked) {
    return with_inputs(asked, 1, describe);
}

const command info_command = {
    .name = "info",
    .arguments = "A",
    .summary = "Show A's shape, symmetry, norms and pattern of non-zeros.",
    .example = "tiller info a.mtx.gz",
    .fewest = 1,
    .most = 1,
    .groups = READS_MATRIX | TAKES_TYPE,
    .run = run,
};
