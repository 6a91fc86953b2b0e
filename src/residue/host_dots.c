/* A product modulo p, one entry at a time. */
#include "residue/host_product.h"

/* Sums of 192 bits take any entries. */
TL_INLINE uint64_t wide_dot(const tl_host_product *job, const void *a, const void *b,
                            const bool is_u64) {
    tl_mod_sum sum = {0, 0, 0};
    const int64_t terms = job->terms, a_step = job->a.across, b_step = job->b.down;
#pragma GCC unroll 4
    for (int64_t k = 0; k < terms; k++)
        sum = tl_mod_accumulate(sum, tl_host_load(a, is_u64, k * a_step),
                                tl_host_load(b, is_u64, k * b_step));
    return tl_mod_total(sum, job->modulus);
}

/* For adjacent terms, fewer than 2^32, which are expected to have 32 bits. */
TL_INLINE uint64_t narrow_dot(const tl_host_product *job, const void *a, const void *b,
                              const bool is_u64) {
    uint64_t wrapped = 0, uppers = 0, seen = 0;
#pragma omp simd reduction(+ : wrapped, uppers) reduction(| : seen)
    for (int64_t k = 0; k < job->terms; k++) {
        const uint64_t x = tl_host_load(a, is_u64, k), y = tl_host_load(b, is_u64, k);
        wrapped += x * y;
        uppers += x * y >> 32;
        seen |= is_u64 ? x | y : 0;
    }
    if (seen >> 32)
        return wide_dot(job, a, b, is_u64);
    const uint64_t high = (uppers >> 32) + (wrapped < uppers << 32);
    return tl_mod_total((tl_mod_sum){wrapped, high, 0}, job->modulus);
}

TL_INLINE void multiply_entries(const tl_host_product *job, tl_interval rows, tl_interval cols,
                                const bool is_u64) {
    const tl_modulus m = job->modulus;
    const bool narrow =
        job->a.across == 1 && job->b.down == 1 && job->terms >= 32 && !((m.p | job->terms) >> 32);
    for (int64_t i = rows.first; i < rows.first + rows.count; i++)
        for (int64_t j = cols.first; j < cols.first + cols.count; j++) {
            const void *a = tl_host_place(&job->a, is_u64, i, 0),
                       *b = tl_host_place(&job->b, is_u64, 0, j);
            void *c = tl_host_place(&job->c, is_u64, i, j);
            const uint64_t dot =
                narrow ? narrow_dot(job, a, b, is_u64) : wide_dot(job, a, b, is_u64);
            const uint64_t old =
                job->beta ? tl_scaled(job->beta, tl_reduced(tl_host_load(c, is_u64, 0), m), m) : 0;
            tl_host_store(c, is_u64, 0, tl_mod_add(tl_scaled(job->alpha, dot, m), old, m));
        }
}

TL_INLINE void multiply(const tl_host_product *job, tl_interval rows, tl_interval cols) {
    if (job->is_u64)
        multiply_entries(job, rows, cols, true);
    else
        multiply_entries(job, rows, cols, false);
}

static void on_any_cpu(const tl_host_product *job, tl_interval rows, tl_interval cols) {
    multiply(job, rows, cols);
}

#ifdef __x86_64__
TL_WITH_AVX2 static void with_avx2(const tl_host_product *job, tl_interval rows, tl_interval cols) {
    multiply(job, rows, cols);
}

TL_WITH_AVX512 static void with_avx512(const tl_host_product *job, tl_interval rows,
                                       tl_interval cols) {
    multiply(job, rows, cols);
}

tl_host_product_fn *const tl_product_by_dots[] = {on_any_cpu, with_avx2, with_avx512};
#else
tl_host_product_fn *const tl_product_by_dots[TL_ISA_COUNT] = {on_any_cpu};
#endif
