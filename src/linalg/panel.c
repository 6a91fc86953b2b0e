/* The variants of tl_op_panel that need no vendor. */
#include "linalg/panel.h"
#include "ops/linalg.h"
#include <tiller/modular.h>

TL_DECLARE(tl_op_narrow_panel);
TL_DECLARE(tl_op_panel_column);

static tl_status kernel_panel(const tl_run *run) {
    const tl_tile A = tl_run_tile(run, TL_PANEL_A), steps = tl_run_tile(run, TL_PANEL_STEPS);
    const uint64_t p = tl_type_modulus(A.type);
    if (A.cols > (p ? TL_MODULAR_PANEL : TL_FLOAT_PANEL))
        return TL_DECLINED;
    const tl_modulus modulus = p ? tl_modulus_of(p) : (tl_modulus){0};
    return tl_launch(run->dev, &tl_op_narrow_panel, tl_over(1), A, steps, run->call->options[0],
                     TL_BY_VALUE(modulus));
}

TL_BUILTIN_VARIANT(tl_op_panel, "any", "kernel", kernel_panel, 0, 0)

static tl_status tall_panel(const tl_run *run) {
    const tl_tile A = tl_run_tile(run, TL_PANEL_A), steps = tl_run_tile(run, TL_PANEL_STEPS);
    if (!tl_is_float(A.type) || A.cols > TL_TALL_PANEL || A.rows < TL_TALL_PANEL_ROWS)
        return TL_DECLINED;
    const int64_t blocks = (A.rows + TL_PANEL_THREADS - 1) / TL_PANEL_THREADS;
    const tl_tile rows = tl_new_batch(A.type, 2, blocks + 1, A.cols);
    const tl_tile origins = tl_new(TL_I64, 2, blocks);
    for (int64_t col = 0; col <= A.cols; col++)
        TL_TRY(tl_launch(run->dev, &tl_op_panel_column, tl_over(A.rows), A, steps,
                         tl_matrix(rows, col % 2), tl_row(origins, col % 2),
                         tl_matrix(rows, 1 - col % 2), tl_row(origins, 1 - col % 2), col));
    return TL_OK;
}

TL_BUILTIN_VARIANT(tl_op_panel, "gpu", "by columns", tall_panel, 0, 0)
