#include "backend/opencl/api.h"
#include "backend/opencl/backend.h"
#include "drivers/user.h"
#include "support/fixture.h"

static void *queue_property(void *queue, cl_command_queue_info property) {
    void *value = NULL;
    assert_ok(TL_CL(clGetCommandQueueInfo, queue, property, sizeof value, &value, NULL));
    return value;
}

static void *create_stream(bool new_context) {
    tl_ctrl *dev = open_device();
    tl_native native;
    assert_ok(tl_get_native(dev, &native));
    cl_device_id device = queue_property(native.stream, CL_QUEUE_DEVICE);
    cl_context context =
        new_context ? tl_cl.clCreateContext(NULL, 1, &device, NULL, NULL, NULL) : native.context;
    cl_command_queue queue = tl_cl.clCreateCommandQueue(context, device, 0, NULL);
    assert_non_null(queue);
    if (new_context)
        assert_ok(TL_CL(clReleaseContext, context)); /* the queue keeps it */
    assert_ok(tl_close(dev));
    return queue;
}

static void destroy_stream(void *stream) {
    assert_ok(TL_CL(clFinish, stream));
    assert_ok(TL_CL(clReleaseCommandQueue, stream));
}

static void *allocate(void *stream, size_t bytes) {
    cl_mem memory = tl_cl.clCreateBuffer(queue_property(stream, CL_QUEUE_CONTEXT),
                                         CL_MEM_READ_WRITE, bytes, NULL, NULL);
    assert_non_null(memory);
    return memory;
}

static void release(void *stream, void *memory) {
    (void)stream;
    assert_ok(TL_CL(clReleaseMemObject, memory));
}

static void write_to(void *stream, void *memory, size_t offset, const void *host, size_t bytes) {
    assert_ok(
        TL_CL(clEnqueueWriteBuffer, stream, memory, CL_FALSE, offset, bytes, host, 0, NULL, NULL));
}

static void read_from(void *stream, void *memory, size_t offset, void *host, size_t bytes) {
    assert_ok(
        TL_CL(clEnqueueReadBuffer, stream, memory, CL_TRUE, offset, bytes, host, 0, NULL, NULL));
}

const user_code opencl_user = {&tl_opencl_backend, "clblast", create_stream, destroy_stream,
                               allocate,           release,   write_to,      read_from};
