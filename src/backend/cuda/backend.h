/* The CUDA back end: the driver API of CUDA 12 and 13, with NVRTC, and cuBLAS as its BLAS. */
#ifndef TILLER_BACKEND_CUDA_BACKEND_H
#define TILLER_BACKEND_CUDA_BACKEND_H

#include "core/backend.h"

extern const tl_backend tl_cuda_backend;

#endif
