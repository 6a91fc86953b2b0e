/* iamax. A second pass chooses among the indices that the first found; in the first, among is
 * empty. */
#include "blas/level1/shares.h"

TL_TYPES(f32, f64, c64, c128)

#if TL_T_BITS == 32
typedef int32_t ranking;
typedef uint32_t bit_pattern;
#define ROOM_ABOVE_INFINITY 0x7fffff
#else
typedef int64_t ranking;
typedef uint64_t bit_pattern;
#define ROOM_ABOVE_INFINITY 0xfffffffffffff
#endif

TL_FUNCTION tl_real magnitude_of(T a) {
#if TL_T_COMPLEX
    return fabs(a.re) + fabs(a.im);
#else
    return fabs(a);
#endif
}

/* Magnitudes are in the order of their bits, and compilers vectorise a maximum of integers.
 * Infinity is moved to the top, so that NaN wraps around to below 0 and never displaces a number.
 */
TL_FUNCTION ranking rank_of(T a) {
    union {
        tl_real number;
        bit_pattern bits;
    } magnitude;
    magnitude.number = magnitude_of(a);
    return (ranking)(magnitude.bits + ROOM_ABOVE_INFINITY);
}

TL_FUNCTION ranking higher_of(ranking a, ranking b) {
    return a > b ? a : b;
}

TL_FUNCTION bool has_nan(T a) {
    return rank_of(a) < 0;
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

/* Narrows a run to the first stretch of this length that holds its highest rank. */
TL_FUNCTION share best_stretch(TILE(const T, x), share run, int64_t length) {
    candidate best = {-1, run.first};
    for (int64_t first = run.first; first < run.end; first += length) {
        const int64_t end = lesser(first + length, run.end);
        ranking highest = 0;
        VECTORISED(reduction(max : highest))
        for (int64_t i = first; i < end; i++)
            highest = higher_of(highest, rank_of(ITEM(x, i)));
        const candidate next = {highest, first};
        best = better_of(best, next);
    }
    const share found = {best.index, lesser(best.index + length, run.end), 1};
    return found;
}

TL_KERNEL(tl_op_iamax_by_tasks, (task), IN(T, x), IN(int64_t, among), OUT(int64_t, result),
          BY_TASKS) {
    share run = COLS(among) ? TASK_SHARE(task, among) : TASK_SHARE(task, x);
    for (int64_t length = 2048; length >= 32 && !COLS(among); length /= 8)
        if (run.end - run.first > length)
            run = best_stretch(PASS(x), run, length);
    const int64_t index = best_of(PASS(x), PASS(among), run).index;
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
