/* Operations modulo p, an entry at a time. */
#include "residue/codec.h"

TL_TYPES(u32, u64)

#define ELEMENTWISE HINT(TL_ELEMENTWISE | TL_CONJUGATES)

/* On the CPU, the compiler prepares the factor once for the whole loop. */
TL_FUNCTION uint64_t times(T factor, T x, tl_modulus m) {
    const tl_mod_factor prepared = tl_mod_factor_of(factor, m);
    return TL_T_BITS == 32 ? tl_mod_times32((uint32_t)x, prepared, m)
                           : tl_mod_times(x, prepared, m);
}

TL_KERNEL(tl_op_scal_modular, (b, i, j), VAL(T, alpha), INOUT(T, x), VAL(tl_modulus, m),
          ELEMENTWISE) {
    AT(x, b, i, j) = (T)times(alpha, AT(x, b, i, j), m);
}

TL_KERNEL(tl_op_axpy_modular, (b, i, j), VAL(tl_modulus, m), VAL(T, alpha), IN(T, x), INOUT(T, y),
          ELEMENTWISE) {
    AT(y, b, i, j) = (T)tl_mod_add(times(alpha, AT(x, b, i, j), m), times(1, AT(y, b, i, j), m), m);
}

TL_KERNEL(tl_op_swap_modular, (b, i, j), INOUT(T, x), INOUT(T, y), ELEMENTWISE) {
    const T kept = AT(x, b, i, j);
    AT(x, b, i, j) = AT(y, b, i, j);
    AT(y, b, i, j) = kept;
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

/* 0 for an entry that has no inverse. */
TL_KERNEL(tl_op_invert_diagonal, (i), IN(T, A), OUT(T, inverses), VAL(tl_modulus, m),
          HINT(TL_SCATTERED)) {
    AT(inverses, i, 0) = (T)tl_mod_inverse(AT(A, i, i), m);
}

/* One column of B for each index, which becomes A times it or, with solves, A's inverse times it. A
 * is lower triangular, with the factors in the place of its diagonal; empty ones stand for 1. With
 * starts, the column is first that of the identity. */
TL_KERNEL(tl_op_modular_leaf, (j), IN(T, A), IN(T, factors), INOUT(T, B), VAL(int32_t, solves),
          VAL(int32_t, starts), VAL(tl_modulus, m), HINT(TL_SHARES_DATA)) {
    uint64_t x[TL_MODULAR_LEAF];
    for (int i = 0; i < ROWS(A); i++) {
        tl_mod_sum sum = {0, 0, 0};
        for (int k = starts ? (int)j : 0; k < i; k++)
            sum = tl_mod_accumulate(sum, AT(A, i, k), x[k]);
        const uint64_t others = tl_mod_total(sum, m),
                       given = starts ? i == j : tl_reduced(AT(B, i, j), m);
        const uint64_t term = solves ? tl_mod_sub(given, others, m) : given;
        const uint64_t scaled = ROWS(factors) ? tl_mod_mul(term, AT(factors, i, 0), m) : term;
        x[i] = solves ? scaled : given;
        AT(B, i, j) = (T)(solves ? scaled : tl_mod_add(scaled, others, m));
    }
}
