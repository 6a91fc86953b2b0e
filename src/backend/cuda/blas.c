#include "backend/cuda/blas.h"
#include "backend/cuda/device.h"
#include "core/type.h"
#include <stdio.h>
#include <string.h>

struct tl_cublas_functions tl_cublas;

enum { SCALAR_BYTES = 16, MIB = 1 << 20, HOPPER = 90 };

static tl_status load(void) {
    return tl_load_cuda_library("cublas", tl_cuda_newest_toolkit(),
                                TL_CUBLAS_FUNCTIONS(TL_SYMBOL_NAME), &tl_cublas);
}

static tl_status load_if_allowed(void) {
    static tl_loading loading = TL_NOT_LOADED;
    return tl_vendor_allowed() ? tl_load_once(&loading, load)
                               : tl_fail(TL_NO_DEVICE, "TILLER_VENDOR=off");
}

static tl_status cublas_status(unsigned code, const char *function) {
    if (code == TL_CUBLAS_STATUS_SUCCESS)
        return TL_OK;
    return tl_fail(code == TL_CUBLAS_STATUS_ALLOC_FAILED ? TL_NO_MEMORY : TL_DEVICE_FAULT,
                   "cuBLAS: %s failed (%u): %s", function, code,
                   tl_cublas.cublasGetStatusString(code));
}
#define CUBLAS(function, ...) cublas_status(tl_cublas.function(__VA_ARGS__), #function)

void tl_describe_cublas(char *text, size_t size) {
    if (load_if_allowed() != TL_OK) {
        snprintf(text, size, "no cuBLAS (%.140s)", tl_error());
        return;
    }
    int major = 0, minor = 0, patch = 0;
    tl_cublas.cublasGetProperty(TL_MAJOR_VERSION, &major);
    tl_cublas.cublasGetProperty(TL_MINOR_VERSION, &minor);
    tl_cublas.cublasGetProperty(TL_PATCH_LEVEL, &patch);
    snprintf(text, size, "cuBLAS %d.%d.%d", major, minor, patch);
}

tl_status tl_open_cublas(tl_queue *queue) {
    const tl_cuda_device *device = queue->device->state;
    tl_cuda_queue *state = queue->state;
    queue->has_vendor = load_if_allowed() == TL_OK;
    if (!queue->has_vendor)
        return TL_OK;

    /* With a workspace of its own, cuBLAS puts no allocation into a graph. These sizes are the
     * ones that its manual advises. */
    void *workspace = NULL;
    state->workspace_bytes = device->capability >= HOPPER ? 32 * MIB : 4 * MIB;
    TL_TRY(tl_cuda_allocate(queue->device, state->workspace_bytes + 2 * SCALAR_BYTES, &workspace));
    state->workspace = workspace;
    cublasHandle_t handle = NULL;
    TL_TRY(CUBLAS(cublasCreate_v2, &handle));
    queue->native.handle = handle;
    queue->integer_units = tl_cuda_integer_units(device->capability, queue->device->info.model);
    return tl_bind_cublas(queue);
}

void tl_close_cublas(tl_queue *queue) {
    const tl_cuda_queue *state = queue->state;
    if (queue->native.handle)
        tl_cublas.cublasDestroy_v2(queue->native.handle);
    if (state->workspace)
        tl_cuda_release(queue->device, state->workspace);
}

tl_status tl_bind_cublas(tl_queue *queue) {
    const tl_cuda_queue *state = queue->state;
    cublasHandle_t handle = queue->native.handle;
    if (!handle)
        return TL_OK;
    TL_TRY(CUBLAS(cublasSetStream_v2, handle, queue->native.stream)); /* drops the workspace */
    return CUBLAS(cublasSetWorkspace_v2, handle, state->workspace, state->workspace_bytes);
}

/* A fill carries its value with it, so that, unlike a copy, it neither waits nor leaves a graph
 * reading host memory. */
static tl_status store_scalar(const tl_array *scalar, const char *slot, CUstream stream) {
    uint32_t words[SCALAR_BYTES / sizeof(uint32_t)];
    const size_t count = tl_element_size(scalar->type) / sizeof words[0];
    memcpy(words, scalar->data, count * sizeof words[0]);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && words[end] == words[first])
            end++;
        TL_TRY(TL_CU(cuMemsetD32Async, tl_cuda_address(slot + first * sizeof words[0]),
                     words[first], end - first, stream));
    }
    return TL_OK;
}

/* cuBLAS takes all scalars from one side. Stream order lets every call use the same two slots. */
static tl_status place_scalar(const tl_queue *queue, const tl_array *scalar, bool on_device,
                              int slot, const void **address) {
    const tl_cuda_queue *state = queue->state;
    *address = scalar ? scalar->data : NULL;
    if (scalar && scalar->conjugated && tl_is_complex(scalar->type))
        return TL_DECLINED;
    if (!scalar || scalar->buffer || !on_device)
        return TL_OK;
    *address = state->workspace + state->workspace_bytes + slot * SCALAR_BYTES;
    return store_scalar(scalar, *address, queue->native.stream);
}

tl_status tl_cublas_begin(tl_cublas_call *call, const tl_run *run, tl_type type,
                          const tl_array *alpha, const tl_array *beta, bool has_result) {
    const tl_queue *queue = tl_queue_of(run->dev);
    if (!queue->has_vendor || !tl_is_float(type))
        return TL_DECLINED;
    call->handle = queue->native.handle;
    call->on_device = has_result || (alpha && alpha->buffer) || (beta && beta->buffer);
    TL_TRY(place_scalar(queue, alpha, call->on_device, 0, &call->alpha));
    TL_TRY(place_scalar(queue, beta, call->on_device, 1, &call->beta));

    /* Pedantic math keeps floats from TF32, whatever the environment asks for. In double it could
     * only keep cuBLAS from the tensor cores, which there round as usual. */
    call->pedantic = tl_real_type(type) == TL_F32;
    if (call->pedantic)
        TL_TRY(CUBLAS(cublasSetMathMode, call->handle, TL_CUBLAS_PEDANTIC_MATH));
    if (call->on_device)
        return CUBLAS(cublasSetPointerMode_v2, call->handle, TL_CUBLAS_POINTER_MODE_DEVICE);
    return TL_OK;
}

tl_status tl_cublas_end(const tl_cublas_call *call, unsigned code, const char *routine) {
    if (call->pedantic)
        tl_cublas.cublasSetMathMode(call->handle, TL_CUBLAS_DEFAULT_MATH);
    if (call->on_device)
        tl_cublas.cublasSetPointerMode_v2(call->handle, TL_CUBLAS_POINTER_MODE_HOST);
    return code == TL_CUBLAS_STATUS_NOT_SUPPORTED ? TL_DECLINED : cublas_status(code, routine);
}
