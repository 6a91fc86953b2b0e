/* Passes along lines on a CPU, which gather, spread or do both. */
#ifndef TILLER_BLAS_LEVEL2_SWEEP_H
#define TILLER_BLAS_LEVEL2_SWEEP_H

#include "blas/level2/lines.h"
#include "blas/level2/packs.h"

enum { MOST_SWEPT = 4 }; /* lines at once, which share their loads of x and of the sums */

/* What the sweeps of a task share. Gathering adds a line times x to its own sum. Spreading adds the
 * line times its factor to sums[sums_origin + position]. */
typedef struct {
    TL_GLOBAL const T *A, *x;
    TL_GLOBAL T *sums;
    int64_t step, sums_origin;
    tl_real gather_sign, spread_sign;
} sweep;
#define SWEEP_OF(A, scheme, x, sums, sums_origin)                                                  \
    { A, x, sums, STEP(A), sums_origin, GATHER_SIGN(A, scheme), SPREAD_SIGN(A) }

typedef struct {
    int64_t origin;
    T factor, gathered;
} swept_line;

TL_FUNCTION void sweep_singly(int flags, sweep job, swept_line *line, stretch run) {
    T gathered = line->gathered;
    for (int64_t i = run.first; i < run.end; i++) {
        const T a = job.A[line->origin + i * job.step];
        if (flags & TL_GATHERS)
            gathered = tl_fma(with_sign(job.gather_sign, a), job.x[i], gathered);
        if (flags & TL_SPREADS)
            job.sums[job.sums_origin + i] =
                tl_fma(with_sign(job.spread_sign, a), line->factor, job.sums[job.sums_origin + i]);
    }
    line->gathered = gathered;
}

/* The whole packs of a run that all the lines have, and the position where they end. flags and
 * count must be constants. The elements that lie ahead of these are prefetched. */
TL_FUNCTION int64_t sweep_packs(int flags, int count, sweep job, swept_line *lines, stretch run,
                                int64_t ahead) {
    int64_t i = run.first;
#if HAS_PACKS
    if (job.step != 1)
        return i;
    const pack zero = PACK_OF(EACH_PAIR(0, 0));
    pack_pair factors[MOST_SWEPT], gathered[MOST_SWEPT];
    TL_UNROLL
    for (int r = 0; r < count; r++) {
        factors[r] = factor_of(lines[r].factor, job.spread_sign);
        gathered[r].straight = gathered[r].crossed = zero;
    }
    for (; i + PACKED <= run.end; i += PACKED) {
        const pack x = flags & TL_GATHERS ? LOAD(job.x + i) : zero;
        pack sum = flags & TL_SPREADS ? LOAD(&job.sums[job.sums_origin + i]) : zero;
        TL_UNROLL
        for (int r = 0; r < count; r++) {
            const pack a = LOAD(&job.A[lines[r].origin + i]);
            PREFETCH(&job.A[lines[r].origin + i] + ahead);
            add_products(&gathered[r], &a, &x);
            add_multiple(&sum, &a, &factors[r]);
        }
        if (flags & TL_SPREADS)
            STORE(&job.sums[job.sums_origin + i], sum);
    }
    TL_UNROLL
    for (int r = 0; r < count; r++)
        if (flags & TL_GATHERS)
            lines[r].gathered = tl_add(lines[r].gathered, total_of(&gathered[r], job.gather_sign));
#endif
    return i;
}

#endif
