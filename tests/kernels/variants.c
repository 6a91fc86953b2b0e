/* Which variant runs, and the kinds that are not portable. */
#include "support/test.h"
#include <tiller/variant.h>

TL_DECLARE(flip);
TL_DECLARE(triple);
extern tl_run last_run;
extern tl_array last_array;

enum { DECLINE, FAIL, WAIT, SCALE };

static void assert_mark(tl_ctrl *dev, const char *kernel, tl_tile view, int mark) {
    test_case("%s", kernel);
    assert_ok(tl_launch(dev, kernel, tl_each(view), view));
    assert_all(view, mark);
}

static void the_most_specific_variant_runs(void **state) {
    tl_device_info info;
    assert_ok(tl_describe(*state, &info));
    const tl_tile x = tl_new(TL_F32, 1, 100);
    assert_mark(*state, "by_backend", x,
                1 + device_is("cpu") + 2 * device_is("opencl") + 3 * device_is("cuda"));
    const bool on_cpu = device_is("cpu");
    assert_mark(*state, "by_architecture", x,
                strcmp(info.arch, "sm_90") == 0              ? 5
                : on_cpu && strcmp(info.arch, "avx512") == 0 ? 4
                : on_cpu && strcmp(info.arch, "avx2") == 0   ? 3
                                                             : 1 + on_cpu);
    FREE_TILES(x);
}

static void a_range_kernel_takes_only_adjacent_columns(void **state) {
    const tl_tile x = tl_new(TL_F32, 1, 1000003);
    assert_mark(*state, "by_ranges", x, device_is("cpu") ? 2 : 1);
    assert_mark(*state, "by_ranges", tl_cols(x, 0, 50, 2), 1);
    FREE_TILES(x);
}

static void a_kernel_without_a_variant_here_is_an_error(void **state) {
    const tl_tile x = tile_filled(*state, 1, 4, 7);
    tl_launch(*state, "antique", tl_each(x), x);
    assert_error(tl_wait(*state), TL_UNSUPPORTED, "antique", device_under_test());
    assert_all(x, 7);
    FREE_TILES(x);
}

static void group_kernels_take_any_size_and_the_trace_names_them(void **state) {
    const char *path = scratch_path("flip.txt");
    assert_ok(tl_trace(path));
    for (int round = 0; round < 20; round++) {
        const int rows = random_between(1, 30), cols = random_between(1, 30);
        test_matrix x = matrix_random(TL_F32, 1, rows, cols, MATRIX_ANY_VIEW);
        test_matrix y = matrix_random(TL_F32, 1, rows, cols, MATRIX_ANY_VIEW);
        assert_ok(tl_launch(*state, &flip, tl_each(y.tile), x.tile, y.tile));
        for (int k = 0; k < rows * cols; k++) {
            const int i = k / cols ^ 3, j = k % cols ^ 7;
            y.model[k] = i < rows && j < cols ? MODEL(&x, 0, i, j) : 0;
        }
        assert_matrix_and_free(&y);
        matrix_free(&x);
    }
    assert_ok(tl_wait(*state));
    assert_ok(tl_trace(NULL));
    const bool portable = device_is("cpu") || device_is("sim");
    assert_int_equal(
        count_occurrences(read_text(path), portable ? "flip [portable" : "flip [group gpu"), 20);
}

static void a_library_variant_gets_the_native_objects_and_may_call_tiller(void **state) {
    test_matrix x = matrix_make(TL_F32, 1, 3, 5, MATRIX_BLOCK | MATRIX_SMALL_INTEGERS);
    assert_ok(tl_launch(*state, &triple, tl_each(x.tile), SCALE, x.tile));
    oracle_scal(3, &x);
    assert_matrix(&x);

    tl_native native;
    tl_array array;
    assert_ok(tl_get_native(*state, &native));
    assert_ok(tl_device_array(*state, x.tile, TL_IN, &array));
    assert_ptr_equal(last_run.dev, *state);
    assert_memory_equal(&last_run.native, &native, sizeof native);
    assert_true(last_array.data == array.data && last_array.buffer == array.buffer);
    assert_true(last_array.rows == 3 && last_array.cols == 5);
    matrix_free(&x);
}

static void a_library_variant_may_decline_or_fail(void **state) {
    tl_ctrl *dev = *state;
    const tl_tile x = tile_filled(dev, 1, 4, 1), plan = tl_new(TL_I32, 1, 1);
    assert_ok(tl_launch(dev, &triple, tl_each(x), DECLINE, x));
    assert_all(x, -3);
    assert_ok(tl_fill(dev, SCALE, plan));
    assert_ok(tl_launch(dev, &triple, tl_each(x), plan, x));
    assert_all(x, -9);

    tl_launch(dev, &triple, tl_each(x), FAIL, x);
    assert_error(tl_wait(dev), TL_TASK_FAILED, "triple", "the licence has expired");
    assert_status(tl_read(x), TL_POISONED);
    assert_ok(tl_fill(dev, 1, x));
    tl_launch(dev, &triple, tl_each(x), WAIT, x);
    assert_status(tl_wait(dev), TL_BAD_STATE);
    FREE_TILES(x, plan);
}

static void library_variants_can_be_recorded(void **state) {
    tl_ctrl *dev = *state;
    const tl_tile x = tile_filled(dev, 1, 4, 1), plan = tl_new(TL_I32, 1, 1);
    assert_ok(tl_fill(dev, SCALE, plan));
    assert_ok(tl_record(dev));
    assert_ok(tl_launch(dev, &triple, tl_each(x), plan, x));
    tl_sequence *sequence = tl_end_record(dev);
    assert_ok(tl_replay(dev, sequence, 4));
    assert_all(x, 81);
    assert_ok(tl_fill(dev, DECLINE, plan));
    assert_ok(tl_replay(dev, sequence, 1));
    assert_all(x, -243);
    tl_free_sequence(sequence);
    FREE_TILES(x, plan);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(the_most_specific_variant_runs),
        DEVICE_TEST(a_range_kernel_takes_only_adjacent_columns),
        DEVICE_TEST(a_kernel_without_a_variant_here_is_an_error),
        DEVICE_TEST(group_kernels_take_any_size_and_the_trace_names_them),
        DEVICE_TEST(a_library_variant_gets_the_native_objects_and_may_call_tiller),
        DEVICE_TEST(a_library_variant_may_decline_or_fail),
        DEVICE_TEST(library_variants_can_be_recorded),
    };
    return RUN_ON_DEVICE(tests);
}
