#include "support/matrix.h"
#include "support/check.h"
#include "support/random.h"
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <tiller/blas1.h>

enum { GUARD_CELLS = 16 };

/* How a view takes count of a wrap's extent lines. */
typedef struct {
    int64_t extent, first, count, step;
} axis;

static axis random_axis(int64_t count, unsigned form) {
    axis line = {.count = count, .step = form & MATRIX_STEPS ? random_between(1, 3) : 1};
    const int64_t span = count ? (count - 1) * line.step + 1 : 0;
    line.first = form & MATRIX_BLOCK ? random_between(0, 2) : 0;
    line.extent = line.first + span + (form & MATRIX_BLOCK ? random_between(1, 2) : 0);
    if (form & MATRIX_REVERSED && count > 0 && !random_one_in(3)) {
        line.first += span - 1;
        line.step = -line.step;
    }
    return line;
}

/* Allocates the array, wraps it and takes the view, working out the strides on its own. */
static void lay_out(test_matrix *matrix) {
    const unsigned form = matrix->form;
    const bool flipped = form & MATRIX_TRANSPOSED, by_columns = form & MATRIX_COLUMN_MAJOR;
    const axis batch = random_axis(matrix->batch, matrix->batch > 1 ? form : MATRIX_PLAIN);
    const axis rows = random_axis(flipped ? matrix->cols : matrix->rows, form);
    const axis cols = random_axis(flipped ? matrix->rows : matrix->cols, form);
    tl_layout layout = {.order = by_columns ? TL_COL_MAJOR : TL_ROW_MAJOR,
                        .rows = rows.extent,
                        .cols = cols.extent,
                        .batch = batch.extent};
    const int64_t gap = form & MATRIX_GAPS ? random_between(1, 5) : 0;
    layout.ld = (by_columns ? rows : cols).extent + gap;
    layout.batch_stride = layout.ld * (by_columns ? cols : rows).extent + gap;

    const int64_t down = by_columns ? 1 : layout.ld, across = by_columns ? layout.ld : 1;
    matrix->cells = 2 * GUARD_CELLS + batch.extent * layout.batch_stride;
    matrix->first =
        GUARD_CELLS + batch.first * layout.batch_stride + rows.first * down + cols.first * across;
    matrix->strides[0] = batch.step * layout.batch_stride;
    matrix->strides[flipped ? 2 : 1] = rows.step * down;
    matrix->strides[flipped ? 1 : 2] = cols.step * across;

    const size_t size = tl_type_size(matrix->type);
    matrix->memory = test_allocate(matrix->cells, size);
    tl_tile tile = tl_wrap_as(matrix->type, layout, matrix->memory + GUARD_CELLS * size);
    tile = tl_matrices(tile, batch.first, batch.count, batch.step);
    tile = tl_rows(tile, rows.first, rows.count, rows.step);
    tile = tl_cols(tile, cols.first, cols.count, cols.step);
    tile = flipped ? tl_transposed(tile) : tile;
    matrix->tile = form & MATRIX_CONJUGATED ? tl_conjugated(tile) : tile;
    assert_ok(tl_tile_status(matrix->tile));
}

/* Where the model's element k is stored, in bytes. */
static size_t place_of(const test_matrix *matrix, int64_t k) {
    const int64_t line = k / matrix->cols;
    const int64_t cell = matrix->first + line / matrix->rows * matrix->strides[0] +
                         line % matrix->rows * matrix->strides[1] +
                         k % matrix->cols * matrix->strides[2];
    return cell * tl_type_size(matrix->type);
}

static test_value as_viewed(const test_matrix *matrix, test_value value) {
    return matrix->form & MATRIX_CONJUGATED ? conjl(value) : value;
}

void matrix_store(test_matrix *matrix) {
    assert_ok(tl_write(matrix->tile));
    for (int64_t k = 0; k < matrix_size(matrix); k++) {
        void *element = matrix->memory + place_of(matrix, k);
        store_value(matrix->type, element, as_viewed(matrix, matrix->model[k]));
        matrix->model[k] = as_viewed(matrix, load_value(matrix->type, element));
        matrix->tolerance[k] = 0;
    }
}

void matrix_set_all(test_matrix *matrix, test_value value) {
    for (int64_t k = 0; k < matrix_size(matrix); k++)
        matrix->model[k] = value;
    matrix_store(matrix);
}

static test_value small_integer(void) {
    const long double real = random_between(-3, 3);
    return real + (long double)random_between(-3, 3) * I;
}

test_matrix matrix_make(tl_type type, int64_t batch, int64_t rows, int64_t cols, unsigned form) {
    test_matrix matrix = {.type = type, .batch = batch, .rows = rows, .cols = cols, .form = form};
    lay_out(&matrix);
    const size_t bytes = matrix.cells * tl_type_size(type);
    /* Guards are NaN in every float type, and differ from cell to cell. */
    assert_ok(tl_write(matrix.tile));
    for (size_t k = 0; k < bytes; k++)
        matrix.memory[k] = k % 4 < 2 ? (unsigned char)(k * 37 + k / 251) : 0xff;
    matrix.original = memcpy(test_allocate(bytes, 1), matrix.memory, bytes);

    matrix.model = test_allocate(matrix_size(&matrix), sizeof *matrix.model);
    matrix.tolerance = test_allocate(matrix_size(&matrix), sizeof *matrix.tolerance);
    for (int64_t k = 0; k < matrix_size(&matrix); k++)
        matrix.model[k] = form & MATRIX_SMALL_INTEGERS ? small_integer() : random_value(type);
    matrix_store(&matrix);
    return matrix;
}

test_matrix matrix_random(tl_type type, int64_t batch, int64_t rows, int64_t cols, unsigned form) {
    /* Few features at a time are as likely as many, since fast paths take only those. */
    unsigned chosen = random_bits();
    if (random_one_in(2))
        chosen &= random_bits() & MATRIX_BLAS_VIEW;
    return matrix_make(type, batch, rows, cols, form & (chosen | MATRIX_SMALL_INTEGERS));
}

void matrix_free(test_matrix *matrix) {
    assert_ok(tl_free(matrix->tile));
    free(matrix->memory);
    free(matrix->original);
    free(matrix->model);
    free(matrix->tolerance);
}

static bool is_nan(test_value value) {
    return isnan(creall(value)) || isnan(cimagl(value));
}

static bool agrees(test_value got, test_value wanted, long double tolerance) {
    return is_nan(wanted) ? is_nan(got) : got == wanted || cabsl(got - wanted) <= tolerance;
}

void check_matrix(const test_matrix *matrix, bool read, const char *file, int line) {
    if (read && tl_read(matrix->tile) != TL_OK)
        fail_at(file, line, "tl_read failed: %s", tl_error());
    const size_t size = tl_type_size(matrix->type);
    for (int64_t k = 0; k < matrix_size(matrix); k++) {
        const size_t place = place_of(matrix, k);
        const test_value got = as_viewed(matrix, load_value(matrix->type, matrix->memory + place));
        const test_value wanted = matrix->model[k];
        if (!agrees(got, wanted, matrix->tolerance[k]))
            fail_at(file, line,
                    "%s, form %u: row %" PRId64 ", column %" PRId64
                    " is %.20Lg%+.20Lgi, not %.20Lg%+.20Lgi within %Lg",
                    tl_type_name(matrix->type), matrix->form, k / matrix->cols, k % matrix->cols,
                    creall(got), cimagl(got), creall(wanted), cimagl(wanted), matrix->tolerance[k]);
        memcpy(matrix->original + place, matrix->memory + place, size);
    }
    if (memcmp(matrix->original, matrix->memory, matrix->cells * size) != 0)
        fail_at(file, line, "form %u: a cell outside the view has changed", matrix->form);
}

void check_all(tl_tile tile, test_value value, const char *file, int line) {
    const int64_t count = tile.batch * tile.rows * tile.cols;
    if (tl_read(tile) != TL_OK)
        fail_at(file, line, "tl_read failed: %s", tl_error());
    const size_t size = tl_type_size(tile.type);
    unsigned char *elements = test_allocate(count, size);
    assert_ok(tl_get(tile, elements));
    for (int64_t k = 0; k < count; k++) {
        const test_value got = load_value(tile.type, elements + k * size);
        if (!agrees(got, value, 0))
            fail_at(file, line, "element %" PRId64 " is %Lg%+Lgi, not %Lg%+Lgi", k, creall(got),
                    cimagl(got), creall(value), cimagl(value));
    }
    free(elements);
}

tl_tile tile_filled(tl_ctrl *dev, int64_t rows, int64_t cols, float value) {
    const tl_tile tile = tl_new(TL_F32, rows, cols);
    assert_ok(tl_fill(dev, value, tile));
    return tile;
}

void free_tiles(const tl_tile *tiles, int count) {
    for (int k = 0; k < count; k++)
        assert_ok(tl_free(tiles[k]));
}
