#include <tiller/kernel.h>

TL_KERNEL(bench_axpy, (i), IN(float, x), INOUT(float, y)) {
    AT(y, i) += 0.5f * AT(x, i);
}

/* x has a border of one element around y. */
TL_KERNEL(bench_stencil, (i, j), IN(float, x), OUT(float, y), HINT(TL_SHARES_DATA)) {
    AT(y, i, j) =
        0.25f * (AT(x, i, j + 1) + AT(x, i + 1, j) + AT(x, i + 1, j + 2) + AT(x, i + 2, j + 1));
}

TL_KERNEL(bench_softsign, (i, j), IN(float, x), OUT(float, y), HINT(TL_ELEMENTWISE)) {
    AT(y, i, j) = AT(x, i, j) / (1 + fabsf(AT(x, i, j)));
}
