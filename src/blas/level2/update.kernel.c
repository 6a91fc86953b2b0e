/* The updates of rank 1 and 2 over a scheme, whose stretches include the diagonal. x lies along the
 * lines, and y across them. */
#include "blas/level2/lines.h"

TL_TYPES(f32, f64, c64, c128)

/* Every step-th element of a stretch of line j. */
TL_FUNCTION void update_line(tl_scheme scheme, T alpha, TILE(const T, x), TILE(const T, y),
                             TILE(T, A), int64_t j, stretch run, int step) {
    const bool hermitian = scheme.flags & TL_IS_HERMITIAN, flipped = CONJUGATED(A);
    const int64_t origin = ORIGIN(A, scheme, j);
    const tl_real x_sign = sign_for(CONJUGATED(x) != flipped);
    const T of_x = tl_conj_if(flipped, tl_mul(alpha, tl_conj_if(hermitian, GET(y, 0, j))));
#define STORED A[origin + i * STEP(A)]
    if (scheme.flags & TL_ADDS_MIRROR) {
        const tl_real y_sign = sign_for(CONJUGATED(y) != flipped);
        const T of_y = tl_conj_if(flipped != hermitian, tl_mul(alpha, GET(x, 0, j)));
        VECTORISED()
        for (int64_t i = run.first; i < run.end; i += step)
            STORED = tl_fma(of_y, with_sign(y_sign, ITEM(y, i)),
                            tl_fma(of_x, with_sign(x_sign, ITEM(x, i)), STORED));
    } else {
        VECTORISED()
        for (int64_t i = run.first; i < run.end; i += step)
            STORED = tl_fma(of_x, with_sign(x_sign, ITEM(x, i)), STORED);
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
