/* A product modulo p in register tiles. Each sum is kept twice: exactly but modulo 2^64, and
 * roughly in a double, which tells how many times p is to be taken from it.
 *
 * This is MULTIPLY, for vectors of LANES entries, with the attribute TARGET. */
#include "residue/host_product.h"
#include <immintrin.h>
#include <string.h>

enum { ROWS = 4, BLOCK_ROWS = 16, STRIPS = 64 / LANES, DEPTH = 32, AHEAD_BYTES = 512 };

typedef uint64_t integers __attribute__((vector_size(8 * LANES)));
typedef uint32_t short_integers __attribute__((vector_size(4 * LANES)));
typedef double doubles __attribute__((vector_size(8 * LANES)));

/* With DEPTH terms: the doubles are exact; their quotient is within 1/2; it is so once the entries
 * of A are cut into halves of 32 bits. */
typedef enum { EXACT, WHOLE, HALVED } method;
static const uint64_t most_for_exact = (uint64_t)1 << 23, most_for_whole = (uint64_t)1 << 38;

#define EACH_ROW(i) TL_FEW_ROUNDS for (int i = 0; i < ROWS; i++)

/* The integers are below 2^63, and the doubles from -1 to 2^52. These are rounded towards 0. */
#if LANES == 8
TARGET TL_INLINE doubles to_doubles(integers x) {
    return _mm512_cvtepi64_pd((__m512i)x);
}
TARGET TL_INLINE integers to_integers(doubles x) {
    return (integers)_mm512_cvttpd_epi64(x);
}
TARGET TL_INLINE integers widened(const uint32_t *entries) {
    return (integers)_mm512_cvtepu32_epi64(_mm256_loadu_si256((const void *)entries));
}
TARGET TL_INLINE bool has_top_bit(integers x) {
    return _mm512_movepi64_mask((__m512i)x);
}
#else
static const uint64_t bits_of_2_to_52 = 0x4330000000000000, bits_of_2_to_84 = 0x4530000000000000;
TARGET TL_INLINE doubles to_doubles(integers x) {
    return (doubles)(x >> 32 | bits_of_2_to_84) - (0x1p84 + 0x1p52) +
           (doubles)((x & UINT32_MAX) | bits_of_2_to_52);
}
TARGET TL_INLINE integers to_integers(doubles x) {
    return (integers)(_mm256_round_pd(x, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC) + 0x1p52) -
           bits_of_2_to_52;
}
TARGET TL_INLINE integers widened(const uint32_t *entries) {
    return (integers)_mm256_cvtepu32_epi64(_mm_loadu_si128((const void *)entries));
}
TARGET TL_INLINE bool has_top_bit(integers x) {
    return _mm256_movemask_pd((__m256d)x);
}
#endif

/* x is below 2p. */
TARGET TL_INLINE integers trimmed(integers x, uint64_t p) {
    return x - p + (p & -((x - p) >> 63));
}

TARGET TL_INLINE integers reduced(integers wrapped, doubles rough, uint64_t p, double inverse) {
    return trimmed(wrapped - to_integers(rough * inverse - 0.5) * p, p);
}

TARGET TL_INLINE integers load_adjacent(const void *entries, bool is_u64) {
    if (!is_u64)
        return widened(entries);
    integers x;
    memcpy(&x, entries, sizeof x);
    return x;
}

__attribute__((noinline)) static void scale_slowly(uint64_t *entries, int64_t count,
                                                   uint64_t factor, const tl_modulus *m) {
    for (int64_t at = 0; at < count; at++)
        entries[at] = tl_mod_mul(factor, entries[at], *m);
}

TARGET TL_INLINE integers gather(const void *entries, bool is_u64, int64_t step, int64_t lanes) {
    integers x = {0};
    TL_FEW_ROUNDS
    for (int lane = 0; lane < LANES; lane++)
        x[lane] = lane < lanes ? tl_host_load(entries, is_u64, lane * step) : 0;
    return x;
}

/* Copies factor times a block, reduced, into rows of whole vectors without gaps. */
TARGET TL_INLINE void pack(const tl_host_product *job, const tl_host_matrix *x, tl_interval rows,
                           tl_interval cols, uint64_t factor, integers *packed) {
    const uint64_t p = job->modulus.p;
    const int64_t adjacent = x->across == 1 ? cols.count / LANES * LANES : 0;
    integers too_large = {0}, *next = packed;
    for (int64_t i = rows.first; i < rows.first + rows.count; i++)
        for (int64_t j = 0; j < cols.count; j += LANES) {
            const void *entries = tl_host_place(x, job->is_u64, i, cols.first + j);
            const integers some = j < adjacent
                                      ? load_adjacent(entries, job->is_u64)
                                      : gather(entries, job->is_u64, x->across, cols.count - j);
            __builtin_prefetch((const char *)entries + AHEAD_BYTES);
            too_large |= some | (p - 1 - some);
            *next++ = some;
        }
    if (has_top_bit(too_large) || (factor != 1 && factor != p - 1))
        scale_slowly((uint64_t *)packed, (next - packed) * LANES, factor, &job->modulus);
    else if (factor != 1)
        for (integers *each = packed; each < next; each++)
            *each = trimmed(p - *each, p);
}

TARGET TL_INLINE void store(const tl_host_product *job, integers x, int64_t i, int64_t j,
                            int64_t lanes) {
    void *entries = tl_host_place(&job->c, job->is_u64, i, j);
    const short_integers narrow = __builtin_convertvector(x, short_integers);
    if (job->c.across != 1 || lanes < LANES)
        for (int lane = 0; lane < lanes && lane < LANES; lane++)
            tl_host_store(entries, job->is_u64, lane * job->c.across, x[lane]);
    else if (job->is_u64)
        memcpy(entries, &x, sizeof x);
    else
        memcpy(entries, &narrow, sizeof narrow);
}

typedef struct {
    tl_interval rows, cols, terms;
    int64_t strips, pitch; /* vectors in a row of b and c, and entries in a row of a */
    bool has_c;
    double inverse;
    doubles rough_b[DEPTH * STRIPS];
    integers b[DEPTH * STRIPS], c[BLOCK_ROWS * STRIPS];
    /* Whole, or the lower and the upper halves. */
    integers a[2][BLOCK_ROWS * DEPTH / LANES];
    doubles rough_a[2][BLOCK_ROWS * DEPTH / LANES];
} block;

/* Adds one half of A's rows times a strip of B. Rows that the block lacks repeat its last one. */
TARGET TL_INLINE void add_terms(const block *at, int half, int64_t row, int64_t strip,
                                integers *wrapped, doubles *rough, const method how) {
    int64_t starts[ROWS];
    EACH_ROW (i)
        starts[i] = TL_MIN(row + i, at->rows.count - 1) * at->pitch;
    for (int64_t k = 0; k < at->terms.count; k++) {
        const integers b = at->b[k * at->strips + strip];
        const doubles rough_b = at->rough_b[k * at->strips + strip];
        EACH_ROW (i) {
            rough[i] += rough_b * ((const double *)at->rough_a[half])[starts[i] + k];
            if (how != EXACT)
                wrapped[i] += b * ((const uint64_t *)at->a[half])[starts[i] + k];
        }
    }
}

TARGET TL_INLINE void multiply_tile(const tl_host_product *job, const block *at, int64_t row,
                                    int64_t strip, const method how) {
    const uint64_t p = job->modulus.p;
    integers wrapped[ROWS] = {{0}};
    doubles rough[ROWS] = {{0}};
    if (how == HALVED) {
        add_terms(at, 1, row, strip, wrapped, rough, how);
        EACH_ROW (i) {
            const integers upper = reduced(wrapped[i], rough[i], p, at->inverse);
            wrapped[i] = upper << 32;
            rough[i] = to_doubles(upper) * 0x1p32;
        }
    }
    add_terms(at, 0, row, strip, wrapped, rough, how);
    EACH_ROW (i) {
        if (row + i >= at->rows.count)
            break;
        integers sum =
            reduced(how == EXACT ? to_integers(rough[i]) : wrapped[i], rough[i], p, at->inverse);
        if (at->has_c)
            sum = trimmed(sum + at->c[(row + i) * at->strips + strip], p);
        store(job, sum, at->rows.first + row + i, at->cols.first + strip * LANES,
              at->cols.count - strip * LANES);
    }
}

TARGET TL_INLINE void multiply_block(const tl_host_product *job, block *at, const method how) {
    for (int64_t k = 0; k < at->rows.count * at->pitch / LANES; k++) {
        if (how == HALVED) {
            at->a[1][k] = at->a[0][k] >> 32;
            at->a[0][k] &= UINT32_MAX;
            at->rough_a[1][k] = to_doubles(at->a[1][k]);
        }
        at->rough_a[0][k] = to_doubles(at->a[0][k]);
    }
    for (int64_t row = 0; row < at->rows.count; row += ROWS)
        for (int64_t strip = 0; strip < at->strips; strip++)
            multiply_tile(job, at, row, strip, how);
}

TARGET TL_INLINE void multiply_rows(const tl_host_product *job, block *at) {
    const uint64_t beta = at->terms.first ? 1 : job->beta;
    pack(job, &job->a, at->rows, at->terms, job->alpha, at->a[0]);
    if ((at->has_c = beta))
        pack(job, &job->c, at->rows, at->cols, beta, at->c);
    if (job->modulus.p <= most_for_exact)
        multiply_block(job, at, EXACT);
    else if (job->modulus.p <= most_for_whole)
        multiply_block(job, at, WHOLE);
    else
        multiply_block(job, at, HALVED);
}

TARGET void MULTIPLY(const tl_host_product *given, tl_interval rows, tl_interval cols) {
    const tl_host_product job = *given; /* which no store to C can change */
    block at;
    at.inverse = 1 / (double)job.modulus.p;
    for (int64_t k = 0; k < job.terms; k += DEPTH)
        for (int64_t j = 0; j < cols.count; j += STRIPS * LANES) {
            at.terms = (tl_interval){k, TL_MIN(job.terms - k, DEPTH)};
            at.cols = (tl_interval){cols.first + j, TL_MIN(cols.count - j, STRIPS * LANES)};
            at.strips = (at.cols.count + LANES - 1) / LANES;
            at.pitch = (at.terms.count + LANES - 1) / LANES * LANES;
            pack(&job, &job.b, at.terms, at.cols, 1, at.b);
            for (int64_t each = 0; each < at.terms.count * at.strips; each++)
                at.rough_b[each] = to_doubles(at.b[each]);
            for (int64_t i = 0; i < rows.count; i += BLOCK_ROWS) {
                at.rows = (tl_interval){rows.first + i, TL_MIN(rows.count - i, BLOCK_ROWS)};
                multiply_rows(&job, &at);
            }
        }
}
