/* Opening controllers, and using them from several threads. */
#include "support/power.h"
#include "support/test.h"
#include <pthread.h>
#include <unistd.h>

static void null_reads_the_environment(void **state) {
    const char *saved = text_of("%s", device_under_test());
    assert_string_equal(tl_device_name(*state), saved);
    setenv("TILLER_DEVICE", "sim:3", 1);
    tl_ctrl *dev = tl_open(NULL);
    setenv("TILLER_DEVICE", saved, 1);
    assert_string_equal(tl_device_name(dev), "sim:3");
    assert_ok(tl_close(dev));
}

static void auto_takes_a_gpu_or_else_the_cpu(void **state) {
    (void)state;
    if (!device_is("cuda") && !device_is("opencl"))
        skip(); /* it loads every driver */
    tl_device_info list[64], chosen;
    const int count = tl_devices(list, COUNT_OF(list));
    assert_in_range(count, 3, COUNT_OF(list));
    assert_int_equal(tl_devices(NULL, 0), count);
    bool any_gpu = false, listed = false;
    for (int k = 0; k < count; k++) {
        any_gpu |= list[k].is_gpu && !list[k].missing[0];
        listed |= strcmp(list[k].name, device_under_test()) == 0 && !list[k].missing[0];
    }
    assert_true(listed);
    tl_ctrl *dev = open_named("auto");
    assert_ok(tl_describe(dev, &chosen));
    assert_true(any_gpu ? chosen.is_gpu : strcmp(chosen.name, "cpu") == 0);
    assert_string_equal(chosen.name, tl_device_name(dev));
    assert_ok(tl_close(dev));
}

static void a_device_describes_itself(void **state) {
    tl_device_info info;
    assert_ok(tl_describe(*state, &info));
    assert_string_equal(info.name, device_under_test());
    assert_true(info.model[0] && !info.missing[0] && info.memory > 0 && info.units > 0);
}

static void a_failed_open_gives_its_reason_to_every_call(void **state) {
    (void)state;
    const char *const names[] = {"abacus",
                                 "cpux",
                                 "sim:8",
                                 "sim:-1",
                                 "sim:0x",
                                 "cpu:-",
                                 "cpu:99999",
                                 "cpu:1-0",
                                 "cpu:0,,",
                                 "sim:4294967296",
                                 device_is("cuda")     ? "cuda:99"
                                 : device_is("opencl") ? "opencl:99"
                                                       : "sim:99"};
    for (int k = 0; k < COUNT_OF(names); k++) {
        test_case("%s", names[k]);
        float x[] = {1};
        const tl_tile X = tl_wrap(TL_F32, 1, 1, x);
        tl_ctrl *dev = tl_open(names[k]);
        tl_device_info info;
        assert_non_null(tl_device_name(dev));
        assert_error(tl_scal(dev, 2, X), TL_NO_DEVICE, names[k]);
        assert_error(tl_wait(dev), TL_NO_DEVICE, names[k]);
        assert_error(tl_fill(dev, 2, X), TL_NO_DEVICE, names[k]);
        assert_status(tl_attach(dev, X), TL_NO_DEVICE);
        assert_status(tl_describe(dev, &info), TL_NO_DEVICE);
        assert_status(tl_trim(dev), TL_NO_DEVICE);
        assert_status(tl_flush(dev), TL_NO_DEVICE);
        assert_status(tl_limit_threads(dev, 1), TL_NO_DEVICE);
        assert_status(tl_record(dev), TL_NO_DEVICE);
        assert_null(tl_end_record(dev));
        assert_error(tl_close(dev), TL_NO_DEVICE, names[k]);
        FREE_TILES(X);
        assert_true(x[0] == 1);
    }
}

static void a_null_controller_is_an_error(void **state) {
    const tl_tile x = tile_filled(*state, 1, 1, 1);
    assert_error(tl_fill(NULL, 2, x), TL_BAD_ARGUMENT, "controller");
    assert_status(tl_gemm(NULL, 1, x, x, 0, x), TL_BAD_ARGUMENT);
    assert_status(tl_attach(NULL, x), TL_BAD_ARGUMENT);
    assert_status(tl_wait(NULL), TL_BAD_ARGUMENT);
    assert_status(tl_close(NULL), TL_BAD_ARGUMENT);
    assert_all(x, 1);
    FREE_TILES(x);
}

static void controllers_wait_only_where_they_share_a_tile(void **state) {
    tl_ctrl *other = open_device();
    const tl_tile held = tile_filled(*state, 2, 2, 1), shared = tile_filled(*state, 2, 2, 2);
    const tl_tile own = tl_new(TL_F32, 2, 2);
    test_gate *gate = close_gate(*state, held, TL_INOUT);
    assert_ok(tl_copy(*state, shared, held));
    assert_ok(tl_copy(other, shared, own));
    assert_ok(tl_wait(other));
    assert_all(own, 2);
    assert_ok(tl_fill(other, 3, shared));
    assert_false(tl_ready(shared));
    open_gate(gate);
    assert_ok(tl_close(other));
    assert_all(held, 2);
    assert_all(shared, 3);
    FREE_TILES(held, shared, own);
}

static void small_calls_run_on_the_callers_thread(void **state) {
    power_problem problem = power_make(4, MATRIX_PLAIN);
    power_queue(*state, &problem, 1);
    assert_ok(tl_wait(*state));
    const tl_counts before = tl_count();
    power_queue(*state, &problem, 100);
    assert_int_equal(counts_since(before).device_waits, 0);
    assert_ok(tl_wait(*state));
    assert_int_equal(counts_since(before).calls, 200);
    assert_int_equal(counts_since(before).queued_calls, 0);
    power_free(&problem);
}

enum { THREADS = 4, STEPS = 150, MOST_WAITING = 4096 };

typedef struct {
    tl_ctrl *dev;
    const power_problem *problem;
    tl_tile counter, one;
    int steps;
    atomic_int done;
    atomic_bool queue_is_full;
} worker;

/* Adds to a counter that others share, and between times works on a problem of its own. */
static void *work(void *context) {
    worker *self = context;
    for (int step = 0; step < self->steps; step++) {
        tl_gemm(self->dev, 1, self->one, self->one, 1, self->counter);
        self->queue_is_full = ++self->done >= MOST_WAITING - 1;
        if (!self->problem)
            continue;
        power_queue(self->dev, self->problem, 1);
        if (step % 16 == 0)
            tl_read(self->problem->A.tile);
        if (step % 50 == 0 && tl_wait(self->dev) != TL_OK)
            return self;
    }
    return NULL;
}

static void run_workers(tl_ctrl *const *controllers, int count) {
    const tl_tile counter = tile_filled(controllers[0], 1, 1, 0);
    const tl_tile one = tile_filled(controllers[0], 1, 1, 1);
    power_problem problems[THREADS];
    worker workers[THREADS];
    pthread_t threads[THREADS];
    for (int t = 0; t < THREADS; t++) {
        problems[t] = power_make(5 + 20 * t, MATRIX_PLAIN);
        workers[t] = (worker){controllers[t % count], &problems[t], counter, one, STEPS, 0, false};
        assert_int_equal(pthread_create(&threads[t], NULL, work, &workers[t]), 0);
    }
    void *failed[THREADS];
    for (int t = 0; t < THREADS; t++)
        pthread_join(threads[t], &failed[t]);
    for (int t = 0; t < THREADS; t++) {
        assert_null(failed[t]);
        power_expect(&problems[t], STEPS);
        assert_matrix(&problems[t].A);
        power_free(&problems[t]);
    }
    assert_all(counter, THREADS * STEPS);
    FREE_TILES(counter, one);
}

static void threads_share_one_controller(void **state) {
    run_workers((tl_ctrl *[]){*state}, 1);
}

static void threads_with_controllers_of_their_own_share_tiles(void **state) {
    tl_ctrl *controllers[] = {*state, open_device(), open_named("sim:1"), open_named("cpu")};
    run_workers(controllers, COUNT_OF(controllers));
    for (int k = 1; k < COUNT_OF(controllers); k++)
        assert_ok(tl_close(controllers[k]));
}

static void a_full_queue_blocks_the_submitter(void **state) {
    worker flood = {.dev = *state,
                    .counter = tile_filled(*state, 1, 1, 0),
                    .one = tile_filled(*state, 1, 1, 1),
                    .steps = MOST_WAITING + 500};
    assert_ok(tl_wait(*state));
    test_gate *gate = close_gate(*state, flood.counter, TL_INOUT);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, work, &flood), 0);
    const bool filled = wait_for_flag(&flood.queue_is_full);
    usleep(50000);
    const int accepted = flood.done;
    open_gate(gate);
    pthread_join(thread, NULL);
    assert_true(filled);
    assert_in_range(accepted, MOST_WAITING - 1, MOST_WAITING + 1);
    assert_all(flood.counter, flood.steps);
    FREE_TILES(flood.counter, flood.one);
}

static void *open_and_close(void *tile) {
    for (int round = 0; round < 25; round++) {
        tl_ctrl *dev = tl_open(device_under_test());
        tl_scal(dev, -1, *(tl_tile *)tile);
        if (tl_close(dev) != TL_OK)
            return tile;
    }
    return NULL;
}

static void threads_open_and_close_at_once(void **state) {
    (void)state;
    float x[] = {3, 3};
    tl_tile X = tl_wrap(TL_F32, 1, 2, x);
    pthread_t threads[3];
    void *failed[3];
    for (int t = 0; t < 3; t++)
        assert_int_equal(pthread_create(&threads[t], NULL, open_and_close, &X), 0);
    for (int t = 0; t < 3; t++)
        pthread_join(threads[t], &failed[t]);
    FREE_TILES(X);
    assert_true(!failed[0] && !failed[1] && !failed[2]);
    assert_true(x[0] == -3 && x[1] == -3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(null_reads_the_environment),
        PLAIN_TEST(auto_takes_a_gpu_or_else_the_cpu),
        DEVICE_TEST(a_device_describes_itself),
        PLAIN_TEST(a_failed_open_gives_its_reason_to_every_call),
        DEVICE_TEST(a_null_controller_is_an_error),
        DEVICE_TEST(controllers_wait_only_where_they_share_a_tile),
        DEVICE_TEST(small_calls_run_on_the_callers_thread),
        DEVICE_TEST(threads_share_one_controller),
        DEVICE_TEST(threads_with_controllers_of_their_own_share_tiles),
        DEVICE_TEST(a_full_queue_blocks_the_submitter),
        PLAIN_TEST(threads_open_and_close_at_once),
    };
    return RUN_ON_DEVICE(tests);
}
