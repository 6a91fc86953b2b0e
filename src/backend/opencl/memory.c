/* Buffers, pinned memory and copies. */
#include "backend/opencl/device.h"

/* Drivers may put off an allocation until its first use, when the pool could no longer make room.
 * Writing one byte brings the failure forward. */
static tl_status commit(tl_device *device, cl_mem buffer) {
    const tl_opencl_device *state = device->state;
    static const cl_uchar zero = 0;
    cl_event written = NULL;
    TL_TRY(TL_CL(clEnqueueWriteBuffer, state->queues[TL_OPENCL_ALLOCATIONS], buffer, CL_TRUE, 0,
                 sizeof zero, &zero, 0, NULL, &written));
    const tl_status status = tl_opencl_wait_event(device, written);
    tl_cl.clReleaseEvent(written);
    return status;
}

static tl_status create_buffer(tl_device *device, cl_mem_flags flags, size_t bytes,
                               cl_mem *buffer) {
    const tl_opencl_device *state = device->state;
    cl_int code = CL_SUCCESS;
    *buffer = tl_cl.clCreateBuffer(state->context, CL_MEM_READ_WRITE | flags, bytes, NULL, &code);
    TL_TRY(tl_opencl_status(code, "clCreateBuffer"));
    const tl_status status = commit(device, *buffer);
    if (status != TL_OK)
        tl_cl.clReleaseMemObject(*buffer);
    return status;
}

tl_status tl_opencl_allocate(tl_device *device, size_t bytes, void **memory) {
    tl_opencl_device *state = device->state;
    cl_mem buffer = NULL;
    /* Past the device's memory, some drivers swap and others let the process be killed. */
    const uint64_t held = atomic_fetch_add(&state->held_bytes, bytes);
    const tl_status status =
        held + bytes > device->info.memory
            ? tl_fail(TL_NO_MEMORY, "Tiller holds %llu of the device's %llu bytes",
                      (unsigned long long)held, (unsigned long long)device->info.memory)
            : create_buffer(device, 0, bytes, &buffer);
    if (status != TL_OK) {
        atomic_fetch_sub(&state->held_bytes, bytes);
        return TL_NO_MEMORY; /* drivers differ in the code that they give for it */
    }
    *memory = buffer;
    return TL_OK;
}

void tl_opencl_release(tl_device *device, void *memory) {
    tl_opencl_device *state = device->state;
    size_t bytes = 0;
    tl_cl.clGetMemObjectInfo(memory, CL_MEM_SIZE, sizeof bytes, &bytes, NULL);
    tl_cl.clReleaseMemObject(memory);
    atomic_fetch_sub(&state->held_bytes, bytes);
}

tl_status tl_opencl_allocate_pinned(tl_device *device, size_t bytes, void **host, void **handle) {
    const tl_opencl_device *state = device->state;
    cl_mem buffer = NULL;
    TL_TRY(create_buffer(device, CL_MEM_ALLOC_HOST_PTR, bytes, &buffer));
    cl_int code = CL_SUCCESS;
    *host = tl_cl.clEnqueueMapBuffer(state->queues[TL_OPENCL_ALLOCATIONS], buffer, CL_TRUE,
                                     CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, &code);
    if (code != CL_SUCCESS) {
        tl_cl.clReleaseMemObject(buffer);
        return tl_opencl_failure(code, "clEnqueueMapBuffer");
    }
    *handle = buffer;
    return TL_OK;
}

void tl_opencl_release_pinned(tl_device *device, void *host, void *handle) {
    const tl_opencl_device *state = device->state;
    cl_command_queue queue = state->queues[TL_OPENCL_ALLOCATIONS];
    tl_cl.clEnqueueUnmapMemObject(queue, handle, host, 0, NULL, NULL);
    tl_cl.clFinish(queue);
    tl_cl.clReleaseMemObject(handle);
}

tl_status tl_opencl_zero(tl_queue *queue, void *memory, size_t bytes) {
    /* The pattern must divide the size, and a wide one fills faster. */
    static const cl_ulong2 zeros;
    size_t pattern = sizeof zeros;
    while (bytes % pattern)
        pattern /= 2;
    return TL_CL(clEnqueueFillBuffer, queue->native.stream, memory, &zeros, pattern, 0, bytes, 0,
                 NULL, NULL);
}

static tl_status copy_run(cl_command_queue queue, const tl_transfer *copy, size_t line,
                          size_t bytes, cl_event *event) {
    char *host = (char *)copy->host + line * copy->host_pitch;
    const size_t offset = copy->offset + line * copy->device_pitch;
    if (copy->direction == TL_UPLOAD)
        return TL_CL(clEnqueueWriteBuffer, queue, copy->memory, CL_FALSE, offset, bytes, host, 0,
                     NULL, event);
    return TL_CL(clEnqueueReadBuffer, queue, copy->memory, CL_FALSE, offset, bytes, host, 0, NULL,
                 event);
}

static tl_status copy_rectangle(cl_command_queue queue, const tl_transfer *copy, cl_event *event) {
    const size_t pitch = copy->device_pitch;
    const size_t origin[3] = {copy->offset % pitch, copy->offset / pitch, 0};
    const size_t host_origin[3] = {0, 0, 0}, region[3] = {copy->width, copy->lines, 1};
    if (copy->direction == TL_UPLOAD)
        return TL_CL(clEnqueueWriteBufferRect, queue, copy->memory, CL_FALSE, origin, host_origin,
                     region, pitch, 0, copy->host_pitch, 0, copy->host, 0, NULL, event);
    return TL_CL(clEnqueueReadBufferRect, queue, copy->memory, CL_FALSE, origin, host_origin,
                 region, pitch, 0, copy->host_pitch, 0, copy->host, 0, NULL, event);
}

static tl_status enqueue_copy(cl_command_queue queue, const tl_transfer *copy, cl_event *event) {
    if (copy->lines == 1 || (copy->host_pitch == copy->width && copy->device_pitch == copy->width))
        return copy_run(queue, copy, 0, copy->width * copy->lines, event);
    /* The copy engines of GPUs hold a pitch in 31 bits. */
    if (TL_MAX(copy->host_pitch, copy->device_pitch) <= INT32_MAX)
        return copy_rectangle(queue, copy, event);
    for (size_t line = 0; line < copy->lines; line++)
        TL_TRY(copy_run(queue, copy, line, copy->width, line + 1 == copy->lines ? event : NULL));
    return TL_OK;
}

tl_status tl_opencl_copy(tl_device *device, const tl_transfer *transfer, void **event) {
    const tl_opencl_device *state = device->state;
    cl_command_queue queue = state->queues[transfer->direction];
    cl_event copied = NULL;
    const tl_status queued = enqueue_copy(queue, transfer, &copied);
    return tl_opencl_start(queue, queued, copied, event);
}
