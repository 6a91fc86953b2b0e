/* Level 3 BLAS. See <tiller/blas.h>. */
#ifndef TILLER_BLAS3_H
#define TILLER_BLAS3_H

#include <tiller/controller.h>
#include <tiller/scalar.h>

/* C = alpha * A * B + beta * C, in TL_F32, TL_F64, TL_C64 or TL_C128. With beta 0, C is not read;
 * with alpha 0, neither A nor B is. On 3-D tiles it is a batch of products, in which an A or B
 * with one matrix serves them all. */
TL_API tl_status tl_gemm(tl_ctrl *dev, tl_scalar alpha, tl_tile A, tl_tile B, tl_scalar beta,
                         tl_tile C);
#define tl_gemm(dev, alpha, A, B, beta, C) tl_gemm(dev, TL_SCALAR(alpha), A, B, TL_SCALAR(beta), C)

#endif
