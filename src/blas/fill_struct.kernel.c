#include <tiller/kernel.h>

typedef struct {
    uint8_t bytes[64]; /* TL_MOST_VALUE_BYTES */
} any_value;

/* The value is in tile, unless that is empty. */
TL_KERNEL(tl_op_fill_struct, (b, i, j), OUT(uint8_t, x), VAL(any_value, value), IN(uint8_t, tile),
          VAL(int64_t, size), HINT(TL_RAW_BYTES | TL_SCATTERED)) {
    for (int64_t k = 0; k < size; k++)
        x[INDEX(x, b, i, j) * size + k] = ROWS(tile) > 0 ? tile[k] : value.bytes[k];
}
