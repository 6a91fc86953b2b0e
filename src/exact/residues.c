#include "exact/residues.h"

static tl_words words_of(tl_tile tile) {
    const tl_array array = tl_host_array(tile);
    return (tl_words){array.data, array.row_stride, tl_type_storage(tile.type) == TL_U64};
}

tl_status tl_words_to_fill(tl_tile tile, tl_words *words) {
    TL_TRY(tl_discard(tile));
    *words = words_of(tile);
    return TL_OK;
}

tl_status tl_words_to_read(tl_tile tile, tl_words *words) {
    TL_TRY(tl_read(tile));
    *words = words_of(tile);
    return TL_OK;
}

tl_status tl_get_words(tl_tile tile, ulong *entries) {
    if (!tile.rows || !tile.cols)
        return tl_tile_status(tile);
    tl_words words;
    TL_TRY(tl_words_to_read(tile, &words));
    for (slong i = 0; i < tile.rows; i++)
        for (slong j = 0; j < tile.cols; j++)
            *entries++ = tl_word_at(words, i, j);
    return TL_OK;
}

/* For entries between -p and p. */
static void put_short(const fmpz_mat_t A, ulong p, tl_words words) {
    for (slong i = 0, cols = A->c; i < A->r; i++) {
        const fmpz *row = fmpz_mat_entry(A, i, 0);
        for (slong j = 0; j < cols; j++)
            tl_set_word(words, i, j, (ulong)row[j] + (p & -((ulong)row[j] >> 63)));
    }
}

/* powers are those of 2^64. */
static inline ulong remainder_of(fmpz entry, const ulong *powers, tl_modulus m) {
    ulong rest;
    bool is_negative = entry < 0;
    if (COEFF_IS_MPZ(entry)) {
        mpz_srcptr big = COEFF_TO_PTR(entry);
        const mp_limb_t *limbs = big->_mp_d;
        tl_mod_sum sum = {0, 0, 0};
        for (size_t k = 0; k < mpz_size(big); k++)
            sum = tl_mod_accumulate(sum, limbs[k], powers[k]);
        rest = tl_mod_total(sum, m);
        is_negative = mpz_sgn(big) < 0;
    } else {
        rest = tl_mod_reduce((ulong)labs(entry), m);
    }
    const ulong sign = -(ulong)is_negative; /* a branch here could not be predicted */
    return tl_mod_trim(((rest ^ sign) - sign) + (m.p & sign), m.p);
}

static tl_status put_long(tl_measured A, ulong p, tl_words words) {
    const tl_modulus m = tl_modulus_of(p);
    const slong limbs = A.bits / FLINT_BITS + 1;
    TL_ZEROS(ulong, powers, limbs);
    powers[0] = 1;
    for (slong k = 1; k < limbs; k++)
        powers[k] = tl_mod_reduce_wide(powers[k - 1], 0, m);
    for (slong i = 0, cols = A.matrix->c; i < A.matrix->r; i++) {
        const fmpz *row = fmpz_mat_entry(A.matrix, i, 0);
        for (slong j = 0; j < cols; j++)
            tl_set_word(words, i, j, remainder_of(row[j], powers, m));
    }
    return TL_OK;
}

tl_status tl_put_remainders(tl_measured A, tl_tile tile) {
    const ulong p = tl_type_modulus(tile.type);
    tl_words words;
    TL_TRY(tl_words_to_fill(tile, &words));
    if (A.bits >= (slong)FLINT_BIT_COUNT(p))
        return put_long(A, p, words);
    put_short(A.matrix, p, words);
    return TL_OK;
}
