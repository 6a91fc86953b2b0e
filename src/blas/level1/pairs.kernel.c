#include <tiller/kernel.h>

TL_TYPES(f32, f64, c64, c128)

#define EACH HINT(TL_ELEMENTWISE | TL_CONJUGATES)

TL_KERNEL(tl_op_axpy, (b, i, j), VAL(T, alpha), IN(T, x), INOUT(T, y), EACH) {
    const T old = AT(y, b, i, j);
    const T term = tl_conj_if(CONJUGATED(x) != CONJUGATED(y), AT(x, b, i, j));
    const T sum = tl_fma(tl_conj_if(CONJUGATED(y), alpha), term, old);
    const bool keeps = fabs(tl_re(alpha)) + fabs(tl_im(alpha)) == 0; /* one test vectorises */
    AT(y, b, i, j) = tl_make(keeps ? tl_re(old) : tl_re(sum), keeps ? tl_im(old) : tl_im(sum));
}

TL_KERNEL(tl_op_swap, (b, i, j), INOUT(T, x), INOUT(T, y), EACH) {
    const bool differ = CONJUGATED(x) != CONJUGATED(y);
    const T u = AT(x, b, i, j), v = AT(y, b, i, j);
    AT(x, b, i, j) = tl_conj_if(differ, v);
    AT(y, b, i, j) = tl_conj_if(differ, u);
}

TL_KERNEL(tl_op_rot, (b, i, j), VAL(tl_real, c), VAL(tl_real, s), INOUT(T, x), INOUT(T, y), EACH) {
    const bool differ = CONJUGATED(x) != CONJUGATED(y);
    const T u = AT(x, b, i, j), v = AT(y, b, i, j);
    AT(x, b, i, j) = tl_add(tl_scale(c, u), tl_scale(s, tl_conj_if(differ, v)));
    AT(y, b, i, j) = tl_sub(tl_scale(c, v), tl_scale(s, tl_conj_if(differ, u)));
}

#if TL_T_COMPLEX
TL_KERNEL(tl_op_rscal, (b, i, j), VAL(tl_real, alpha), INOUT(T, x), EACH) {
    AT(x, b, i, j) = tl_scale(alpha, AT(x, b, i, j));
}
#else
TL_KERNEL(tl_op_rotm, (b, i, j), VAL(T, flag), VAL(T, h11), VAL(T, h21), VAL(T, h12), VAL(T, h22),
          INOUT(T, x), INOUT(T, y), EACH) {
    /* Conditions that compilers cannot relate to each other stay selections, and vectorise. */
    const bool unit_diagonal = flag * flag == 0, unit_corners = flag > 0, keeps = flag + 2 == 0;
    const T u = AT(x, b, i, j), v = AT(y, b, i, j);
    const T new_u = (unit_diagonal ? 1 : h11) * u + (unit_corners ? 1 : h12) * v;
    const T new_v = (unit_corners ? -1 : h21) * u + (unit_diagonal ? 1 : h22) * v;
    AT(x, b, i, j) = keeps ? u : new_u;
    AT(y, b, i, j) = keeps ? v : new_v;
}
#endif
