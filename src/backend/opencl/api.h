/* The OpenCL functions that Tiller calls, as members of tl_cl. */
#ifndef TILLER_BACKEND_OPENCL_API_H
#define TILLER_BACKEND_OPENCL_API_H

#define CL_TARGET_OPENCL_VERSION 120
#include "backend/library.h"
#include <CL/opencl.h>

/* clang-format off */
#define TL_OPENCL_FUNCTIONS(X) \
    X(clBuildProgram) \
    X(clCreateBuffer) \
    X(clCreateCommandQueue) \
    X(clCreateContext) \
    X(clCreateKernel) \
    X(clCreateProgramWithBinary) \
    X(clCreateProgramWithSource) \
    X(clEnqueueFillBuffer) \
    X(clEnqueueMapBuffer) \
    X(clEnqueueMarkerWithWaitList) \
    X(clEnqueueNDRangeKernel) \
    X(clEnqueueReadBuffer) \
    X(clEnqueueReadBufferRect) \
    X(clEnqueueUnmapMemObject) \
    X(clEnqueueWriteBuffer) \
    X(clEnqueueWriteBufferRect) \
    X(clFinish) \
    X(clFlush) \
    X(clGetCommandQueueInfo) \
    X(clGetDeviceIDs) \
    X(clGetDeviceInfo) \
    X(clGetEventInfo) \
    X(clGetKernelWorkGroupInfo) \
    X(clGetMemObjectInfo) \
    X(clGetPlatformIDs) \
    X(clGetPlatformInfo) \
    X(clGetProgramBuildInfo) \
    X(clGetProgramInfo) \
    X(clReleaseCommandQueue) \
    X(clReleaseContext) \
    X(clReleaseEvent) \
    X(clReleaseKernel) \
    X(clReleaseMemObject) \
    X(clReleaseProgram) \
    X(clRetainContext) \
    X(clSetKernelArg) \
    X(clWaitForEvents)
/* clang-format on */

extern struct tl_opencl_functions { TL_OPENCL_FUNCTIONS(TL_POINTER_TO) } tl_cl;

tl_status tl_load_opencl(void);

/* Fails with the code's name: TL_NO_MEMORY for an allocation, else TL_DEVICE_FAULT. */
tl_status tl_opencl_failure(cl_int code, const char *function) __attribute__((cold));

static inline tl_status tl_opencl_status(cl_int code, const char *function) {
    return code == CL_SUCCESS ? TL_OK : tl_opencl_failure(code, function);
}

/* Calls a function that returns its error code, and gives a tl_status. */
#define TL_CL(function, ...) tl_opencl_status(tl_cl.function(__VA_ARGS__), #function)

#endif
