/* Level 1 BLAS, and element-wise operations. See <tiller/blas.h>. */
#ifndef TILLER_BLAS1_H
#define TILLER_BLAS1_H

#include <tiller/controller.h>
#include <tiller/scalar.h>

/* to = from, for tiles of one type and shape, or two vectors of one length. */
TL_API tl_status tl_copy(tl_ctrl *dev, tl_tile from, tl_tile to);

/* Sets every element of x, of any type and shape. */
TL_API tl_status tl_fill(tl_ctrl *dev, tl_scalar value, tl_tile x);
#define tl_fill(dev, value, x) tl_fill(dev, TL_SCALAR(value), x)

/* x = alpha * x, for any numeric type and shape. As in the reference BLAS, 0 times NaN is NaN.
 * Integers wrap around. */
TL_API tl_status tl_scal(tl_ctrl *dev, tl_scalar alpha, tl_tile x);
#define tl_scal(dev, alpha, x) tl_scal(dev, TL_SCALAR(alpha), x)

#endif
