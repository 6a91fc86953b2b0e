/* iamax. A second pass chooses among the indices that the first found; in the first, among is
 * empty. */
#include "blas/level1/shares.h"

TL_TYPES(f32, f64, c64, c128)

#if TL_T_BITS == 32
typedef int32_t ranking;
#define RANK_OF_INFINITY 0x7f800000
#else
typedef int64_t ranking;
#define RANK_OF_INFINITY 0x7ff0000000000000
#endif

/* Magnitudes are in the order of their bits, and compilers vectorise a maximum of integers. */
TL_FUNCTION ranking bits_of(T a) {
    union {
        tl_real number;
        ranking bits;
    } magnitude;
    magnitude.number = magnitude_of(a);
    return magnitude.bits;
}

TL_FUNCTION bool has_nan(T a) {
    return bits_of(a) > RANK_OF_INFINITY;
}

/* NaN ranks with 0, so that it never displaces an earlier element. */
TL_FUNCTION ranking rank_of(T a) {
    return has_nan(a) ? 0 : bits_of(a);
}

typedef struct {
    ranking rank;
    int64_t index;
} candidate;

TL_FUNCTION candidate better_of(candidate a, candidate b) {
    return b.rank > a.rank || (b.rank == a.rank && b.index < a.index) ? b : a;
}

TL_FUNCTION candidate best_of(TILE(const T, x), TILE(const int64_t, among), share run) {
    candidate best = {-1, 0};
    for (int64_t k = run.first; k < run.end; k += run.step) {
        const int64_t index = COLS(among) ? AT(among, 0, k) : k;
        const candidate next = {rank_of(AT(x, 0, index)), index};
        best = better_of(best, next);
    }
    return best;
}

/* Finds the first stretch that holds the highest rank, and only then looks for the place. */
TL_FUNCTION int64_t best_adjacent(TILE(const T, x), share run) {
    const int64_t stretch = 512;
    candidate best = {-1, run.end};
    for (int64_t first = run.first; first < run.end; first += stretch) {
        const int64_t end = lesser(first + stretch, run.end);
        ranking highest = 0;
        VECTORISED(reduction(max : highest))
        for (int64_t i = first; i < end; i++)
            highest = rank_of(ITEM(x, i)) > highest ? rank_of(ITEM(x, i)) : highest;
        const candidate next = {highest, first};
        best = better_of(best, next);
    }
    for (int64_t i = best.index; i < run.end; i++)
        if (rank_of(ITEM(x, i)) == best.rank)
            return i;
    return 0;
}

TL_KERNEL(tl_op_iamax_by_tasks, (task), IN(T, x), IN(int64_t, among), OUT(int64_t, result),
          BY_TASKS) {
    const int64_t index = COLS(among) ? best_of(PASS(x), PASS(among), TASK_SHARE(task, among)).index
                                      : best_adjacent(PASS(x), TASK_SHARE(task, x));
    AT(result, 0, task) = has_nan(AT(x, 0, 0)) ? 0 : index;
}

TL_GROUP_KERNEL(tl_op_iamax_by_groups, gpu, (thread), IN(T, x), IN(int64_t, among),
                OUT(int64_t, result), BY_GROUPS, SHARED(candidate, cells, [TL_REDUCING_THREADS])) {
    const int own = LOCAL(thread);
    const share run = COLS(among) ? THREAD_SHARE(thread, among) : THREAD_SHARE(thread, x);
    cells[own] = best_of(PASS(x), PASS(among), run);
    for (int apart = TL_REDUCING_THREADS / 2; apart > 0; apart /= 2) {
        BARRIER();
        if (own < apart)
            cells[own] = better_of(cells[own], cells[own + apart]);
    }
    if (own == 0)
        AT(result, 0, GROUP_OF(thread)) = has_nan(AT(x, 0, 0)) ? 0 : cells[0].index;
}
