/* Device memory, pinned memory and copies. */
#include "backend/cuda/device.h"
#include <string.h>

tl_status tl_cuda_allocate(tl_device *device, size_t bytes, void **memory) {
    TL_IN_CONTEXT(device);
    CUdeviceptr address = 0;
    TL_TRY(TL_CU(cuMemAlloc_v2, &address, bytes));
    memcpy(memory, &address, sizeof *memory);
    return TL_OK;
}

void tl_cuda_release(tl_device *device, void *memory) {
    TL_IN_CONTEXT(device);
    tl_cu.cuMemFree_v2(tl_cuda_address(memory));
}

tl_status tl_cuda_allocate_pinned(tl_device *device, size_t bytes, void **host, void **handle) {
    TL_IN_CONTEXT(device);
    *handle = NULL;
    return TL_CU(cuMemHostAlloc, host, bytes, 0);
}

void tl_cuda_release_pinned(tl_device *device, void *host, void *handle) {
    (void)handle;
    TL_IN_CONTEXT(device);
    tl_cu.cuMemFreeHost(host);
}

tl_status tl_cuda_zero(tl_queue *queue, void *memory, size_t bytes) {
    return TL_CU(cuMemsetD8Async, tl_cuda_address(memory), 0, bytes, queue->native.stream);
}

static tl_status copy_run(CUstream stream, const tl_transfer *copy, size_t line, size_t bytes) {
    char *host = (char *)copy->host + line * copy->host_pitch;
    const CUdeviceptr at = tl_cuda_address(copy->memory) + copy->offset + line * copy->device_pitch;
    return copy->direction == TL_UPLOAD ? TL_CU(cuMemcpyHtoDAsync_v2, at, host, bytes, stream)
                                        : TL_CU(cuMemcpyDtoHAsync_v2, host, at, bytes, stream);
}

static tl_status copy_rectangle(CUstream stream, const tl_transfer *copy) {
    const tl_cuda_copy_end host = {
        .memory_type = TL_CU_MEMORYTYPE_HOST, .host = copy->host, .pitch = copy->host_pitch};
    const tl_cuda_copy_end device = {.memory_type = TL_CU_MEMORYTYPE_DEVICE,
                                     .device = tl_cuda_address(copy->memory) + copy->offset,
                                     .pitch = copy->device_pitch};
    const bool up = copy->direction == TL_UPLOAD;
    const tl_cuda_copy_2d both = {up ? host : device, up ? device : host, copy->width, copy->lines};
    return TL_CU(cuMemcpy2DAsync_v2, (const struct CUDA_MEMCPY2D_st *)&both, stream);
}

static tl_status enqueue_copy(const tl_cuda_device *state, const tl_transfer *copy) {
    CUstream stream = state->copies[copy->direction];
    if (copy->lines == 1 || (copy->host_pitch == copy->width && copy->device_pitch == copy->width))
        return copy_run(stream, copy, 0, copy->width * copy->lines);
    if (TL_MAX(copy->host_pitch, copy->device_pitch) <= state->widest_pitch)
        return copy_rectangle(stream, copy);
    for (size_t line = 0; line < copy->lines; line++)
        TL_TRY(copy_run(stream, copy, line, copy->width));
    return TL_OK;
}

tl_status tl_cuda_copy(tl_device *device, const tl_transfer *transfer, void **event) {
    const tl_cuda_device *state = device->state;
    CUstream stream = state->copies[transfer->direction];
    TL_IN_CONTEXT(device);
    tl_status status = enqueue_copy(state, transfer);
    if (status == TL_OK)
        status = tl_cuda_mark(stream, event);
    if (status != TL_OK) /* what was queued must not outlive the failure */
        tl_cu.cuStreamSynchronize(stream);
    return status;
}
