#include "backend/opencl/backend.h"
#include "backend/opencl/device.h"

const tl_backend tl_opencl_backend = {
    .name = "opencl",
    .opaque_memory = true,
    .dialect = TL_OPENCL_DIALECT,
    .count = tl_opencl_count,
    .describe = tl_opencl_describe,
    .identify_stream = tl_opencl_identify_stream,
    .open_device = tl_opencl_open_device,
    .close_device = tl_opencl_close_device,
    .open_queue = tl_opencl_open_queue,
    .close_queue = tl_opencl_close_queue,
    .allocate = tl_opencl_allocate,
    .release = tl_opencl_release,
    .allocate_pinned = tl_opencl_allocate_pinned,
    .release_pinned = tl_opencl_release_pinned,
    .zero = tl_opencl_zero,
    .copy = tl_opencl_copy,
    .record_event = tl_opencl_record_event,
    .wait_event = tl_opencl_wait_event,
    .event_done = tl_opencl_event_done,
    .release_event = tl_opencl_release_event,
    .compile = tl_opencl_compile,
    .load = tl_opencl_load,
    .unload = tl_opencl_unload,
    .launch = tl_opencl_launch,
};
