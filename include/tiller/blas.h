/* BLAS on tiles.
 *
 * Tiles carry their type, shape and layout, so there is one function for each family, without
 * sizes or transpose flags: pass tl_transposed(A) or tl_adjoint(A). Every function queues its call
 * and returns. An input that overlaps an output is read as it was before the call.
 *
 * gemm, gemv, trmm, trsm, axpy, scal, dot and swap also take the types of tl_mod. There, trsm fails
 * with TL_SINGULAR if an entry of the diagonal has no inverse. */
#ifndef TILLER_BLAS_H
#define TILLER_BLAS_H

#include <tiller/blas1.h>
#include <tiller/blas2.h>
#include <tiller/blas3.h>

#endif
