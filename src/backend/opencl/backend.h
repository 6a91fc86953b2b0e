/* The OpenCL back end: any OpenCL 1.2 device, with CLBlast as its BLAS. */
#ifndef TILLER_BACKEND_OPENCL_BACKEND_H
#define TILLER_BACKEND_OPENCL_BACKEND_H

#include "core/backend.h"

extern const tl_backend tl_opencl_backend;

#endif
