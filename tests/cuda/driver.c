/* What only CUDA has, on the real driver or the stand-in. */
#include "backend/cuda/device.h"
#include "drivers/user.h"
#include "support/test.h"

TL_DECLARE(host_only);
TL_DECLARE(trap);

static void leaves_the_threads_context_alone(void **state) {
    tl_ctrl *dev = *state;
    for (int has_context = 0; has_context < 2; has_context++) {
        void *stream = has_context ? cuda_user.create_stream(true) : NULL;
        CUcontext before = NULL, after = NULL;
        assert_ok(TL_CU(cuCtxGetCurrent, &before));
        assert_int_equal(before != NULL, has_context);
        const tl_tile A = tl_new(TL_F64, 3, 3), C = tl_new(TL_F64, 3, 3);
        for (int round = 0; round < 2; round++) { /* the second runs on this thread */
            assert_ok(tl_fill(dev, 2, A));
            assert_ok(tl_gemm(dev, 1, A, A, 0, C));
            assert_all(C, 12);
        }
        assert_ok(tl_free(A));
        assert_ok(tl_free(C));
        assert_ok(tl_trim(dev));
        assert_ok(TL_CU(cuCtxGetCurrent, &after));
        assert_ptr_equal(after, before);
        if (stream)
            cuda_user.destroy_stream(stream);
    }
}

static void takes_the_default_stream_before_any_context(void **state) {
    (void)state;
    tl_ctrl *dev = tl_open_on("cuda", NULL);
    assert_string_equal(tl_device_name(dev), "cuda:0");
    const tl_tile x = tl_new(TL_F32, 2, 2);
    assert_ok(tl_fill(dev, 4, x));
    assert_all(x, 4);
    assert_ok(tl_free(x));
    assert_ok(tl_close(dev));
}

static void refuses_the_per_thread_stream(void **state) {
    (void)state;
    const uintptr_t number = TL_CU_STREAM_PER_THREAD;
    void *stream = NULL;
    memcpy(&stream, &number, sizeof stream);
    assert_error(tl_close(tl_open_on("cuda", stream)), TL_BAD_ARGUMENT, "per-thread");
}

static void passes_over_a_kernel_that_only_the_host_has(void **state) {
    const tl_tile x = tl_new(TL_F32, 1, 4);
    tl_launch(*state, &host_only, tl_over(4), x);
    assert_error(tl_wait(*state), TL_UNSUPPORTED, "host_only");
    assert_ok(tl_free(x));
}

/* It ends the context, so it is the last. */
static void reports_a_fault_and_keeps_the_array(void **state) {
    (void)state;
    tl_ctrl *dev = open_device();
    float cells[4] = {5, 5, 5, 5};
    const tl_tile x = tl_wrap(TL_F32, 1, 4, cells);
    assert_ok(tl_launch(dev, &trap, tl_over(4), x));
    assert_error(tl_close(dev), TL_DEVICE_FAULT, "CUDA_ERROR_", "until the process ends");
    assert_int_not_equal(tl_free(x), TL_OK);
    assert_memory_equal(cells, ((const float[]){5, 5, 5, 5}), sizeof cells);
}

int main(void) {
    const struct CMUnitTest tests[] = {DEVICE_TEST(leaves_the_threads_context_alone),
                                       PLAIN_TEST(takes_the_default_stream_before_any_context),
                                       PLAIN_TEST(refuses_the_per_thread_stream),
                                       DEVICE_TEST(passes_over_a_kernel_that_only_the_host_has),
                                       PLAIN_TEST(reports_a_fault_and_keeps_the_array)};
    return RUN_ON_DEVICE(tests);
}
