/* What the files of the OpenCL back end share. The functions are those of tl_backend. */
#ifndef TILLER_BACKEND_OPENCL_DEVICE_H
#define TILLER_BACKEND_OPENCL_DEVICE_H

#include "backend/opencl/api.h"
#include "core/backend.h"

/* Allocations have a queue of their own, so as not to wait behind copies. */
enum { TL_OPENCL_ALLOCATIONS = TL_DOWNLOAD + 1, TL_OPENCL_QUEUES };

typedef struct {
    cl_device_id id;
    cl_context context;
    cl_command_queue queues[TL_OPENCL_QUEUES]; /* by tl_direction, then the one above */
    const char *build_options;
    _Atomic uint64_t held_bytes;
} tl_opencl_device;

tl_status tl_opencl_count(int *devices);
void tl_opencl_describe(int index, bool with_libraries, tl_device_info *info);
tl_status tl_opencl_identify_stream(void *stream, int *index, void **user_context);
tl_status tl_opencl_open_device(tl_device *device);
void tl_opencl_close_device(tl_device *device);

tl_status tl_opencl_create_queue(const tl_opencl_device *state, cl_command_queue *queue);
tl_status tl_opencl_open_queue(tl_queue *queue);
void tl_opencl_close_queue(tl_queue *queue);
/* Sends what is queued to the device, so that last completes, and hands it out as event. If that
 * or the queuing failed it waits instead, since the core will take the queue's memory as idle. */
tl_status tl_opencl_start(cl_command_queue queue, tl_status queued, cl_event last, void **event);
tl_status tl_opencl_record_event(tl_queue *queue, void **event);
tl_status tl_opencl_wait_event(tl_device *device, void *event);
bool tl_opencl_event_done(tl_device *device, void *event);
void tl_opencl_release_event(tl_device *device, void *event);

tl_status tl_opencl_allocate(tl_device *device, size_t bytes, void **memory);
void tl_opencl_release(tl_device *device, void *memory);
tl_status tl_opencl_allocate_pinned(tl_device *device, size_t bytes, void **host, void **handle);
void tl_opencl_release_pinned(tl_device *device, void *host, void *handle);
tl_status tl_opencl_zero(tl_queue *queue, void *memory, size_t bytes);
tl_status tl_opencl_copy(tl_device *device, const tl_transfer *transfer, void **event);

tl_status tl_opencl_compile(tl_device *device, const char *text, tl_binary *binary);
tl_status tl_opencl_load(tl_device *device, tl_binary binary, tl_program *program);
void tl_opencl_unload(tl_device *device, tl_program *program);
tl_status tl_opencl_launch(tl_queue *queue, const tl_program *program, const tl_grid *grid);

#endif
