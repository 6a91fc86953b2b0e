#include "ops/linalg.h"

tl_kernel tl_op_panel = {.name = "panel"};
tl_kernel tl_op_eig = {.name = "eig"};

tl_status tl_submit_uses(tl_ctrl *dev, tl_call call, int count, const tl_use *uses) {
    tl_operand operands[4];
    for (int k = 0; k < count; k++)
        tl_set_tile(&operands[k], k ? "its result" : "A", uses[k].role, uses[k].tile);
    call.operands = operands;
    call.count = count;
    return tl_submit(dev, &call);
}
