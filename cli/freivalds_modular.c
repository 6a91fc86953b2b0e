/* Modulo p, a wrong product passes for a random x with a chance of at most 1 in q, where q is the
 * least prime that divides p. */
#include "freivalds.h"
#include <inttypes.h>
#include <stdlib.h>

enum { SURE_BITS = 40, LARGEST_TRIAL = 1024 };

typedef unsigned __int128 wide;

static int rounds_for(uint64_t p) {
    uint64_t least_factor = 2;
    while (least_factor < LARGEST_TRIAL && p % least_factor)
        least_factor++;
    const int bits = 63 - __builtin_clzll(least_factor);
    return (SURE_BITS + bits - 1) / bits;
}

/* y = M x, for a reduced x. Returns whether M is reduced too. */
static bool apply(const tl_dense *matrix, const wide *x, wide *y) {
    const uint64_t p = tl_type_modulus(matrix->type);
    const bool by_rows = matrix->order == TL_ROW_MAJOR,
               narrow = tl_type_storage(matrix->type) == TL_U32;
    const int64_t lines = by_rows ? matrix->rows : matrix->cols,
                  length = by_rows ? matrix->cols : matrix->rows;
    bool reduced = true;
    for (int64_t i = 0; i < matrix->rows; i++)
        y[i] = 0;
    for (int64_t line = 0, at = 0; line < lines; line++)
        for (int64_t k = 0; k < length; k++, at++) {
            const uint64_t entry = narrow ? ((const uint32_t *)matrix->data)[at]
                                          : ((const uint64_t *)matrix->data)[at];
            wide *sum = &y[by_rows ? line : k];
            *sum = (*sum >> 127 ? *sum % p : *sum) + (wide)entry * (uint64_t)x[by_rows ? k : line];
            reduced &= entry < p;
        }
    for (int64_t i = 0; i < matrix->rows; i++)
        y[i] %= p;
    return reduced;
}

static outcome probe(const tl_dense *a, const tl_dense *b, const tl_dense *c, wide *x,
                     unsigned short seed[3]) {
    wide *bx = x + c->cols, *abx = bx + a->cols, *cx = abx + c->rows;
    for (int64_t j = 0; j < c->cols; j++) {
        x[j] = 0;
        for (int part = 0; part < 6; part++) /* the generator's upper bits are its good ones */
            x[j] = x[j] << 16 | (uint32_t)jrand48(seed) >> 16;
        x[j] %= tl_type_modulus(c->type);
    }
    apply(b, x, bx);
    apply(a, bx, abx);
    if (!apply(c, x, cx))
        return fail(NO_ANSWER, "the check failed: a product has an entry that is not reduced");
    for (int64_t i = 0; i < c->rows; i++)
        if (abx[i] != cx[i])
            return fail(NO_ANSWER, "the check failed: row %" PRId64 " of a product is wrong",
                        i + 1);
    return DONE;
}

outcome check_modular_product(const tl_dense *a, const tl_dense *b, const tl_dense *c) {
    wide *vectors = calloc(c->cols + a->cols + 2 * c->rows + 1, sizeof *vectors);
    if (!vectors)
        return fail(MACHINE_FAILED, "there is no memory for the check");
    unsigned short seed[3] = {7, 1, 9};
    outcome result = DONE;
    for (int round = rounds_for(tl_type_modulus(c->type)); round > 0 && result == DONE; round--)
        result = probe(a, b, c, vectors, seed);
    free(vectors);
    return result;
}
