/* Views of arrays that have an address. */
#ifndef TILLER_BLOCKS_ARRAY_H
#define TILLER_BLOCKS_ARRAY_H

#include "blocks/cut.h"
#include "core/type.h"

static inline tl_array tl_array_block(const tl_array *array, tl_interval rows, tl_interval cols) {
    tl_array block = *array;
    block.data =
        (char *)array->data + (rows.first * array->row_stride + cols.first * array->col_stride) *
                                  (int64_t)tl_element_size(array->type);
    block.rows = rows.count;
    block.cols = cols.count;
    return block;
}

/* An array with one matrix serves a whole batch, and stays as it is. */
static inline tl_array tl_array_matrices(const tl_array *array, tl_interval matrices) {
    tl_array some = *array;
    if (array->batch > 1) {
        some.data = (char *)array->data +
                    matrices.first * array->batch_stride * (int64_t)tl_element_size(array->type);
        some.batch = matrices.count;
    }
    return some;
}

static inline tl_array tl_array_transposed(const tl_array *array) {
    tl_array view = *array;
    view.rows = array->cols;
    view.cols = array->rows;
    view.row_stride = array->col_stride;
    view.col_stride = array->row_stride;
    return view;
}

/* The rows from last to first. */
static inline tl_array tl_array_reversed(const tl_array *array) {
    tl_array view = tl_array_block(array, (tl_interval){array->rows - 1, array->rows},
                                   (tl_interval){0, array->cols});
    view.row_stride = -array->row_stride;
    return view;
}

/* A row-major matrix without gaps. */
static inline tl_array tl_array_at(void *data, tl_type type, int64_t rows, int64_t cols) {
    return (tl_array){data, NULL, 0, type, 1, rows, cols, 0, cols, 1, false};
}

/* Whether a float or complex scalar is 0. */
static inline bool tl_is_zero_array(const tl_array *scalar) {
    double parts[2];
    tl_load_number(scalar->type, scalar->data, parts);
    return parts[0] == 0 && parts[1] == 0;
}

#endif
