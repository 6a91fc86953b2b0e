/* As under the CUDA runtime, the context of a stream is current for as long as the stream lives. */
#include "backend/cuda/backend.h"
#include "backend/cuda/device.h"
#include "drivers/user.h"
#include "support/fixture.h"
#include <string.h>

#define EXTRA_FUNCTIONS(X) X(cuCtxCreate_v2, unsigned, CUcontext *, unsigned, CUdevice)

static void *create_stream(bool new_context) {
    CUcontext context = NULL;
    CUdevice device = 0;
    assert_ok(TL_CU(cuDeviceGet, &device, 0));
    if (new_context) {
        struct {
            EXTRA_FUNCTIONS(TL_POINTER_AS)
        } extra;
        assert_ok(tl_load_library("libcuda.so.1", NULL, EXTRA_FUNCTIONS(TL_SYMBOL_NAME), &extra));
        assert_int_equal(extra.cuCtxCreate_v2(&context, 0, device), TL_CUDA_SUCCESS);
    } else {
        assert_ok(TL_CU(cuDevicePrimaryCtxRetain, &context, device));
        assert_ok(TL_CU(cuCtxPushCurrent_v2, context));
    }
    CUstream stream = NULL;
    assert_ok(TL_CU(cuStreamCreate, &stream, TL_CU_STREAM_NON_BLOCKING));
    return stream;
}

static void destroy_stream(void *stream) {
    CUcontext own = NULL, current = NULL;
    assert_ok(TL_CU(cuStreamGetCtx, stream, &own));
    assert_ok(TL_CU(cuStreamDestroy_v2, stream));
    assert_ok(TL_CU(cuCtxPopCurrent_v2, &current));
    assert_ptr_equal(current, own);
}

static void *allocate(void *stream, size_t bytes) {
    (void)stream;
    CUdeviceptr address = 0;
    void *memory = NULL;
    assert_ok(TL_CU(cuMemAlloc_v2, &address, bytes));
    memcpy(&memory, &address, sizeof memory);
    return memory;
}

static void release(void *stream, void *memory) {
    (void)stream;
    assert_ok(TL_CU(cuMemFree_v2, tl_cuda_address(memory)));
}

static void write_to(void *stream, void *memory, size_t offset, const void *host, size_t bytes) {
    assert_ok(TL_CU(cuMemcpyHtoDAsync_v2, tl_cuda_address(memory) + offset, host, bytes, stream));
}

static void read_from(void *stream, void *memory, size_t offset, void *host, size_t bytes) {
    assert_ok(TL_CU(cuMemcpyDtoHAsync_v2, host, tl_cuda_address(memory) + offset, bytes, stream));
    assert_ok(TL_CU(cuStreamSynchronize, stream));
}

const user_code cuda_user = {&tl_cuda_backend, "cublas", create_stream, destroy_stream,
                             allocate,         release,  write_to,      read_from};
