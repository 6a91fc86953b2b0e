/* Element-wise operations that other operations build on. */
#ifndef TILLER_BLAS_ELEMENTWISE_H
#define TILLER_BLAS_ELEMENTWISE_H

#include "core/call.h"

/* What a product leaves when it has no terms: x = beta * x, where a beta of 0 clears x without
 * reading it. */
tl_status tl_scale_by_beta(tl_ctrl *dev, const tl_operand *beta, const tl_tile *x);

#endif
