/* Tiller: dense linear algebra on whatever the machine has.
 *
 *     tl_ctrl *dev = tl_open("auto");
 *     tl_tile A = tl_wrap(TL_F32, n, n, a), B = tl_wrap(TL_F32, n, n, b);
 *     tl_tile C = tl_wrap(TL_F32, n, n, c);
 *     tl_gemm(dev, 1, A, B, 0, C);
 *     if (tl_close(dev) != TL_OK)
 *         fprintf(stderr, "%s\n", tl_error());
 *     tl_free(A), tl_free(B), tl_free(C);
 */
#ifndef TILLER_TILLER_H
#define TILLER_TILLER_H

#include <tiller/blas.h>
#include <tiller/controller.h>
#include <tiller/interop.h>
#include <tiller/launch.h>
#include <tiller/linalg.h>
#include <tiller/scalar.h>
#include <tiller/status.h>
#include <tiller/tile.h>

#endif
