#include <tiller/kernel.h>

/* Four floats for each word. */
TL_KERNEL(tl_op_bytes_to_floats, (b, i, j), IN(uint32_t, words), OUT(float, floats)) {
    const uint32_t word = AT(words, b, i, j);
    TL_UNROLL
    for (int slot = 0; slot < 4; slot++)
        AT(floats, b, i, 4 * j + slot) = (float)((int32_t)(word << (24 - 8 * slot)) >> 24);
}

/* kept masks the old sums: all ones to add to them, or 0. */
TL_KERNEL(tl_op_floats_to_sums, (b, i, j), IN(float, floats), INOUT(uint32_t, sums),
          VAL(uint32_t, kept)) {
    AT(sums, b, i, j) = (AT(sums, b, i, j) & kept) + (uint32_t)(int32_t)AT(floats, b, i, j);
}
