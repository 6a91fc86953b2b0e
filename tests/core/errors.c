/* One check at the end is enough, and never costs the user data. */
#include "support/power.h"
#include "support/test.h"
#include <pthread.h>

static void a_refused_product_does_not_let_the_copy_run(void **state) {
    (void)state;
    power_problem problem = power_make(6, MATRIX_PLAIN);
    tl_ctrl *dev = open_device();
    power_queue(dev, &problem, 2);
    assert_ok(tl_fill(dev, 0, problem.C));
    assert_status(tl_gemm(dev, 1, problem.A.tile, tl_row(problem.B.tile, 0), 0, problem.C),
                  TL_BAD_SHAPE);
    assert_error(tl_copy(dev, problem.C, problem.A.tile), TL_BAD_SHAPE, "gemm");
    assert_error(tl_close(dev), TL_BAD_SHAPE, "gemm");
    power_expect(&problem, 2);
    assert_host_matrix(&problem.A);
    power_free(&problem);
}

static tl_status do_nothing(void *context, const tl_array *arrays) {
    (void)context, (void)arrays;
    return TL_OK;
}

static void the_first_error_stays_until_it_is_reported(void **state) {
    tl_ctrl *dev = *state, *other = open_device();
    const tl_tile x = tile_filled(dev, 2, 2, 1), y = tile_filled(other, 2, 2, 1);
    assert_error(tl_fill(dev, I, x), TL_BAD_ARGUMENT, "fill");
    assert_error(tl_copy(dev, tl_row(x, 0), x), TL_BAD_ARGUMENT, "fill");
    assert_error(tl_scal(dev, 2, tl_rows(x, 0, 0, 1)), TL_BAD_ARGUMENT, "fill");
    assert_error(tl_attach(dev, x), TL_BAD_ARGUMENT, "fill");
    assert_error(tl_task(dev, "idle", do_nothing, NULL, 0, NULL), TL_BAD_ARGUMENT, "fill");
    assert_error(tl_flush(dev), TL_BAD_ARGUMENT, "fill");
    assert_error(tl_ctrl_status(dev), TL_BAD_ARGUMENT, "fill");
    assert_ok(tl_scal(other, 3, y));
    assert_ok(tl_close(other));

    assert_refused(dev, tl_ctrl_status(dev), TL_BAD_ARGUMENT, "fill");
    assert_ok(tl_scal(dev, 2, x));
    assert_all(x, 2);
    assert_all(y, 3);
    FREE_TILES(x, y);
}

static void outputs_are_withheld_until_the_error_is_reported(void **state) {
    tl_ctrl *dev = *state, *other = open_named("sim:1");
    const tl_tile refused = tile_filled(dev, 2, 2, 1), dropped = tile_filled(dev, 2, 2, 2);
    const tl_tile input = tile_filled(dev, 2, 2, 3), onward = tile_filled(other, 2, 2, 4);
    assert_status(tl_copy(dev, tl_row(input, 0), refused), TL_BAD_SHAPE);
    assert_status(tl_copy(dev, input, dropped), TL_BAD_SHAPE);
    assert_error(tl_read(refused), TL_POISONED, "copy");
    assert_error(tl_read(dropped), TL_POISONED, "copy");
    assert_all(input, 3);
    tl_copy(other, dropped, onward);
    assert_error(tl_close(other), TL_POISONED, "copy");

    assert_status(tl_wait(dev), TL_BAD_SHAPE);
    assert_all(refused, 1);
    assert_all(dropped, 2);
    FREE_TILES(refused, dropped, input, onward);
}

static void free_says_that_a_withheld_array_lacks_the_result(void **state) {
    float x[] = {1, 1};
    const tl_tile X = tl_wrap(TL_F32, 1, 2, x);
    assert_ok(tl_scal(*state, 2, X));
    assert_status(tl_scal(*state, I, X), TL_BAD_ARGUMENT);
    assert_error(tl_free(X), TL_POISONED, "scal");
    assert_status(tl_tile_status(X), TL_BAD_TILE);
    assert_status(tl_wait(*state), TL_BAD_ARGUMENT);
    assert_true(x[0] == 2 && x[1] == 2);
}

static void bad_tiles_are_refused_with_their_own_message(void **state) {
    tl_ctrl *dev = *state;
    const tl_tile good = tile_filled(dev, 2, 2, 1), blank = tl_new(TL_F32, 2, 2);
    const tl_tile failed = tl_new(TL_F32, -77, 2), stale = tile_filled(dev, 2, 2, 1);
    FREE_TILES(stale);
    assert_refused(dev, tl_gemm(dev, 1, good, failed, 0, good), TL_BAD_SHAPE, "-77");
    assert_refused(dev, tl_fill(dev, 1, failed), TL_BAD_SHAPE, "-77");
    assert_refused(dev, tl_scal(dev, failed, good), TL_BAD_SHAPE, "-77");
    assert_refused(dev, tl_attach(dev, failed), TL_BAD_SHAPE, "-77");
    assert_refused(dev, tl_gemm(dev, 1, good, stale, 0, good), TL_BAD_TILE, "B", "freed");
    assert_refused(dev, tl_fill(dev, 1, tl_rows(stale, 0, 0, 1)), TL_BAD_TILE, "freed");
    assert_refused(dev, tl_detach(dev, stale), TL_BAD_TILE, "freed");
    assert_refused(dev, tl_copy(dev, (tl_tile){0}, good), TL_BAD_TILE, "from");
    assert_refused(dev, tl_copy(dev, blank, good), TL_UNWRITTEN, "from");
    assert_refused(dev, tl_scal(dev, 2, blank), TL_UNWRITTEN, "x");
    assert_status(tl_read(blank), TL_UNWRITTEN);
    assert_all(good, 1);
    FREE_TILES(good, blank);
}

static void a_tile_with_changed_extents_is_refused(void **state) {
    const tl_tile x = tile_filled(*state, 2, 2, 1);
    tl_tile grown = x;
    grown.rows = 1000;
    assert_int_not_equal(tl_fill(*state, 0, grown), TL_OK);
    assert_int_not_equal(tl_wait(*state), TL_OK);
    assert_all(x, 1);
    FREE_TILES(x);
}

static void poison_spreads_to_what_is_computed_from_it(void **state) {
    tl_ctrl *dev = *state, *other = open_named("sim:1");
    float kept[] = {5, 5};
    const tl_tile source = tile_filled(dev, 1, 2, 1), derived = tl_wrap(TL_F32, 1, 2, kept);
    test_gate *gate = close_gate(dev, source, TL_INOUT);
    assert_ok(queue_failing_task(dev, source, TL_INOUT));
    assert_ok(tl_copy(other, source, derived));
    open_gate(gate);
    assert_error(tl_wait(dev), TL_TASK_FAILED, "sense", "the sensor is offline");
    assert_error(tl_close(other), TL_POISONED, "the sensor is offline");
    assert_error(tl_read(source), TL_POISONED, "the sensor is offline");
    assert_error(tl_write(derived), TL_POISONED, "the sensor is offline");
    assert_true(isnan(tl_value(tl_col(source, 0))));
    assert_error(tl_free(derived), TL_POISONED, "the sensor is offline");
    assert_true(kept[0] == 5 && kept[1] == 5);
    FREE_TILES(source);
}

static void poison_ends_with_a_whole_overwrite_or_discard(void **state) {
    tl_ctrl *dev = *state;
    const tl_tile x = tile_filled(dev, 2, 2, 1);
    for (int cure = 0; cure < 3; cure++) {
        test_case("cure %d", cure);
        assert_ok(queue_failing_task(dev, x, TL_OUT));
        assert_status(tl_wait(dev), TL_TASK_FAILED);
        tl_fill(dev, 2, tl_row(x, 0));
        tl_wait(dev);
        assert_status(tl_read(x), TL_POISONED);
        tl_scal(dev, 2, x);
        assert_status(tl_wait(dev), TL_POISONED);
        if (cure == 1)
            assert_ok(tl_discard(x));
        if (cure == 0)
            assert_ok(tl_fill(dev, 3, x));
        else
            assert_ok(tl_set(x, (float[]){3, 3, 3, 3}));
        assert_ok(tl_scal(dev, 2, x));
        assert_all(x, 6);
    }
    FREE_TILES(x);
}

static void calls_queued_before_a_refusal_still_run(void **state) {
    const tl_tile x = tile_filled(*state, 2, 2, 1);
    test_gate *gate = close_gate(*state, x, TL_INOUT);
    assert_ok(tl_scal(*state, 2, x));
    assert_status(tl_scal(*state, I, x), TL_BAD_ARGUMENT);
    open_gate(gate);
    assert_status(tl_wait(*state), TL_BAD_ARGUMENT);
    assert_all(x, 2);
    FREE_TILES(x);
}

/* Otherwise the sanitizers end the program where malloc would fail. */
const char *__asan_default_options(void) {
    return "allocator_may_return_null=1";
}
const char *__tsan_default_options(void) __attribute__((alias("__asan_default_options")));

static void a_tile_beyond_any_memory_is_an_error(void **state) {
    const tl_tile vast = tl_new(TL_F32, 1 << 24, 1 << 24), small = tile_filled(*state, 2, 2, 1);
    assert_ok(tl_tile_status(vast));
    tl_fill(*state, 1, vast);
    assert_error(tl_wait(*state), TL_NO_MEMORY, "memory");
    assert_int_not_equal(tl_read(vast), TL_OK);
    assert_error(tl_discard(vast), TL_NO_MEMORY, "memory");
    assert_all(small, 1);
    FREE_TILES(vast, small);
}

static void *fail_elsewhere(void *unused) {
    (void)unused;
    tl_fail(TL_TASK_FAILED, "another thread's trouble");
    return NULL;
}

static void each_thread_has_its_own_message(void **state) {
    (void)state;
    assert_status(tl_fail(TL_BAD_FILE, "line %d", 12), TL_BAD_FILE);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, fail_elsewhere, NULL), 0);
    pthread_join(thread, NULL);
    assert_string_equal(tl_error(), "line 12");
    tl_fail(TL_BAD_FILE, "a.mtx: %s", tl_error());
    assert_string_equal(tl_error(), "a.mtx: line 12");
    assert_error(tl_fail(TL_BAD_FILE, "long%100000d", 1), TL_BAD_FILE, "long");
}

typedef struct {
    const char *call;
    int reports;
    double last;
    bool orderly, go_on;
} progress_log;

static bool note_progress(void *context, const char *call, double fraction) {
    progress_log *log = context;
    log->orderly &= strcmp(call, log->call) == 0 && fraction >= log->last && fraction <= 1;
    log->last = fraction;
    log->reports++;
    return log->go_on;
}

static void long_calls_report_progress_and_can_be_cancelled(void **state) {
    enum { N = 2304 };
    tl_ctrl *dev = *state;
    if (!device_is("cpu"))
        skip();
    const tl_tile A = tile_filled(dev, N, N, 1), C = tl_new(TL_F32, N, N);
    assert_ok(tl_limit_threads(dev, 1));
    progress_log log = {.call = "gemm", .orderly = true, .go_on = false};
    assert_ok(tl_on_progress(dev, note_progress, &log));
    tl_gemm(dev, 1, A, A, 0, C);
    assert_error(tl_wait(dev), TL_CANCELLED, "gemm");
    assert_status(tl_read(C), TL_POISONED);
    assert_int_equal(log.reports, 1);

    log = (progress_log){.call = "gemm", .orderly = true, .go_on = true};
    assert_ok(tl_gemm(dev, 1, A, A, 0, C));
    assert_all(tl_diagonal(C), N);
    assert_true(log.orderly && log.reports >= 2);

    log.reports = 0;
    assert_ok(tl_on_progress(dev, NULL, NULL));
    assert_ok(tl_gemm(dev, 1, tl_rows(A, 0, 64, 1), A, 0, tl_rows(C, 0, 64, 1)));
    assert_ok(tl_wait(dev));
    assert_int_equal(log.reports, 0);
    FREE_TILES(A, C);
}

static void a_long_replay_can_be_cancelled(void **state) {
    tl_ctrl *dev = *state;
    const tl_tile x = tile_filled(dev, 2, 2, 1);
    assert_ok(tl_record(dev));
    assert_ok(tl_scal(dev, -1, x));
    tl_sequence *sequence = tl_end_record(dev);
    progress_log log = {.call = "replay", .orderly = true, .go_on = false};
    assert_ok(tl_on_progress(dev, note_progress, &log));
    tl_replay(dev, sequence, 5000);
    tl_free_sequence(sequence);
    assert_error(tl_wait(dev), TL_CANCELLED, "replay");
    assert_true(log.orderly && log.reports == 1 && log.last < 0.5);
    assert_status(tl_read(x), TL_POISONED);
    FREE_TILES(x);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PLAIN_TEST(a_refused_product_does_not_let_the_copy_run),
        DEVICE_TEST(the_first_error_stays_until_it_is_reported),
        DEVICE_TEST(outputs_are_withheld_until_the_error_is_reported),
        DEVICE_TEST(free_says_that_a_withheld_array_lacks_the_result),
        DEVICE_TEST(bad_tiles_are_refused_with_their_own_message),
        DEVICE_TEST(a_tile_with_changed_extents_is_refused),
        DEVICE_TEST(poison_spreads_to_what_is_computed_from_it),
        DEVICE_TEST(poison_ends_with_a_whole_overwrite_or_discard),
        DEVICE_TEST(calls_queued_before_a_refusal_still_run),
        DEVICE_TEST(a_tile_beyond_any_memory_is_an_error),
        PLAIN_TEST(each_thread_has_its_own_message),
        DEVICE_TEST(long_calls_report_progress_and_can_be_cancelled),
        DEVICE_TEST(a_long_replay_can_be_cancelled),
    };
    return RUN_ON_DEVICE(tests);
}
