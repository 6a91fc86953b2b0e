/* y = alpha * A * x + beta * y over a scheme. Where an output has many terms, patches first reduce
 * them to partial sums, reading each stored element once even if it counts twice. For those, x has
 * adjacent elements and is not conjugated. */
#include "blas/level2/sweep.h"

TL_TYPES(f32, f64, c64, c128)

#define GATHERED(sums, piece, line) AT(sums, 0, (piece)*scheme.lines + (line))

/* Where a bundle would have its partial sum for position 0. */
TL_FUNCTION int64_t spread_origin(tl_scheme scheme, tl_patches patches, int64_t bundle) {
    return patches.spread_sums + bundle * patches.window -
           bundle_window(scheme, patches, bundle).first;
}

#define PATCH_PARAMS                                                                               \
    VAL(tl_scheme, scheme), VAL(tl_patches, patches), IN(T, A), IN(T, x), INOUT(T, sums),          \
        HINT(TL_CONJUGATES)

TL_FUNCTION int64_t sweep_as_flagged(int flags, int count, sweep job, swept_line *lines,
                                     stretch run, int64_t ahead) {
    if (!(flags & TL_SPREADS))
        return sweep_packs(TL_GATHERS, count, job, lines, run, ahead);
    if (!(flags & TL_GATHERS))
        return sweep_packs(TL_SPREADS, count, job, lines, run, ahead);
    return sweep_packs(TL_GATHERS | TL_SPREADS, count, job, lines, run, ahead);
}

/* Several lines go together where all have elements, and singly at their ends. */
TL_KERNEL(tl_op_product_by_tasks, (task), PATCH_PARAMS, BLOCK(1, 1)) {
    const patch own = patch_at(scheme, patches, task);
    const sweep job = SWEEP_OF(A, scheme, x, sums, spread_origin(scheme, patches, own.bundle));
    const int flags = scheme.flags;
    if (flags & TL_SPREADS)
        for (int64_t i = own.positions.first; i < own.positions.end; i++)
            AT(sums, 0, job.sums_origin + i) = tl_make(0, 0);
    for (int64_t j = own.lines.first, count; j < own.lines.end; j += count) {
        count = j + MOST_SWEPT <= own.lines.end ? MOST_SWEPT : 1;
        swept_line lines[MOST_SWEPT];
        for (int r = 0; r < count; r++) {
            lines[r].origin = ORIGIN(A, scheme, j + r);
            lines[r].gathered = tl_make(0, 0);
            lines[r].factor = flags & TL_SPREADS ? AT(x, 0, j + r) : tl_make(0, 0);
        }
        stretch common =
            clipped(j + count - 1 - scheme.before, j + 1 + scheme.after, own.positions);
        const int64_t ahead = AHEAD_OF(A, scheme, j, common, 1);
        common.end = count == 1 ? sweep_as_flagged(flags, 1, job, lines, common, ahead)
                                : sweep_as_flagged(flags, MOST_SWEPT, job, lines, common, ahead);
        for (int r = 0; r < count; r++) {
            const stretch run = positions_of(scheme, ONLY(j + r), own.positions);
            sweep_singly(flags, job, &lines[r], clipped(run.first, common.first, run));
            sweep_singly(flags, job, &lines[r], clipped(common.end, run.end, run));
            if (flags & TL_GATHERS)
                GATHERED(sums, own.piece, j + r) = lines[r].gathered;
        }
    }
}

/* In each step, a thread takes these many lines and positions. */
enum {
    OWN_LINES = TL_STEP_LINES / TL_GROUP_ROWS,
    OWN_POSITIONS = TL_STEP_POSITIONS / TL_GROUP_COLS
};

typedef struct {
    T gathered[OWN_LINES], spread[OWN_POSITIONS];
} thread_sums;

TL_FUNCTION void take_step(tl_scheme scheme, TILE(const T, A), TL_GLOBAL const T *x, patch own,
                           int64_t line, int64_t position, thread_sums *kept) {
    const T zero = tl_make(0, 0);
    const bool gathers = scheme.flags & TL_GATHERS, spreads = scheme.flags & TL_SPREADS;
    T along[OWN_POSITIONS];
    TL_UNROLL
    for (int c = 0; c < OWN_POSITIONS; c++) {
        const int64_t i = position + c * TL_GROUP_COLS;
        along[c] = gathers && i < own.positions.end ? x[i] : zero;
    }
    TL_UNROLL
    for (int r = 0; r < OWN_LINES; r++) {
        const int64_t j = line + r * TL_GROUP_ROWS, origin = ORIGIN(A, scheme, j);
        const bool exists = j < own.lines.end;
        const stretch run = positions_of(scheme, ONLY(j), own.positions);
        const T factor = spreads && exists ? x[j] : zero;
        TL_UNROLL
        for (int c = 0; c < OWN_POSITIONS; c++) {
            /* The load stands apart from the sums, so that all of a step's can be under way. */
            const int64_t i = position + c * TL_GROUP_COLS;
            const bool stored = exists && holds(run, i);
            const T a = stored ? A[origin + i * STEP(A)] : zero;
            kept->gathered[r] = tl_fma(with_sign(GATHER_SIGN(A, scheme), a),
                                       stored ? along[c] : zero, kept->gathered[r]);
            kept->spread[c] =
                tl_fma(with_sign(SPREAD_SIGN(A), a), stored ? factor : zero, kept->spread[c]);
        }
    }
}

TL_FUNCTION T sum_of_cells(TL_SHARED const T *cells, int first, int count, int apart) {
    T sum = cells[first];
    for (int k = 1; k < count; k++)
        sum = tl_add(sum, cells[first + k * apart]);
    return sum;
}

/* Sums stay in registers, so a patch that gathers has one step of lines, and one that spreads has
 * one step of positions. cells has 32 rows, padded so that a column lies in different banks. */
TL_GROUP_KERNEL(tl_op_product_by_groups, gpu, (thread), PATCH_PARAMS, BLOCK(1, TL_GROUP_THREADS),
                SHARED(T, cells, [32 * 33])) {
    const patch own = patch_at(scheme, patches, thread / TL_GROUP_THREADS);
    const int me = LOCAL(thread), row = me / TL_GROUP_COLS, col = me % TL_GROUP_COLS;
    thread_sums kept = {0};
    for (int64_t j = own.lines.first; j < own.lines.end; j += TL_STEP_LINES)
        for (int64_t i = own.positions.first; i < own.positions.end; i += TL_STEP_POSITIONS)
            take_step(scheme, PASS(A), x, own, j + row, i + col, &kept);

    TL_UNROLL
    for (int c = 0; c < OWN_POSITIONS; c++)
        cells[row * TL_STEP_POSITIONS + c * TL_GROUP_COLS + col] = kept.spread[c];
    BARRIER();
    if (scheme.flags & TL_SPREADS && holds(own.positions, own.positions.first + me))
        AT(sums, 0, spread_origin(scheme, patches, own.bundle) + own.positions.first + me) =
            sum_of_cells(cells, me, TL_GROUP_ROWS, TL_STEP_POSITIONS);

    TL_UNROLL
    for (int first = 0; first < TL_STEP_LINES; first += 32) {
        BARRIER();
        TL_UNROLL
        for (int r = 0; r < 32 / TL_GROUP_ROWS; r++)
            cells[(r * TL_GROUP_ROWS + row) * 33 + col] = kept.gathered[first / TL_GROUP_ROWS + r];
        BARRIER();
        const int64_t j = own.lines.first + first + me;
        if (scheme.flags & TL_GATHERS && me < 32 && j < own.lines.end)
            GATHERED(sums, own.piece, j) = sum_of_cells(cells, me * 33, TL_GROUP_COLS, 1);
    }
}

TL_FUNCTION T sum_of_partial_sums(tl_scheme scheme, tl_patches patches, TILE(const T, sums),
                                  int64_t k) {
    T sum = tl_make(0, 0);
    if (scheme.flags & TL_GATHERS)
        for (int64_t piece = 0; piece < patches.pieces; piece++)
            sum = tl_add(sum, GATHERED(sums, piece, k));
    const stretch lines = lines_at(scheme, ONLY(k), ALL_LINES(scheme));
    if (scheme.flags & TL_SPREADS && lines.first < lines.end)
        for (int64_t bundle = lines.first / patches.lines; bundle * patches.lines < lines.end;
             bundle++)
            sum = tl_add(sum, AT(sums, 0, spread_origin(scheme, patches, bundle) + k));
    return sum;
}

TL_FUNCTION T sum_of_terms(tl_scheme scheme, TILE(const T, A), TILE(const T, x), int64_t k) {
    T sum = tl_make(0, 0);
    if (scheme.flags & TL_GATHERS) {
        const stretch run = positions_of(scheme, ONLY(k), ALL_POSITIONS(scheme));
        for (int64_t i = run.first; i < run.end; i++)
            sum = tl_fma(with_sign(GATHER_SIGN(A, scheme), ELEMENT(A, scheme, k, i)), GET(x, 0, i),
                         sum);
    }
    if (scheme.flags & TL_SPREADS) {
        const stretch lines = lines_at(scheme, ONLY(k), ALL_LINES(scheme));
        for (int64_t j = lines.first; j < lines.end; j++)
            sum = tl_fma(with_sign(SPREAD_SIGN(A), ELEMENT(A, scheme, j, k)), GET(x, 0, j), sum);
    }
    return sum;
}

/* One output, from the partial sums or, if there are no patches, from its terms. */
TL_KERNEL(tl_op_product_by_outputs, (k), VAL(tl_scheme, scheme), VAL(tl_patches, patches),
          VAL(T, alpha), IN(T, A), IN(T, x), IN(T, sums), VAL(T, beta), INOUT(T, y),
          HINT(TL_CONJUGATES), BLOCK(1, 64)) {
    const bool keeps_y = tl_equal(beta, tl_make(1, 0));
    T result = tl_is_zero(beta) ? beta : keeps_y ? GET(y, 0, k) : tl_mul(beta, GET(y, 0, k));
    if (!tl_is_zero(alpha)) {
        T sum = patches.pieces ? sum_of_partial_sums(scheme, patches, PASS(sums), k)
                               : sum_of_terms(scheme, PASS(A), PASS(x), k);
        if (scheme.flags & TL_UNIT_DIAGONAL)
            sum = tl_add(sum, GET(x, 0, k));
        else if (scheme.flags & TL_HAS_DIAGONAL)
            sum = tl_fma(diagonal_of(scheme, PASS(A), k), GET(x, 0, k), sum);
        result = tl_add(result, tl_equal(alpha, tl_make(1, 0)) ? sum : tl_mul(alpha, sum));
    }
    PUT(y, result, 0, k);
}
