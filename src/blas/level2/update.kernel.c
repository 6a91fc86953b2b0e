/* The updates of rank 1 and 2 over a scheme, whose stretches include the diagonal. x lies along the
 * lines, and y across them. */
#include "blas/level2/lines.h"
#include "blas/level2/packs.h"

TL_TYPES(f32, f64, c64, c128)

/* A vector along the line, with the sign of its imaginary parts and its factor. */
typedef struct {
    TL_GLOBAL const T *items;
    int64_t step;
    tl_real sign;
    T factor;
} term;

TL_FUNCTION T add_term(term own, int64_t i, T sum) {
    return tl_fma(own.factor, with_sign(own.sign, own.items[i * own.step]), sum);
}

/* To every step-th element of a run. mirrored must be a constant. */
TL_FUNCTION void add_terms(bool mirrored, term x, term y, TILE(T, A), int64_t origin, stretch run,
                           int step) {
    int64_t i = run.first;
#if HAS_PACKS
    const pack_pair of_x = factor_of(x.factor, x.sign), of_y = factor_of(y.factor, y.sign);
    if (step == 1 && STEP(A) == 1 && x.step == 1 && y.step == 1)
        for (; i + PACKED <= run.end; i += PACKED) {
            pack sum = LOAD(&A[origin + i]), items = LOAD(x.items + i);
            PREFETCH(&A[origin + i] + 4096 / sizeof(T));
            add_multiple(&sum, &items, &of_x);
            if (mirrored) {
                items = LOAD(y.items + i);
                add_multiple(&sum, &items, &of_y);
            }
            STORE(&A[origin + i], sum);
        }
#endif
    for (; i < run.end; i += step) {
        const T sum = add_term(x, i, A[origin + i * STEP(A)]);
        A[origin + i * STEP(A)] = mirrored ? add_term(y, i, sum) : sum;
    }
}

TL_FUNCTION void update_line(tl_scheme scheme, T alpha, TILE(const T, x), TILE(const T, y),
                             TILE(T, A), int64_t j, stretch run, int step) {
    const bool hermitian = scheme.flags & TL_IS_HERMITIAN, flipped = CONJUGATED(A);
    const term first = {x, STEP(x), sign_for(CONJUGATED(x) != flipped),
                        tl_conj_if(flipped, tl_mul(alpha, tl_conj_if(hermitian, GET(y, 0, j))))};
    if (scheme.flags & TL_ADDS_MIRROR) {
        const term second = {y, STEP(y), sign_for(CONJUGATED(y) != flipped),
                             tl_conj_if(flipped != hermitian, tl_mul(alpha, GET(x, 0, j)))};
        add_terms(true, first, second, PASS(A), ORIGIN(A, scheme, j), run, step);
    } else {
        add_terms(false, first, first, PASS(A), ORIGIN(A, scheme, j), run, step);
    }
    if (hermitian && holds(run, j) && (j - run.first) % step == 0)
        ELEMENT(A, scheme, j, j) = tl_make(tl_re(ELEMENT(A, scheme, j, j)), 0);
}

/* The part of a patch that falls to the thread at (row, col) among rows x cols. */
TL_FUNCTION void update_patch(tl_scheme scheme, patch own, T alpha, TILE(const T, x),
                              TILE(const T, y), TILE(T, A), int row, int col, int rows, int cols) {
    if (tl_is_zero(alpha) || own.positions.first >= own.positions.end)
        return;
    for (int64_t j = own.lines.first + row; j < own.lines.end; j += rows) {
        stretch run = positions_of(scheme, ONLY(j), own.positions);
        run.first += col;
        update_line(scheme, alpha, PASS(x), PASS(y), PASS(A), j, run, cols);
    }
}

/* alpha is the sum of the two, of which one is 0: her and hpr have theirs in the real type. */
#define UPDATE_PARAMS                                                                              \
    VAL(tl_scheme, scheme), VAL(tl_patches, patches), VAL(T, alpha), VAL(tl_real, real_alpha),     \
        IN(T, x), IN(T, y), INOUT(T, A), HINT(TL_CONJUGATES)
#define ALPHA tl_add(alpha, tl_make(real_alpha, 0))

TL_KERNEL(tl_op_update_by_tasks, (task), UPDATE_PARAMS, BLOCK(1, 1)) {
    update_patch(scheme, patch_at(scheme, patches, task), ALPHA, PASS(x), PASS(y), PASS(A), 0, 0, 1,
                 1);
}

TL_GROUP_KERNEL(tl_op_update_by_groups, gpu, (thread), UPDATE_PARAMS, BLOCK(1, TL_GROUP_THREADS)) {
    update_patch(scheme, patch_at(scheme, patches, thread / TL_GROUP_THREADS), ALPHA, PASS(x),
                 PASS(y), PASS(A), LOCAL(thread) / TL_GROUP_COLS, LOCAL(thread) % TL_GROUP_COLS,
                 TL_GROUP_ROWS, TL_GROUP_COLS);
}
