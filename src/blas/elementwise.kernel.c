#include <tiller/kernel.h>

TL_TYPES(f32, f64, c64, c128, i8, i16, i32, i64, u8, u16, u32, u64)

TL_KERNEL(tl_op_fill, (b, i, j), VAL(T, value), OUT(T, x), HINT(TL_ELEMENTWISE | TL_CONJUGATES)) {
    PUT(x, value, b, i, j);
}

TL_KERNEL(tl_op_scal, (b, i, j), VAL(T, alpha), INOUT(T, x), HINT(TL_ELEMENTWISE | TL_CONJUGATES)) {
    AT(x, b, i, j) = tl_mul(tl_conj_if(CONJUGATED(x), alpha), AT(x, b, i, j));
}

#if !TL_T_INTEGER
TL_KERNEL(tl_op_scale_or_clear, (b, i, j), VAL(T, beta), INOUT(T, x),
          HINT(TL_ELEMENTWISE | TL_CONJUGATES)) {
    if (tl_is_zero(beta))
        AT(x, b, i, j) = beta;
    else if (!tl_equal(beta, tl_make(1, 0)))
        AT(x, b, i, j) = tl_mul(tl_conj_if(CONJUGATED(x), beta), AT(x, b, i, j));
}
#endif
