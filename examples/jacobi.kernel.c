#include <tiller/kernel.h>

/* old has one more row and column on each side than inner, so the body needs no test for edges. */
TL_KERNEL(relax, (i, j), IN(float, old), OUT(float, inner), HINT(TL_SHARES_DATA)) {
    AT(inner, i, j) = 0.25f * (AT(old, i, j + 1) + AT(old, i + 2, j + 1) + AT(old, i + 1, j) +
                               AT(old, i + 1, j + 2));
}
