/* What only the stand-in can show: other drivers and devices, and a failure of every call. */
#include "backend/library.h"
#include "drivers/user.h"
#include "support/test.h"

#define STANDIN_FUNCTIONS(X) X(standin_fail_call, int, int) X(standin_live_objects, int, void)
static struct { STANDIN_FUNCTIONS(TL_POINTER_AS) } standin;

/* a = a b^4, the last three steps replayed. */
static tl_status raise_to_power(float *a, const float *b) {
    tl_ctrl *dev = tl_open("cuda:0");
    const tl_tile A = tl_wrap(TL_F32, 2, 2, a), B = tl_wrap_const(TL_F32, 2, 2, b);
    const tl_tile C = tl_new(TL_F32, 2, 2);
    for (int recorded = 0; recorded < 2; recorded++) {
        if (recorded)
            tl_record(dev);
        tl_gemm(dev, 1, A, B, 0, C);
        tl_copy(dev, C, A);
    }
    tl_sequence *step = tl_end_record(dev);
    tl_replay(dev, step, 3);
    tl_free_sequence(step);
    tl_free(C);
    const tl_status status = tl_close(dev);
    tl_free(A), tl_free(B);
    return status;
}

static void survives_a_failure_of_every_call(void **state) {
    (void)state;
    assert_ok(tl_load_library("libcuda.so.1", NULL, STANDIN_FUNCTIONS(TL_SYMBOL_NAME), &standin));
    int reported = 0;
    for (int nth = 1, left = 0; left == 0; nth++) {
        test_case("call %d fails", nth);
        float a[4] = {1, 0, 0, 1};
        const float b[4] = {1, 1, 0, 1};
        standin.standin_fail_call(nth);
        const tl_status status = raise_to_power(a, b);
        left = standin.standin_fail_call(0);
        reported += status != TL_OK;
        if (status == TL_OK ? a[1] != 4 : left > 0)
            fail_test("status %d, and the power is %g", status, a[1]);
        assert_true(a[0] == 1 && a[1] >= 0 && a[1] <= 4 && a[2] == 0 && a[3] == 1);
        if (standin.standin_live_objects() != 0)
            fail_test("%d objects of the driver are left", standin.standin_live_objects());
    }
    assert_true(reported >= 10);
}

static void passes_tiles_between_devices(void **state) {
    (void)state;
    tl_ctrl *first = open_named("cuda:0"), *second = open_named("cuda:1");
    const tl_tile A = tl_new(TL_F64, 3, 3), C = tl_new(TL_F64, 3, 3);
    assert_ok(tl_fill(first, 1, A));
    for (int round = 0; round < 2; round++) {
        assert_ok(tl_gemm(second, 1, A, A, 0, C));
        assert_ok(tl_copy(first, C, A));
    }
    assert_all(A, 27);
    assert_ok(tl_free(A));
    assert_ok(tl_free(C));
    assert_ok(tl_close(first));
    assert_ok(tl_close(second));
    assert_error(tl_close(tl_open("cuda:2")), TL_NO_DEVICE, "cuda:2");
}

static const char *report_with(const char *environment) {
    return assert_shell("%s '%s' child", environment, own_path());
}

static void suits_the_driver_and_the_device(void **state) {
    (void)state;
    assert_contains(report_with(""), ", cuBLAS 1");
    assert_contains(report_with("CUDA_STANDIN_VERSION=11080"), "11.8; Tiller needs 12");
    assert_contains(report_with("CUDA_VISIBLE_DEVICES="), "CUDA_ERROR_NO_DEVICE");
    /* Newer than any NVRTC, so that it gets PTX. */
    assert_contains(report_with("CUDA_STANDIN_CAPABILITY=990 TILLER_VENDOR=off"),
                    "product 7 10 15 22");
}

/* A file that is no library hides the real one from the linker, but not those in toolkit folders.
 */
static void finds_the_toolkit_under_its_variables(void **state) {
    (void)state;
    const char *hidden = scratch_path("hidden"), *toolkit = scratch_path("toolkit");
    assert_shell("mkdir -p '%s' '%s' && ln -s \"$LD_LIBRARY_PATH\" '%s/lib64' && cd '%s' && "
                 "for v in 12 13; do echo >libnvrtc.so.$v; echo >libcublas.so.$v; done",
                 hidden, toolkit, toolkit, hidden);
    const char *variables[] = {"CUDA_HOME", "CUDA_PATH"};
    for (int v = 0; v < COUNT_OF(variables); v++) {
        const char *output =
            report_with(text_of("LD_LIBRARY_PATH='%s':\"$LD_LIBRARY_PATH\" CUDA_HOME= %s='%s'",
                                hidden, variables[v], toolkit));
        assert_contains(output, ", cuBLAS 1");
        assert_contains(output, "product 7 10 15 22");
    }
}

/* Under the library's names is one that has none of its functions. */
static const char *report_without(const char *library) {
    const char *folder = scratch_path(library);
    assert_shell("mkdir '%s' && for v in 12 13; do ln -s \"$LD_LIBRARY_PATH/libcuda.so.1\" "
                 "'%s'/lib%s.so.$v; done",
                 folder, folder, library);
    return report_with(text_of("LD_LIBRARY_PATH='%s':\"$LD_LIBRARY_PATH\"", folder));
}

static void needs_nvrtc_but_not_cublas(void **state) {
    (void)state;
    const char *output = report_without("cublas");
    assert_contains(output, "no cuBLAS (libcublas.so.");
    assert_contains(output, "product 7 10 15 22");
    assert_contains(report_without("nvrtc"), "no NVRTC; install the CUDA toolkit");
}

int main(int argc, char **argv) {
    (void)argv;
    if (argc > 1)
        return report_device_under_test();
    const struct CMUnitTest tests[] = {
        PLAIN_TEST(survives_a_failure_of_every_call), PLAIN_TEST(passes_tiles_between_devices),
        PLAIN_TEST(needs_nvrtc_but_not_cublas), PLAIN_TEST(suits_the_driver_and_the_device),
        PLAIN_TEST(finds_the_toolkit_under_its_variables)};
    return RUN_TESTS(tests);
}
