/* The kernels that each back end's benchmark compares with loops written by hand. */
#include <tiller/kernel.h>

TL_KERNEL(bench_axpy, (i), VAL(float, alpha), IN(float, x), INOUT(float, y)) {
    AT(y, i) += alpha * AT(x, i);
}

TL_KERNEL(bench_stencil, (i, j), IN(float, old), OUT(float, inner), HINT(TL_SHARES_DATA)) {
    AT(inner, i, j) = 0.25f * (AT(old, i, j + 1) + AT(old, i + 2, j + 1) + AT(old, i + 1, j) +
                               AT(old, i + 1, j + 2));
}

TL_KERNEL(bench_sigmoid, (i), IN(float, x), OUT(float, y), FLOPS_PER_BYTE(2)) {
    AT(y, i) = 1.0f / (1.0f + exp(-AT(x, i)));
}
