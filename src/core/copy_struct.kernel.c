#include <tiller/kernel.h>

TL_KERNEL(tl_op_copy_struct, (b, i, j), IN(uint8_t, from), OUT(uint8_t, to), VAL(int64_t, size),
          HINT(TL_ELEMENTWISE | TL_RAW_BYTES | TL_SCATTERED)) {
    for (int64_t k = 0; k < size; k++)
        to[INDEX(to, b, i, j) * size + k] = from[INDEX(from, b, i, j) * size + k];
}
