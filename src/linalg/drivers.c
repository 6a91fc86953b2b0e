/* The calls that factor, answer and free. Each checks its arguments before the long part. */
#include "linalg/factors.h"

static const tl_factor_options equilibrated = {.equilibrate = true};

tl_status tl_rank(tl_ctrl *dev, tl_tile A, int64_t *rank) {
    TL_TRY(tl_check_pointer(dev, "rank", "rank", rank));
    TL_FACTORS(F);
    TL_TRY(tl_factor(dev, A, &(tl_factor_options){.rank_only = true}, &F));
    *rank = F.rank;
    return TL_OK;
}

tl_status tl_det(tl_ctrl *dev, tl_tile A, tl_determinant *det) {
    TL_TRY(tl_check_square(dev, "det", A));
    TL_FACTORS(F);
    TL_TRY(tl_factor(dev, A, &equilibrated, &F));
    return tl_det_factored(dev, &F, det);
}

tl_status tl_solve(tl_ctrl *dev, tl_tile A, tl_tile B, tl_tile X) {
    TL_TRY(tl_check_field(dev, "solve", A));
    TL_TRY(tl_check_fits(dev, "solve", "B", B, A.type, A.rows, B.cols));
    TL_TRY(tl_check_fits(dev, "solve", "X", X, A.type, A.cols, B.cols));
    TL_FACTORS(F);
    TL_TRY(tl_factor(dev, A, &equilibrated, &F));
    return tl_solve_factored(dev, &F, B, X);
}

tl_status tl_inverse(tl_ctrl *dev, tl_tile A, tl_tile X) {
    TL_TRY(tl_check_square(dev, "inverse", A));
    TL_TRY(tl_check_fits(dev, "inverse", "X", X, A.type, A.rows, A.cols));
    TL_FACTORS(F);
    TL_TRY(tl_factor(dev, A, &equilibrated, &F));
    return tl_inverse_factored(dev, &F, X);
}
