/* Plain products of T on the host, as NAMED(multiply) for each instruction set. */

/* Stores alpha * sum + beta * C. */
INLINE void NAMED(finish)(const product *job, uint64_t sum, int64_t i, int64_t j) {
    T *c = (T *)job->c.data + i * job->c.down + j * job->c.across;
    const tl_modulus m = job->modulus;
    sum = tl_scaled(job->alpha, sum, m);
    *c = (T)(job->beta ? tl_mod_add(sum, tl_scaled(job->beta, tl_reduced(*c, m), m), m) : sum);
}

INLINE const T *NAMED(at)(const matrix *x, int64_t i, int64_t j) {
    return (const T *)x->data + i * x->down + j * x->across;
}

/* An entry by 192-bit sums, which take any T. Two of them hide each other's carries. */
INLINE void NAMED(wide_entry)(const product *job, int64_t i, int64_t j) {
    const T *a = NAMED(at)(&job->a, i, 0), *b = NAMED(at)(&job->b, 0, j);
    const int64_t a_step = job->a.across, b_step = job->b.down, terms = job->terms;
    unsigned __int128 sum = 0;
    uint64_t carries = 0;
#pragma GCC unroll 4
    for (int64_t k = 0; k < terms; k++)
        carries +=
            __builtin_add_overflow(sum, (unsigned __int128)a[k * a_step] * b[k * b_step], &sum);
    const tl_mod_sum total = {(uint64_t)sum, (uint64_t)(sum >> 64), carries};
    NAMED(finish)(job, tl_mod_total(total, job->modulus), i, j);
}

/* An entry whose factors are both adjacent. False, with nothing stored, if one passes 32 bits. */
INLINE bool NAMED(narrow_entry)(const product *job, int64_t i, int64_t j) {
    const T *a = NAMED(at)(&job->a, i, 0), *b = NAMED(at)(&job->b, 0, j);
    uint64_t all = 0, upper = 0, seen = 0;
#pragma omp simd reduction(+ : all, upper) reduction(| : seen)
    for (int64_t k = 0; k < job->terms; k++) {
        const uint64_t term = (uint64_t)a[k] * b[k];
        all += term;
        upper += term >> 32;
        seen |= sizeof(T) > 4 ? a[k] | b[k] : 0;
    }
    if (!(seen >> 32))
        NAMED(finish)(job, narrow_total(all, upper, job), i, j);
    return !(seen >> 32);
}

/* Likewise width entries of a row that end before end, of which those from first are stored. */
INLINE bool NAMED(narrow_strip)(const product *job, int64_t i, int64_t first, int64_t end,
                                const int width) {
    const T *a = NAMED(at)(&job->a, i, 0), *b = NAMED(at)(&job->b, 0, end - width);
    uint64_t all[WIDEST], upper[WIDEST], seen[WIDEST], any = 0;
#pragma omp simd
    for (int j = 0; j < width; j++)
        all[j] = upper[j] = seen[j] = 0;
    for (int64_t k = 0; k < job->terms; k++) {
        const uint64_t factor = a[k * job->a.across];
        const T *row = b + k * job->b.down;
#pragma omp simd
        for (int j = 0; j < width; j++) {
            const uint64_t term = factor * row[j];
            all[j] += term;
            upper[j] += term >> 32;
            seen[j] |= sizeof(T) > 4 ? factor | row[j] : 0;
        }
    }
    for (int j = 0; sizeof(T) > 4 && j < width; j++)
        any |= seen[j];
    for (int64_t j = first - (end - width); j < width && !(any >> 32); j++)
        NAMED(finish)(job, narrow_total(all[j], upper[j], job), i, end - width + j);
    return !(any >> 32);
}

INLINE void NAMED(multiply)(const product *given, tl_interval rows, tl_interval cols) {
    const product job = *given; /* which no store to C can change */
    const int64_t end = cols.first + cols.count;
    for (int64_t first = cols.first, last; first < end; first = last) {
        const bool widest = end - first >= WIDEST;
        last = TL_MIN(first + (widest ? WIDEST : NARROWEST), end);
        for (int64_t i = rows.first; i < rows.first + rows.count; i++) {
            if (job.method == BY_STRIPS && last >= NARROWEST &&
                (widest ? NAMED(narrow_strip)(&job, i, first, last, WIDEST)
                        : NAMED(narrow_strip)(&job, i, first, last, NARROWEST)))
                continue;
            for (int64_t j = first; j < last; j++)
                if (job.method != BY_DOTS || !NAMED(narrow_entry)(&job, i, j))
                    NAMED(wide_entry)(&job, i, j);
        }
    }
}

static void NAMED(base)(const product *job, tl_interval rows, tl_interval cols) {
    NAMED(multiply)(job, rows, cols);
}

#ifdef __x86_64__
__attribute__((target("avx2"))) static void NAMED(avx2)(const product *job, tl_interval rows,
                                                        tl_interval cols) {
    NAMED(multiply)(job, rows, cols);
}

__attribute__((target("avx512f,avx512vl,avx512dq,bmi2"))) static void
NAMED(avx512)(const product *job, tl_interval rows, tl_interval cols) {
    NAMED(multiply)(job, rows, cols);
}

static multiply_fn *const NAMED(by_isa)[TL_ISA_COUNT] = {NAMED(base), NAMED(avx2), NAMED(avx512)};
#else
static multiply_fn *const NAMED(by_isa)[TL_ISA_COUNT] = {NAMED(base)};
#endif

#undef T
#undef NAMED
