/* Command queues and events. */
#include "backend/opencl/blas.h"
#include "backend/opencl/device.h"

tl_status tl_opencl_create_queue(const tl_opencl_device *state, cl_command_queue *queue) {
    cl_int code = CL_SUCCESS;
    *queue = tl_cl.clCreateCommandQueue(state->context, state->id, 0, &code);
    return tl_opencl_status(code, "clCreateCommandQueue");
}

tl_status tl_opencl_open_queue(tl_queue *queue) {
    const tl_opencl_device *state = queue->device->state;
    if (!queue->borrowed) {
        cl_command_queue created = NULL;
        TL_TRY(tl_opencl_create_queue(state, &created));
        queue->native.stream = created;
    }
    queue->native.context = state->context;
    queue->native.handle = NULL;
    queue->has_vendor = tl_vendor_allowed() && tl_load_clblast() == TL_OK;
    return TL_OK;
}

void tl_opencl_close_queue(tl_queue *queue) {
    if (!queue->borrowed)
        tl_cl.clReleaseCommandQueue(queue->native.stream);
}

tl_status tl_opencl_start(cl_command_queue queue, tl_status queued, cl_event last, void **event) {
    const tl_status status = queued == TL_OK ? TL_CL(clFlush, queue) : queued;
    if (status == TL_OK) {
        *event = last;
        return TL_OK;
    }
    tl_cl.clFinish(queue);
    if (queued == TL_OK)
        tl_cl.clReleaseEvent(last);
    return status;
}

tl_status tl_opencl_record_event(tl_queue *queue, void **event) {
    cl_event marker = NULL;
    const tl_status queued =
        TL_CL(clEnqueueMarkerWithWaitList, queue->native.stream, 0, NULL, &marker);
    return tl_opencl_start(queue->native.stream, queued, marker, event);
}

/* CL_COMPLETE, positive until then, or an error code. */
static cl_int progress_of(cl_event event) {
    cl_int progress = CL_COMPLETE;
    const cl_int code = tl_cl.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS,
                                             sizeof progress, &progress, NULL);
    return code == CL_SUCCESS ? progress : code;
}

tl_status tl_opencl_wait_event(tl_device *device, void *event) {
    (void)device;
    cl_event awaited = event;
    const cl_int code = tl_cl.clWaitForEvents(1, &awaited);
    /* Some drivers end the wait with success although the command failed. */
    const cl_int progress = progress_of(awaited);
    if (code == CL_SUCCESS && progress == CL_COMPLETE)
        return TL_OK;
    tl_opencl_failure(progress < 0 ? progress : code, "a command on the OpenCL device");
    return TL_DEVICE_FAULT;
}

bool tl_opencl_event_done(tl_device *device, void *event) {
    (void)device;
    return progress_of(event) <= CL_COMPLETE;
}

void tl_opencl_release_event(tl_device *device, void *event) {
    (void)device;
    tl_cl.clReleaseEvent(event);
}
