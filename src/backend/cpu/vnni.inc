/* The strip function MULTIPLY, for vectors of LANES words in tiles of up to VECTORS. TARGET is its
 * attribute, REGISTER its constraint and ENCODING the prefix of its instructions. */

typedef uint32_t vector __attribute__((vector_size(4 * LANES), aligned(4), may_alias));

/* With the intrinsics, GCC 12 copies the accumulators at every step. */
TARGET static inline __attribute__((always_inline)) vector add_products(vector sum, vector left,
                                                                        vector right, bool halves) {
    if (halves)
        __asm__(ENCODING "vpdpwssd %2, %1, %0"
                : "+" REGISTER(sum)
                : REGISTER(left), REGISTER(right));
    else
        __asm__(ENCODING "vpdpbusd %2, %1, %0"
                : "+" REGISTER(sum)
                : REGISTER(left), REGISTER(right));
    return sum;
}

#define EACH(index, count) _Pragma("GCC unroll 6") for (int index = 0; index < (count); index++)

/* Rows that the strip lacks repeat its first one, and are not stored. */
TARGET static inline __attribute__((always_inline)) void
multiply_tile(const tl_vnni_strip *strip, int64_t col, const int vectors, const bool halves) {
    const uint32_t *left[TL_VNNI_ROWS], *right = strip->right + col;
    const int64_t words = strip->words, right_pitch = strip->right_pitch;
    /* The tiles of a strip share the fetching of the next strip's rows. */
    const uint32_t *ahead =
        strip->left + TL_VNNI_ROWS * strip->left_pitch + col / LANES * words / 2;
    vector sums[TL_VNNI_ROWS][VECTORS];
    EACH(i, TL_VNNI_ROWS) {
        left[i] = strip->left + (i < strip->rows ? i : 0) * strip->left_pitch;
        EACH(j, vectors) sums[i][j] = (vector){0};
    }
    for (int64_t word = 0; word < words; word++, right += right_pitch, ahead += vectors / 2) {
        vector across[VECTORS];
        __builtin_prefetch(ahead, 0, 2);
        EACH(j, vectors) across[j] = ((const vector *)right)[j];
        EACH(i, TL_VNNI_ROWS) {
            const vector down = (vector){0} + left[i][word];
            EACH(j, vectors) sums[i][j] = add_products(sums[i][j], down, across[j], halves);
        }
    }
    const int64_t rows = strip->rows, sums_pitch = strip->sums_pitch;
    const bool adds = strip->adds;
    uint32_t *const first = strip->sums + col;
    EACH(i, TL_VNNI_ROWS) {
        if (i >= rows)
            break;
        vector *out = (vector *)(first + i * sums_pitch);
        EACH(j, vectors) {
            if (adds)
                sums[i][j] += out[j];
            out[j] = sums[i][j];
        }
    }
}

TARGET static inline __attribute__((always_inline)) void multiply_tiles(const tl_vnni_strip *strip,
                                                                        const bool halves) {
    int64_t col = 0;
    for (; col + VECTORS * LANES <= strip->cols; col += VECTORS * LANES)
        multiply_tile(strip, col, VECTORS, halves);
#if VECTORS * LANES > 16
    const int64_t vectors = (strip->cols - col) / LANES;
    if (vectors == 3)
        multiply_tile(strip, col, 3, halves);
    else if (vectors == 2)
        multiply_tile(strip, col, 2, halves);
    else if (vectors == 1)
        multiply_tile(strip, col, 1, halves);
#endif
}

TARGET void MULTIPLY(const tl_vnni_strip *strip) {
    if (strip->halves)
        multiply_tiles(strip, true);
    else
        multiply_tiles(strip, false);
}
