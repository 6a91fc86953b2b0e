/* cuSOLVER, which is loaded when a call first wants it. */
#ifndef TILLER_BACKEND_CUDA_LAPACK_H
#define TILLER_BACKEND_CUDA_LAPACK_H

#include "backend/cuda/blas.h"

typedef struct cusolverDnContext *cusolverDnHandle_t;
typedef struct cusolverDnParams *cusolverDnParams_t;

/* clang-format off */
#define TL_CUSOLVER_CONSTANTS(X) \
    X(CUSOLVER_STATUS_SUCCESS, 0) X(CUSOLVER_STATUS_ALLOC_FAILED, 2) \
    X(CUSOLVER_EIG_MODE_NOVECTOR, 0) X(CUSOLVER_EIG_MODE_VECTOR, 1) \
    X(CUDA_R_32F, 0) X(CUDA_R_64F, 1) X(CUDA_C_32F, 4) X(CUDA_C_64F, 5)

/* A routine ends with its workspaces on the device and the host, and info; its query, with their
 * sizes. */
#define TL_CUSOLVER_ROUTINE(X, name, ...) \
    X(name, unsigned, cusolverDnHandle_t, cusolverDnParams_t, __VA_ARGS__, void *, size_t, \
      void *, size_t, int *)
#define TL_CUSOLVER_QUERY(X, name, ...) \
    X(name, unsigned, cusolverDnHandle_t, cusolverDnParams_t, __VA_ARGS__, size_t *, size_t *)

#define TL_CUSOLVER_FUNCTIONS(X) \
    X(cusolverDnCreate, unsigned, cusolverDnHandle_t *) \
    X(cusolverDnDestroy, unsigned, cusolverDnHandle_t) \
    X(cusolverDnCreateParams, unsigned, cusolverDnParams_t *) \
    X(cusolverDnDestroyParams, unsigned, cusolverDnParams_t) \
    X(cusolverDnSetStream, unsigned, cusolverDnHandle_t, CUstream) \
    TL_CUSOLVER_QUERY(X, cusolverDnXgetrf_bufferSize, int64_t, int64_t, unsigned, const void *, \
      int64_t, unsigned) \
    TL_CUSOLVER_ROUTINE(X, cusolverDnXgetrf, int64_t, int64_t, unsigned, void *, int64_t, \
      int64_t *, unsigned) \
    TL_CUSOLVER_QUERY(X, cusolverDnXsyevd_bufferSize, unsigned, unsigned, int64_t, unsigned, \
      const void *, int64_t, unsigned, const void *, unsigned) \
    TL_CUSOLVER_ROUTINE(X, cusolverDnXsyevd, unsigned, unsigned, int64_t, unsigned, void *, \
      int64_t, unsigned, void *, unsigned)

/* These came with CUDA 12.6. */
#define TL_CUSOLVER_GEEV(X) \
    TL_CUSOLVER_QUERY(X, cusolverDnXgeev_bufferSize, unsigned, unsigned, int64_t, unsigned, \
      const void *, int64_t, unsigned, const void *, unsigned, const void *, int64_t, unsigned, \
      const void *, int64_t, unsigned) \
    TL_CUSOLVER_ROUTINE(X, cusolverDnXgeev, unsigned, unsigned, int64_t, unsigned, void *, \
      int64_t, unsigned, void *, unsigned, void *, int64_t, unsigned, void *, int64_t, unsigned)
/* clang-format on */

enum { TL_CUSOLVER_CONSTANTS(TL_CUDA_CONSTANT) };

/* With the context current. */
void tl_close_cusolver(tl_queue *queue);

#endif
