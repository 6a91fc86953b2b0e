#include <tiller/kernel.h>

TL_TYPES(f32, f64, c64, c128, u32, u64)

/* The n-th exchange in the order asked for. */
#define STEP(n) (backwards ? COLS(distances) - 1 - (n) : (n))

/* The space has one row: with two indices, the strides of A choose the variant and the loop. */
TL_KERNEL(tl_op_exchange, (i, j), INOUT(T, A), IN(int64_t, distances), VAL(int32_t, backwards)) {
    for (int64_t n = 0; n < COLS(distances); n++) {
        const int64_t row = STEP(n), other = row + AT(distances, 0, row);
        if (other != row) {
            const T kept = AT(A, row, j);
            AT(A, row, j) = AT(A, other, j);
            AT(A, other, j) = kept;
        }
    }
}

#if TL_HOST
TL_RANGE_KERNEL(tl_op_exchange, cpu, (i, j), INOUT(T, A), IN(int64_t, distances),
                VAL(int32_t, backwards)) {
    for (int64_t n = 0; n < COLS(distances); n++) {
        T *row = &AT(A, STEP(n), 0), *other = &AT(A, STEP(n) + AT(distances, 0, STEP(n)), 0);
        const int64_t end = row == other ? 0 : END(j);
#pragma omp simd
        for (int64_t j = FIRST(j); j < end; j++) {
            const T kept = row[j];
            row[j] = other[j];
            other[j] = kept;
        }
    }
}
#endif

TL_KERNEL(tl_op_arrange, (i, j), IN(T, from), OUT(T, to), IN(int64_t, rows), IN(int64_t, cols),
          IN(int64_t, starts)) {
    const int64_t row = COLS(rows) ? AT(rows, 0, i) : i, col = COLS(cols) ? AT(cols, 0, j) : j;
    const bool kept = row < ROWS(from) && (!COLS(starts) || j >= AT(starts, 0, row));
    const T zero = tl_make(0, 0); /* adding it turns -0 into 0 */
    AT(to, i, j) = kept ? tl_add(AT(from, row, col), zero) : zero;
}
