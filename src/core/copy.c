#include "core/copy.h"
#include <stdlib.h>

tl_kernel tl_op_copy = {.name = "copy"};
TL_DECLARE(tl_op_copy_struct);

tl_status tl_submit_copy(tl_ctrl *dev, const tl_tile *from, const tl_tile *to) {
    tl_operand operands[3];
    tl_set_tile(&operands[0], "from", TL_IN, *from);
    tl_set_tile(&operands[1], "to", TL_OUT, *to);
    tl_call call = {
        &tl_op_copy,  operands, 2, TL_ELEMENTWISE | TL_CONJUGATES, tl_pass_nanoseconds(to, 2),
        tl_each(*to), {0}};
    if (tl_is_struct(to->type)) {
        call.kernel = &tl_op_copy_struct;
        const tl_scalar size = tl_scalar_of_unsigned(tl_element_size(to->type));
        tl_set_scalar(&operands[call.count++], "copy", "size", TL_I64, &size);
    }
    return tl_elements(to) ? tl_submit(dev, &call) : tl_skip(dev, &call);
}

tl_tile tl_new_like(tl_tile tile) {
    if (tile.rows > 1 && tile.cols > 1 && llabs(tile.row_stride) < llabs(tile.col_stride))
        return tl_transposed(tl_new_batch(tile.type, tile.batch, tile.cols, tile.rows));
    return tl_new_batch(tile.type, tile.batch, tile.rows, tile.cols);
}
