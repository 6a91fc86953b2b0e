/* Views: arithmetic on a tile's extents and strides, which never looks at its storage. */
#include "core/error.h"
#include "core/type.h"
#include <inttypes.h>

typedef enum { MATRICES, ROWS, COLUMNS } view_axis;

static tl_tile slice(const char *call, tl_tile tile, view_axis axis, int64_t first, int64_t count,
                     int64_t step) {
    if (!tile.slot)
        return tile;
    int64_t *extent = (int64_t *[]){&tile.batch, &tile.rows, &tile.cols}[axis];
    int64_t *stride = (int64_t *[]){&tile.batch_stride, &tile.row_stride, &tile.col_stride}[axis];
    const __int128 last = first + (__int128)step * ((__int128)count - 1);
    const bool inside =
        count == 0 ? first <= *extent : first < *extent && last >= 0 && last < *extent;
    if (count < 0 || first < 0 || !inside || (step == 0 && count > 1))
        return tl_failed_tile(tl_fail(TL_BAD_SHAPE,
                                      "%s: cannot take %" PRId64 " %s from index %" PRId64
                                      " in steps of %" PRId64 ", since the tile has %" PRId64 "%s",
                                      call, count,
                                      (const char *[]){"matrices", "rows", "columns"}[axis], first,
                                      step, *extent, step ? "" : " and the step may not be 0"));
    if (count > 0)
        tile.offset += first * *stride;
    if (count > 1)
        *stride *= step;
    *extent = count;
    return tile;
}

tl_tile tl_block(tl_tile tile, int64_t row, int64_t col, int64_t rows, int64_t cols) {
    return slice("tl_block", slice("tl_block", tile, ROWS, row, rows, 1), COLUMNS, col, cols, 1);
}

tl_tile tl_element(tl_tile tile, int64_t row, int64_t col) {
    return slice("tl_element", slice("tl_element", tile, ROWS, row, 1, 1), COLUMNS, col, 1, 1);
}

tl_tile tl_rows(tl_tile tile, int64_t first, int64_t count, int64_t step) {
    return slice("tl_rows", tile, ROWS, first, count, step);
}

tl_tile tl_cols(tl_tile tile, int64_t first, int64_t count, int64_t step) {
    return slice("tl_cols", tile, COLUMNS, first, count, step);
}

tl_tile tl_matrices(tl_tile tile, int64_t first, int64_t count, int64_t step) {
    return slice("tl_matrices", tile, MATRICES, first, count, step);
}

tl_tile tl_row(tl_tile tile, int64_t row) {
    return slice("tl_row", tile, ROWS, row, 1, 1);
}

tl_tile tl_col(tl_tile tile, int64_t col) {
    return slice("tl_col", tile, COLUMNS, col, 1, 1);
}

tl_tile tl_matrix(tl_tile tile, int64_t index) {
    return slice("tl_matrix", tile, MATRICES, index, 1, 1);
}

tl_tile tl_diagonal(tl_tile tile) {
    if (!tile.slot)
        return tile;
    tile.rows = TL_MIN(tile.rows, tile.cols);
    tile.cols = 1;
    if (tile.rows > 1)
        tile.row_stride += tile.col_stride;
    return tile;
}

tl_tile tl_transposed(tl_tile tile) {
    tl_tile view = tile;
    view.rows = tile.cols;
    view.cols = tile.rows;
    view.row_stride = tile.col_stride;
    view.col_stride = tile.row_stride;
    return view;
}

tl_tile tl_conjugated(tl_tile tile) {
    tile.conjugated = tl_is_complex(tile.type) && !tile.conjugated;
    return tile;
}

tl_tile tl_adjoint(tl_tile tile) {
    return tl_conjugated(tl_transposed(tile));
}
