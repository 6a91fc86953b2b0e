#include "direct/direct.h"
#define CL_TARGET_OPENCL_VERSION 120
#include <clblast_c.h>
#include <stdio.h>
#include <stdlib.h>

const char direct_device[] = "opencl:0";

static const char *source =
    "__kernel void axpy(int n, __global const float *x, __global float *y) {\n"
    "    const size_t i = get_global_id(0);\n"
    "    if (i < n * n) y[i] += 0.5f * x[i];\n"
    "}\n"
    "__kernel void stencil(int n, __global const float *x, __global float *y) {\n"
    "    const size_t j = get_global_id(0), i = get_global_id(1), at = (i + 1) * n + j + 1;\n"
    "    if (i < n - 2 && j < n - 2)\n"
    "        y[at] = 0.25f * (x[at - n] + x[at - 1] + x[at + 1] + x[at + n]);\n"
    "}\n"
    "__kernel void softsign(int n, __global const float *x, __global float *y) {\n"
    "    const size_t i = get_global_id(0);\n"
    "    if (i < n * n) y[i] = x[i] / (1 + fabs(x[i]));\n"
    "}\n";

static cl_context context;
static cl_command_queue queue;
static cl_kernel kernels[KERNELS];

static void check(int code, const char *call) {
    if (code != CL_SUCCESS) {
        fprintf(stderr, "%s gave %d\n", call, code);
        exit(1);
    }
}
#define CHECK(call) check(call, #call)

static cl_device_id first_device(void) {
    cl_platform_id platforms[16];
    cl_uint count = 0;
    cl_device_id device = NULL;
    CHECK(clGetPlatformIDs(16, platforms, &count));
    for (cl_uint p = 0; p < count && p < 16 && !device; p++)
        clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    return device;
}

void direct_open(void) {
    static const char *const names[KERNELS] = {"axpy", "stencil", "softsign"};
    cl_device_id device = first_device();
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    CHECK(clBuildProgram(program, 1, &device, "-w", NULL, NULL));
    for (int k = 0; k < KERNELS; k++)
        kernels[k] = clCreateKernel(program, names[k], NULL);
    CHECK(clReleaseProgram(program));
}

void direct_finish(void) {
    CHECK(clFinish(queue));
}

void *direct_allocate(size_t bytes) {
    cl_int code = CL_SUCCESS;
    cl_mem memory = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, &code);
    check(code, "clCreateBuffer");
    return memory;
}

void direct_free(void *memory) {
    CHECK(clReleaseMemObject(memory));
}

void direct_upload(void *memory, const void *host, size_t bytes) {
    CHECK(clEnqueueWriteBuffer(queue, memory, CL_TRUE, 0, bytes, host, 0, NULL, NULL));
}

void direct_download(void *host, void *memory, size_t bytes) {
    CHECK(clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, bytes, host, 0, NULL, NULL));
}

void direct_gemm(int n, void *a, void *b, void *c) {
    CHECK(CLBlastSgemm(CLBlastLayoutColMajor, CLBlastTransposeNo, CLBlastTransposeNo, n, n, n, 1, b,
                       0, n, a, 0, n, 0, c, 0, n, &queue, NULL));
}

void direct_copy(int n, void *from, void *to) {
    CHECK(CLBlastScopy((size_t)n * n, from, 0, 1, to, 0, 1, &queue, NULL));
}

void direct_launch(direct_kernel kernel, const size_t blocks[2], const size_t threads[2], int n,
                   void *x, void *y) {
    const size_t global[2] = {blocks[0] * threads[0], blocks[1] * threads[1]};
    CHECK(clSetKernelArg(kernels[kernel], 0, sizeof n, &n));
    CHECK(clSetKernelArg(kernels[kernel], 1, sizeof x, &x));
    CHECK(clSetKernelArg(kernels[kernel], 2, sizeof y, &y));
    CHECK(clEnqueueNDRangeKernel(queue, kernels[kernel], 2, NULL, global, threads, 0, NULL, NULL));
}
