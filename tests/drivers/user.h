/* What a program with CUDA or OpenCL code of its own would do, on device 0. */
#ifndef TILLER_TESTS_DRIVERS_USER_H
#define TILLER_TESTS_DRIVERS_USER_H

#include "core/backend.h"

typedef struct {
    const tl_backend *backend;
    const char *blas_variant;
    /* An in-order stream, in the context that Tiller uses or in a new one. */
    void *(*create_stream)(bool new_context);
    void (*destroy_stream)(void *stream);
    void *(*allocate)(void *stream, size_t bytes);
    void (*release)(void *stream, void *memory);
    /* A write is only queued. A read waits for this stream, and for no other. */
    void (*write)(void *stream, void *memory, size_t offset, const void *host, size_t bytes);
    void (*read)(void *stream, void *memory, size_t offset, void *host, size_t bytes);
} user_code;

extern const user_code cuda_user, opencl_user;
/* One of those, by the device under test. */
const user_code *user_under_test(void);

/* For a child process: prints the device's libraries and "product 7 10 15 22", or the error. */
int report_device_under_test(void);

#endif
