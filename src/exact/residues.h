/* Tiles modulo p, as the host fills and reads them. */
#ifndef TILLER_EXACT_RESIDUES_H
#define TILLER_EXACT_RESIDUES_H

#include "exact/scope.h"
#include <tiller/modular.h>

static inline tl_type tl_type_modulo(ulong p) {
    return tl_mod(p >> 32 ? TL_U64 : TL_U32, p);
}

/* The host's view of a new tile, or of a block of it. */
typedef struct {
    void *data;
    int64_t stride;
    bool is_wide;
} tl_words;

/* The host must then write the whole tile. */
tl_status tl_words_to_fill(tl_tile tile, tl_words *words);
tl_status tl_words_to_read(tl_tile tile, tl_words *words);

static inline ulong tl_word_at(tl_words words, slong i, slong j) {
    const int64_t k = i * words.stride + j;
    return words.is_wide ? ((const uint64_t *)words.data)[k] : ((const uint32_t *)words.data)[k];
}

static inline void tl_set_word(tl_words words, slong i, slong j, ulong value) {
    const int64_t k = i * words.stride + j;
    if (words.is_wide)
        ((uint64_t *)words.data)[k] = value;
    else
        ((uint32_t *)words.data)[k] = (uint32_t)value;
}

/* Copies a tile's entries, row after row. */
tl_status tl_get_words(tl_tile tile, ulong *entries);

/* A matrix, with the bits of its largest entry. */
typedef struct {
    const fmpz_mat_struct *matrix;
    slong bits;
} tl_measured;

/* Fills a new tile with the remainders of A. Any thread may call it. */
tl_status tl_put_remainders(tl_measured A, tl_tile tile);

/* Declares a tile that holds a tl_measured modulo p, or returns the failure. */
#define TL_IMAGE(name, A, p)                                                                       \
    TL_TILE(name, tl_type_modulo(p), (A).matrix->r, (A).matrix->c);                                \
    TL_TRY(tl_put_remainders(A, name))

#endif
