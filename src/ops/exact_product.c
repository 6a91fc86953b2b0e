#include "ops/exact_product.h"

tl_kernel tl_op_exact_product = {.name = "exact_product"};

tl_status tl_exact_product(tl_ctrl *dev, const tl_tile *left, const tl_tile *right,
                           const tl_tile *sums, bool halves) {
    static const double nanoseconds_per_word = 0.01;
    tl_operand operands[TL_EXACT_OPERANDS];
    tl_set_tile(&operands[TL_EXACT_LEFT], "left", TL_IN, *left);
    tl_set_tile(&operands[TL_EXACT_RIGHT], "right", TL_IN, *right);
    tl_set_tile(&operands[TL_EXACT_SUMS], "sums", TL_OUT, *sums);
    tl_call call = {&tl_op_exact_product, operands, TL_EXACT_OPERANDS,
                    .nanoseconds = nanoseconds_per_word * (double)tl_elements(sums) * left->cols,
                    .options = {[TL_EXACT_HALVES] = halves}};
    return tl_submit(dev, &call);
}
