/* The leaves of level 3's recursions. */
#include "blas/level3_kernels.h"
#include <tiller/kernel.h>

TL_TYPES(f32, f64, c64, c128)

/* One column of B for each index. It substitutes, since inverting a block would lose accuracy. */
TL_KERNEL(tl_op_triangular_leaf, (j), IN(T, A), INOUT(T, B), VAL(int32_t, unit),
          VAL(int32_t, solves), HINT(TL_CONJUGATES | TL_SHARES_DATA)) {
    T x[TL_LEAF_ORDER];
    for (int i = 0; i < ROWS(A); i++) {
        T sum = tl_make(0, 0);
        for (int k = 0; k < i; k++)
            sum = tl_fma(GET(A, i, k), x[k], sum);
        x[i] = GET(B, i, j);
        if (solves)
            x[i] = unit ? tl_sub(x[i], sum) : tl_div(tl_sub(x[i], sum), GET(A, i, i));
        PUT(B, solves ? x[i] : unit ? tl_add(x[i], sum) : tl_fma(GET(A, i, i), x[i], sum), i, j);
    }
}

TL_KERNEL(tl_op_mirror, (b, i, j), IN(T, A), OUT(T, full), VAL(int32_t, lower),
          VAL(int32_t, hermitian), HINT(TL_CONJUGATES)) {
    const bool stored = lower ? i >= j : i <= j;
    const T value = tl_conj_if(hermitian && !stored, GET(A, stored ? i : j, stored ? j : i));
    AT(full, i, j) = hermitian && i == j ? tl_make(tl_re(value), 0) : value;
}

/* With alpha 0, W is not read and may be empty. */
TL_KERNEL(tl_op_add_product, (b, i, j), VAL(T, alpha), IN(T, W), VAL(T, beta), INOUT(T, C),
          VAL(int32_t, how), HINT(TL_CONJUGATES)) {
    const bool keeps = tl_equal(beta, tl_make(1, 0)), hermitian = how & TL_ADD_HERMITIAN;
    if ((i < j && !(how & TL_ADD_UPPER)) || (i > j && !(how & TL_ADD_LOWER)) ||
        (keeps && tl_is_zero(alpha)))
        return;
    T sum = tl_is_zero(beta) ? beta : GET(C, b, i, j);
    if (hermitian && i == j)
        sum = tl_make(tl_re(sum), 0);
    if (!keeps)
        sum = hermitian ? tl_scale(tl_re(beta), sum) : tl_mul(beta, sum);
    if (!tl_is_zero(alpha)) {
        sum = tl_fma(alpha, AT(W, b, i, j), sum);
        if (how & TL_ADD_MIRROR)
            sum = tl_add(sum, tl_conj_if(hermitian, tl_mul(alpha, AT(W, b, j, i))));
    }
    PUT(C, hermitian && i == j ? tl_make(tl_re(sum), 0) : sum, b, i, j);
}

#if TL_T_COMPLEX
TL_KERNEL(tl_op_widen, (i), OUT(T, wide), VAL(tl_real, value)) {
    AT(wide, i) = tl_make(value, 0);
}
#endif
