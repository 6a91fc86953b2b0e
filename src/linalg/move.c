#include "linalg/move.h"
#include "linalg/scope.h"
#include <tiller/blas1.h>

TL_DECLARE(tl_op_exchange);
TL_DECLARE(tl_op_arrange);

tl_status tl_exchange_rows(tl_ctrl *dev, tl_tile A, tl_tile distances, bool backwards) {
    if (!tl_elements(&A) || !distances.cols)
        return TL_OK;
    return tl_launch_costing(dev, &tl_op_exchange, tl_over(1, A.cols),
                             0.5 * (double)A.cols * (double)distances.cols,
                             TL_ARGUMENTS(A, distances, (int)backwards));
}

tl_status tl_arrange(tl_ctrl *dev, tl_tile from, tl_tile to, tl_arrangement how) {
    if (!tl_elements(&from))
        return tl_fill(dev, 0, to);
    TL_SCOPE(scope);
    const tl_tile rows = tl_temporary_row(&scope, TL_I64, how.rows ? to.rows : 0, how.rows);
    const tl_tile cols = tl_temporary_row(&scope, TL_I64, how.cols ? to.cols : 0, how.cols);
    const tl_tile starts = tl_temporary_row(&scope, TL_I64, how.starts ? from.rows : 0, how.starts);
    return tl_launch_costing(dev, &tl_op_arrange, tl_each(to), (double)tl_elements(&to),
                             TL_ARGUMENTS(from, to, rows, cols, starts));
}

tl_status tl_set_identity(tl_ctrl *dev, tl_tile A) {
    TL_TRY(tl_fill(dev, 0, A));
    return tl_fill(dev, 1, tl_diagonal(A));
}
