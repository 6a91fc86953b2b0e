/* copy, fill and scal. */
#include "blas/elementwise.h"
#include "blas/check.h"
#include "core/copy.h"
#include <string.h>
#include <tiller/blas1.h>

TL_DECLARE(tl_op_fill);
TL_DECLARE(tl_op_fill_struct);
TL_DECLARE(tl_op_scal);
TL_DECLARE(tl_op_scal_modular);
TL_DECLARE(tl_op_scale_or_clear);

tl_status tl_copy(tl_ctrl *dev, tl_tile from, tl_tile to) {
    tl_operand operands[2];
    tl_set_tile(&operands[0], "from", TL_IN, from);
    tl_set_tile(&operands[1], "to", TL_OUT, to);
    tl_status status = tl_check_same_type("copy", &operands[0], &operands[1]);
    if (status == TL_OK && (status = tl_match_shape("copy", &operands[0], &operands[1])) == TL_OK)
        return tl_submit_copy(dev, &operands[0].tile, &to);
    return tl_refuse(dev, &(tl_call){.operands = operands, .count = 2}, status);
}

/* An operation on a scalar and each element of x. */
static tl_status apply(tl_ctrl *dev, tl_kernel *kernel, const char *scalar_name,
                       const tl_scalar *scalar, tl_role role, const tl_tile *x) {
    tl_operand operands[3];
    tl_call call = {
        kernel,      operands, 2, TL_ELEMENTWISE | TL_CONJUGATES, tl_pass_nanoseconds(x, 1),
        tl_each(*x), {0}};
    tl_set_tile(&operands[1], "x", role, *x);
    tl_status status = tl_set_scalar(&operands[0], kernel->name, scalar_name, x->type, scalar);
    if (tl_is_struct(x->type))
        status = tl_fail(TL_BAD_TYPE, "%s: x holds structs, not numbers", kernel->name);
    if (status != TL_OK)
        return tl_refuse(dev, &call, status);
    if (tl_is_modular(x->type) && role == TL_INOUT) {
        call.kernel = &tl_op_scal_modular;
        tl_set_modulus(&operands[call.count++], x->type);
    }
    return tl_elements(x) ? tl_submit(dev, &call) : tl_skip(dev, &call);
}

/* The value goes in a struct of the largest size, or stays in its tile. */
static tl_status fill_structs(tl_ctrl *dev, const tl_scalar *value, const tl_tile *x) {
    tl_operand operands[4];
    tl_call call = {&tl_op_fill_struct,        operands,    2,  TL_CONJUGATES,
                    tl_pass_nanoseconds(x, 1), tl_each(*x), {0}};
    tl_set_tile(&operands[0], "x", TL_OUT, *x);
    memset(operands[1].value, 0, sizeof operands[1].value);
    const tl_status status = tl_set_scalar(&operands[1], "fill", "value", x->type, value);
    if (status != TL_OK)
        return tl_refuse(dev, &call, status);
    const bool in_tile = !operands[1].immediate;
    tl_set_tile(&operands[2], "value", TL_IN,
                in_tile ? operands[1].tile : tl_block(*x, 0, 0, 0, 0));
    operands[1].immediate = true;
    operands[1].tile.type = TL_STRUCT_OF_SIZE(TL_MOST_VALUE_BYTES);
    const tl_scalar size = tl_scalar_of_unsigned(tl_element_size(x->type));
    tl_set_scalar(&operands[3], "fill", "size", TL_I64, &size);
    call.count = 4;
    return tl_elements(x) ? tl_submit(dev, &call) : tl_skip(dev, &call);
}

tl_status(tl_fill)(tl_ctrl *dev, tl_scalar value, tl_tile x) {
    return tl_is_struct(x.type) ? fill_structs(dev, &value, &x)
                                : apply(dev, &tl_op_fill, "value", &value, TL_OUT, &x);
}

tl_status(tl_scal)(tl_ctrl *dev, tl_scalar alpha, tl_tile x) {
    return apply(dev, &tl_op_scal, "alpha", &alpha, TL_INOUT, &x);
}

tl_status tl_scale_by_beta(tl_ctrl *dev, const tl_operand *beta, const tl_tile *x) {
    const tl_scalar factor = tl_scalar_of_operand(beta);
    return tl_operand_is(beta, 0) ? apply(dev, &tl_op_fill, "beta", &factor, TL_OUT, x)
                                  : apply(dev, &tl_op_scale_or_clear, "beta", &factor, TL_INOUT, x);
}
