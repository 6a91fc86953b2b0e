#include <tiller/kernel.h>

TL_TYPES(f32, f64)

/* One bias for each column, then a smooth step. */
TL_KERNEL(activate, (i, j), IN(T, bias), INOUT(T, x), FLOPS_PER_BYTE(4)) {
    AT(x, i, j) = tanh(AT(x, i, j) + AT(bias, j));
}
