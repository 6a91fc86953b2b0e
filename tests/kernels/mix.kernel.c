#include <tiller/kernel.h>

/* Repeating or reordering calls of this changes the result. */
TL_KERNEL(mix, (i, j), VAL(uint32_t, salt), IN(uint32_t, x), INOUT(uint32_t, y)) {
    AT(y, i, j) = 3 * AT(y, i, j) + AT(x, i, j) + salt;
}
