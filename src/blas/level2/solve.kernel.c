/* Substitution in a block on the diagonal of a triangular scheme. x has adjacent elements and is
 * not conjugated. */
#include "blas/level2/sweep.h"

TL_TYPES(f32, f64, c64, c128)

/* The unknown that is found in a step. */
TL_FUNCTION int64_t unknown_of(tl_scheme scheme, int64_t step) {
    return scheme.flags & TL_FORWARDS ? step : scheme.lines - 1 - step;
}

TL_FUNCTION T over_diagonal(tl_scheme scheme, T value, T diagonal) {
    return scheme.flags & TL_UNIT_DIAGONAL ? value : tl_div(value, diagonal);
}

#define SOLVE_PARAMS VAL(tl_scheme, scheme), IN(T, A), INOUT(T, x), HINT(TL_CONJUGATES)

TL_FUNCTION void sweep_line(int flags, sweep job, swept_line *line, stretch run, int64_t ahead) {
    run.first = sweep_packs(flags, 1, job, line, run, ahead);
    sweep_singly(flags, job, line, run);
}

TL_KERNEL(tl_op_solve_by_task, (task), SOLVE_PARAMS, BLOCK(1, 1)) {
    const sweep job = SWEEP_OF(A, scheme, x, x, 0);
    for (int64_t step = 0; step < scheme.lines; step++) {
        const int64_t j = unknown_of(scheme, step);
        const stretch run = positions_of(scheme, ONLY(j), ALL_POSITIONS(scheme));
        const int64_t ahead = AHEAD_OF(A, scheme, j, run, scheme.flags & TL_FORWARDS ? 1 : -1);
        swept_line line = {ORIGIN(A, scheme, j), tl_make(0, 0), tl_make(0, 0)};
        if (scheme.flags & TL_GATHERS)
            sweep_line(TL_GATHERS, job, &line, run, ahead);
        AT(x, 0, j) = over_diagonal(scheme, tl_sub(AT(x, 0, j), line.gathered),
                                    diagonal_of(scheme, PASS(A), j));
        line.factor = tl_neg(AT(x, 0, j));
        if (scheme.flags & TL_SPREADS)
            sweep_line(TL_SPREADS, job, &line, run, ahead);
    }
}

enum { AHEAD = 8 }; /* steps whose coefficients are fetched together, to share the wait */

/* Each thread owns an unknown, and takes the others out of its equation as they are found. */
TL_GROUP_KERNEL(tl_op_solve_by_group, gpu, (k), SOLVE_PARAMS, BLOCK(1, TL_GROUP_SOLVES),
                SHARED(T, found, [TL_GROUP_SOLVES])) {
    const T zero = tl_make(0, 0);
    const bool exists = k < scheme.lines, gathers = scheme.flags & TL_GATHERS;
    const stretch needed = !exists   ? stretch_from(0, 0)
                           : gathers ? positions_of(scheme, ONLY(k), ALL_POSITIONS(scheme))
                                     : lines_at(scheme, ONLY(k), ALL_LINES(scheme));
    const T diagonal = exists ? diagonal_of(scheme, PASS(A), k) : zero;
    T value = exists ? AT(x, 0, k) : zero;
    for (int first = 0; first < scheme.lines; first += AHEAD) {
        T coefficients[AHEAD];
        TL_UNROLL
        for (int ahead = 0; ahead < AHEAD; ahead++) {
            const int64_t j = unknown_of(scheme, first + ahead);
            coefficients[ahead] =
                holds(needed, j) ? ELEMENT(A, scheme, gathers ? k : j, gathers ? j : k) : zero;
        }
        TL_UNROLL
        for (int ahead = 0; ahead < AHEAD; ahead++) {
            const int64_t j = unknown_of(scheme, first + ahead);
            if (exists && j == k)
                found[k] = value = over_diagonal(scheme, value, diagonal);
            BARRIER();
            if (holds(needed, j))
                value =
                    tl_sub(value, tl_mul(tl_conj_if(CONJUGATED(A), coefficients[ahead]), found[j]));
        }
    }
    if (exists)
        AT(x, 0, k) = value;
}
