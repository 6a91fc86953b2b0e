/* The driver API, which is what cudaMemcpy and a <<<>>> launch come down to. */
#include "direct/direct.h"
#include "backend/library.h"
#include <cublas_v2.h>
#include <cuda.h>
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char direct_device[] = "cuda:0";

#define ENTRY       "extern \"C\" __global__ void tl_entry(int n, const float *x, float *y) {\n"
#define INDEX(axis) "blockIdx." #axis " * blockDim." #axis " + threadIdx." #axis
static const char *const sources[KERNELS] = {
    [AXPY] = ENTRY "const int i = " INDEX(x) ";\n"
                                             "if (i < n * n) y[i] += 0.5f * x[i];\n}\n",
    [STENCIL] = ENTRY "const int j = " INDEX(x) ", i = " INDEX(
        y) ", at = (i + 1) * n + j + 1;\n"
           "if (i < n - 2 && j < n - 2)\n"
           "    y[at] = 0.25f * (x[at - n] + x[at - 1] + x[at + 1] + x[at + n]);\n}\n",
    [SOFTSIGN] =
        ENTRY "const int i = " INDEX(x) ";\n"
                                        "if (i < n * n) y[i] = x[i] / (1 + fabsf(x[i]));\n}\n"};

/* Linking the driver would keep the program from starting, and so from saying that there is none.
 */
/* clang-format off */
#define DRIVER(X) \
    X(cuCtxPushCurrent) X(cuDeviceGet) X(cuDeviceGetAttribute) X(cuDevicePrimaryCtxRetain) \
    X(cuInit) X(cuLaunchKernel) X(cuMemAlloc) X(cuMemFree) \
    X(cuMemcpyDtoHAsync) X(cuMemcpyHtoDAsync) X(cuModuleGetFunction) X(cuModuleLoadData) \
    X(cuStreamCreate) X(cuStreamSynchronize)
/* clang-format on */
static struct { DRIVER(TL_POINTER_TO) } cu;

static CUstream stream;
static cublasHandle_t handle;
static CUfunction kernels[KERNELS];

static void check(int code, const char *call) {
    if (code != 0) {
        fprintf(stderr, "%s gave %d\n", call, code);
        exit(1);
    }
}
#define CHECK(call) check(call, #call)

static CUfunction compile(const char *source, const char *option) {
    nvrtcProgram program = NULL;
    size_t size = 0;
    CHECK(nvrtcCreateProgram(&program, source, "kernel.cu", 0, NULL, NULL));
    CHECK(nvrtcCompileProgram(program, 1, &option));
    CHECK(nvrtcGetCUBINSize(program, &size));
    char *cubin = malloc(size);
    CHECK(nvrtcGetCUBIN(program, cubin));
    CHECK(nvrtcDestroyProgram(&program));

    CUmodule module = NULL;
    CUfunction function = NULL;
    CHECK(cu.cuModuleLoadData(&module, cubin));
    CHECK(cu.cuModuleGetFunction(&function, module, "tl_entry"));
    free(cubin);
    return function;
}

void direct_open(void) {
    CUdevice device = 0;
    CUcontext context = NULL;
    int major = 0, minor = 0;
    CHECK(tl_load_library("libcuda.so.1", NULL, DRIVER(TL_SYMBOL_NAME), &cu));
    CHECK(cu.cuInit(0));
    CHECK(cu.cuDeviceGet(&device, 0));
    CHECK(cu.cuDevicePrimaryCtxRetain(&context, device));
    CHECK(cu.cuCtxPushCurrent(context));
    CHECK(cu.cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    CHECK(cublasCreate(&handle));
    CHECK(cublasSetStream(handle, stream));

    CHECK(cu.cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
    CHECK(cu.cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device));
    char option[48];
    snprintf(option, sizeof option, "-arch=sm_%d%d", major, minor);
    for (int k = 0; k < KERNELS; k++)
        kernels[k] = compile(sources[k], option);
}

void direct_finish(void) {
    CHECK(cu.cuStreamSynchronize(stream));
}

void *direct_allocate(size_t bytes) {
    CUdeviceptr address = 0;
    void *memory = NULL;
    CHECK(cu.cuMemAlloc(&address, bytes));
    memcpy(&memory, &address, sizeof memory);
    return memory;
}

void direct_free(void *memory) {
    CHECK(cu.cuMemFree((CUdeviceptr)memory));
}

void direct_upload(void *memory, const void *host, size_t bytes) {
    CHECK(cu.cuMemcpyHtoDAsync((CUdeviceptr)memory, host, bytes, stream));
    direct_finish();
}

void direct_download(void *host, void *memory, size_t bytes) {
    CHECK(cu.cuMemcpyDtoHAsync(host, (CUdeviceptr)memory, bytes, stream));
    direct_finish();
}

void direct_gemm(int n, void *a, void *b, void *c) {
    const float one = 1, zero = 0;
    CHECK(cublasSgemm_64(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b, n, a, n, &zero, c, n));
}

void direct_copy(int n, void *from, void *to) {
    CHECK(cublasScopy_64(handle, (int64_t)n * n, from, 1, to, 1));
}

void direct_launch(direct_kernel kernel, const size_t blocks[2], const size_t threads[2], int n,
                   void *x, void *y) {
    void *arguments[] = {&n, &x, &y};
    CHECK(cu.cuLaunchKernel(kernels[kernel], blocks[0], blocks[1], 1, threads[0], threads[1], 1, 0,
                            stream, arguments, NULL));
}
