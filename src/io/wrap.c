/* The one place where files meet tiles, so that the readers link without the rest of the core. */
#include <tiller/io.h>

tl_tile tl_wrap_dense(const tl_dense *matrix) {
    const tl_layout layout = {.order = matrix->order, .rows = matrix->rows, .cols = matrix->cols};
    return tl_wrap_as(matrix->type, layout, matrix->data);
}
