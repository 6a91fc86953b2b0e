#include <tiller/kernel.h>

TL_TYPES(f32, f64, c64, c128, i8, i16, i32, i64, u8, u16, u32, u64)

/* y = alpha x conj(y) - x + re(y), by way of most of the arithmetic. */
TL_KERNEL(blend, (i, j), VAL(T, alpha), IN(T, x), INOUT(T, y)) {
    const T a = AT(x, i, j), b = AT(y, i, j);
    const T sum = tl_fma(tl_mul(alpha, a), tl_conj(b), tl_neg(a));
    const T quotient = tl_is_zero(b) ? b : tl_div(b, b);
    AT(y, i, j) = tl_add(sum, tl_scale(tl_re(b), quotient));
}
