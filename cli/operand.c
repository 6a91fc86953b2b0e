#include "operand.h"

operand wrap_operand(tl_dense *matrix) {
    const operand wrapped = {*matrix, tl_wrap_dense(matrix)};
    *matrix = (tl_dense){0};
    return wrapped;
}

outcome new_operand(tl_type type, int64_t rows, int64_t cols, operand *made) {
    tl_dense matrix;
    TRY(outcome_of(tl_dense_new(type, rows, cols, &matrix)));
    *made = wrap_operand(&matrix);
    return DONE;
}

void drop_operand(operand *gone) {
    if (!gone->host.data)
        return;
    tl_discard(gone->tile);
    tl_free(gone->tile);
    tl_dense_free(&gone->host);
}
