/* Operations modulo p, an entry at a time. */
#include "residue/codec.h"

TL_TYPES(u32, u64)

TL_KERNEL(tl_op_scal_modular, (b, i, j), VAL(T, alpha), INOUT(T, x), VAL(tl_modulus, m),
          HINT(TL_ELEMENTWISE | TL_CONJUGATES)) {
    AT(x, b, i, j) = (T)tl_mod_mul(tl_reduced(alpha, m), AT(x, b, i, j), m);
}

/* The terms first, first + step and so on, of entry (b, i, j) of A * B. */
TL_FUNCTION uint64_t sum_of_terms(TILE_PARAM(const T, A), TILE_PARAM(const T, B), int64_t b,
                                  int64_t i, int64_t j, int64_t first, int64_t step, tl_modulus m) {
    const int64_t of_a = BATCH(A) > 1 ? b : 0, of_b = BATCH(B) > 1 ? b : 0;
    tl_mod_sum sum = {0, 0, 0};
    for (int64_t k = first; k < COLS(A); k += step)
        sum = tl_mod_accumulate(sum, AT(A, of_a, i, k), AT(B, of_b, k, j));
    return tl_mod_total(sum, m);
}

/* sums has a row for each entry of the product. */
TL_KERNEL(tl_op_modular_partial_sums, (b, entry, part), IN(T, A), IN(T, B), OUT(T, sums),
          VAL(tl_modulus, m)) {
    AT(sums, b, entry, part) = (T)sum_of_terms(TILE_ARG(A), TILE_ARG(B), b, entry / COLS(B),
                                               entry % COLS(B), part, COLS(sums), m);
}

/* The product comes from the partial sums, unless they are empty. */
TL_KERNEL(tl_op_modular_gemm_by_element, (b, i, j), VAL(T, alpha), IN(T, A), IN(T, B), IN(T, sums),
          VAL(T, beta), INOUT(T, C), VAL(tl_modulus, m), HINT(TL_SHARES_DATA)) {
    uint64_t entry = COLS(sums) ? 0 : sum_of_terms(TILE_ARG(A), TILE_ARG(B), b, i, j, 0, 1, m);
    for (int64_t part = 0; part < COLS(sums); part++)
        entry = tl_mod_add(entry, AT(sums, b, i * COLS(C) + j, part), m);
    entry = tl_mod_mul(entry, alpha, m);
    if (beta)
        entry = tl_mod_add(entry, tl_mod_mul(tl_reduced(beta, m), AT(C, b, i, j), m), m);
    AT(C, b, i, j) = (T)entry;
}
