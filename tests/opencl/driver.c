/* What only OpenCL has. */
#include "backend/opencl/api.h"
#include "drivers/user.h"
#include "support/test.h"

#define EXTRA_FUNCTIONS(X)                                                                         \
    X(clCreateUserEvent) X(clEnqueueBarrierWithWaitList) X(clSetUserEventStatus)
static struct { EXTRA_FUNCTIONS(TL_POINTER_TO) } extra;

static void refuses_queues_that_it_cannot_order(void **state) {
    assert_error(tl_close(tl_open_on("opencl", NULL)), TL_BAD_ARGUMENT, "command queue");

    tl_native native;
    cl_device_id device = NULL;
    assert_ok(tl_get_native(*state, &native));
    assert_ok(
        TL_CL(clGetCommandQueueInfo, native.stream, CL_QUEUE_DEVICE, sizeof device, &device, NULL));
    cl_command_queue unordered = tl_cl.clCreateCommandQueue(
        native.context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    if (!unordered)
        skip();
    assert_error(tl_close(tl_open_on("opencl", unordered)), TL_BAD_ARGUMENT, "out-of-order");
    opencl_user.destroy_stream(unordered);
}

static void reports_a_failed_event(void **state) {
    tl_native native;
    assert_ok(tl_get_native(*state, &native));
    assert_ok(tl_load_library("libOpenCL.so.1", NULL, EXTRA_FUNCTIONS(TL_SYMBOL_NAME), &extra));
    tl_queue queue = {.native.stream = opencl_user.create_stream(false)};
    cl_event gate = extra.clCreateUserEvent(native.context, NULL);
    cl_event barrier = NULL; /* held, since PoCL 3.1 crashes on a failed event that nobody holds */
    assert_int_equal(extra.clEnqueueBarrierWithWaitList(queue.native.stream, 1, &gate, &barrier),
                     0);

    const tl_backend *backend = opencl_user.backend;
    void *event = NULL;
    assert_ok(backend->record_event(&queue, &event));
    assert_false(backend->event_done(NULL, event));
    assert_int_equal(extra.clSetUserEventStatus(gate, CL_OUT_OF_RESOURCES), CL_SUCCESS);
    assert_error(backend->wait_event(NULL, event), TL_DEVICE_FAULT, "OpenCL device");
    assert_true(backend->event_done(NULL, event));
    backend->release_event(NULL, event);
    backend->release_event(NULL, barrier);
    backend->release_event(NULL, gate);
    assert_ok(TL_CL(clReleaseCommandQueue, queue.native.stream));
}

/* Several times the ring, with gaps, through the pinned memory that a GPU would use. */
static void stages_large_copies(void **state) {
    (void)state;
    enum { ROWS = 3001, COLS = 4099, LD = COLS + 3 };
    setenv("TILLER_STAGING", "always", true);
    void *stream = opencl_user.create_stream(true); /* so that the device is opened anew */
    tl_ctrl *dev = tl_open_on("opencl", stream);
    assert_ok(tl_ctrl_status(dev));
    unsetenv("TILLER_STAGING");
    assert_true(tl_queue_of(dev)->device->stages_copies);

    int32_t *cells = test_allocate(ROWS * LD, sizeof *cells);
    for (int32_t k = 0; k < ROWS * LD; k++)
        cells[k] = k;
    const tl_tile x = tl_wrap_as(TL_I32, (tl_layout){.rows = ROWS, .cols = COLS, .ld = LD}, cells);
    assert_ok(tl_scal(dev, -1, x));
    assert_ok(tl_free(x));
    for (int32_t k = 0; k < ROWS * LD; k++)
        if (cells[k] != (k % LD < COLS ? -k : k))
            fail_test("cell %d is %d", k, cells[k]);
    free(cells);
    assert_ok(tl_close(dev));
    opencl_user.destroy_stream(stream);
}

static void says_what_is_missing(void **state) {
    (void)state;
    const char *folder = scratch_path("");
    assert_contains(assert_shell("env -u OCL_ICD_FILENAMES OCL_ICD_VENDORS='%s' '%s' child", folder,
                                 own_path()),
                    "no OpenCL driver");

    write_text(scratch_path("libclblast.so.1"), "not a library");
    const char *output = assert_shell("LD_LIBRARY_PATH='%s' '%s' child", folder, own_path());
    assert_contains(output, "no CLBlast");
    assert_contains(output, "product 7 10 15 22");

    write_text(scratch_path("libOpenCL.so.1"), "not a library");
    assert_contains(assert_shell("LD_LIBRARY_PATH='%s' '%s' child", folder, own_path()),
                    "libOpenCL.so.1");
}

int main(int argc, char **argv) {
    (void)argv;
    if (argc > 1)
        return report_device_under_test();
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(refuses_queues_that_it_cannot_order), DEVICE_TEST(reports_a_failed_event),
        PLAIN_TEST(stages_large_copies), PLAIN_TEST(says_what_is_missing)};
    return RUN_ON_DEVICE(tests);
}
