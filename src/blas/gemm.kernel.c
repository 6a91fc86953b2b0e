#include <tiller/kernel.h>

TL_TYPES(f32, f64, c64, c128)

TL_KERNEL(tl_op_gemm_by_element, (b, i, j), VAL(T, alpha), IN(T, A), IN(T, B), VAL(T, beta),
          INOUT(T, C), HINT(TL_CONJUGATES | TL_SHARES_DATA)) {
    const int64_t of_a = BATCH(A) > 1 ? b : 0, of_b = BATCH(B) > 1 ? b : 0;
    T sum = tl_make(0, 0);
    if (!tl_is_zero(alpha)) {
        for (int64_t k = 0; k < COLS(A); k++)
            sum = tl_fma(GET(A, of_a, i, k), GET(B, of_b, k, j), sum);
        sum = tl_mul(alpha, sum);
    }
    PUT(C, tl_is_zero(beta) ? sum : tl_fma(beta, GET(C, b, i, j), sum), b, i, j);
}
