/* Host tasks. */
#include "support/test.h"
#include <pthread.h>
#include <unistd.h>

static float *element(const tl_array *array, int64_t i, int64_t j) {
    return (float *)array->data + i * array->row_stride + j * array->col_stride;
}

/* to = from + 1 */
static tl_status increment(void *context, const tl_array *arrays) {
    (void)context;
    for (int64_t i = 0; i < arrays[1].rows; i++)
        for (int64_t j = 0; j < arrays[1].cols; j++)
            *element(&arrays[1], i, j) = *element(&arrays[0], i, j) + 1;
    return TL_OK;
}

static tl_status queue_increment(tl_ctrl *dev, tl_tile from, tl_tile to) {
    return tl_task(dev, "increment", increment, NULL, 2, (tl_use[]){{from, TL_IN}, {to, TL_OUT}});
}

static void tasks_and_calls_alternate_on_any_view(void **state) {
    for (int round = 0; round < 30; round++) {
        const unsigned form = MATRIX_ANY_VIEW | MATRIX_SMALL_INTEGERS;
        test_matrix x = matrix_random(TL_F32, 1, 6, 9, form),
                    y = matrix_random(TL_F32, 1, 6, 9, form);
        assert_ok(tl_scal(*state, 2, x.tile));
        assert_ok(queue_increment(*state, x.tile, y.tile));
        assert_ok(tl_scal(*state, 3, y.tile));
        assert_ok(tl_fill(*state, 0, x.tile));
        for (int64_t k = 0; k < matrix_size(&y); k++)
            y.model[k] = 3 * (2 * x.model[k] + 1);
        oracle_fill(0, &x);
        assert_matrix_and_free(&y);
        assert_matrix_and_free(&x);
    }
}

static void roles_decide_the_copies(void **state) {
    const tl_tile from = tile_filled(*state, 4, 4, 1), to = tile_filled(*state, 4, 4, 7);
    const tl_counts before = tl_count();
    assert_ok(queue_increment(*state, from, to));
    assert_ok(tl_scal(*state, 2, from));
    assert_all(to, 2);
    assert_ok(tl_wait(*state));
    assert_copies(before, 0, 1);
    FREE_TILES(from, to);
}

static void a_task_overlaps_the_calls_that_share_nothing_with_it(void **state) {
    const tl_tile held = tile_filled(*state, 4, 4, 1);
    test_gate *gate = close_gate(*state, held, TL_INOUT);
    assert_true(wait_for_flag(&gate->reached));
    const tl_tile free_to_go = tile_filled(*state, 4, 4, 2);
    assert_ok(tl_gemm(*state, 1, free_to_go, free_to_go, 0, free_to_go));
    assert_all(free_to_go, 16);
    assert_false(tl_ready(held));
    open_gate(gate);
    FREE_TILES(held, free_to_go);
}

static void a_task_starts_while_earlier_calls_still_wait(void **state) {
    tl_ctrl *other = open_device();
    const tl_tile held = tile_filled(other, 4, 4, 1), next = tl_new(TL_F32, 4, 4);
    const tl_tile source = tile_filled(other, 4, 4, 5);
    test_gate *gate = close_gate(other, held, TL_INOUT);
    assert_ok(tl_scal(*state, 2, held));
    assert_ok(queue_increment(*state, source, next));
    assert_all(next, 6);
    open_gate(gate);
    assert_ok(tl_close(other));
    assert_all(held, 2);
    FREE_TILES(held, next, source);
}

typedef struct {
    int *turn, ticket;
    pthread_t submitter;
} place_in_line;

static tl_status take_turn(void *context, const tl_array *arrays) {
    (void)arrays;
    const place_in_line *place = context;
    if (pthread_equal(pthread_self(), place->submitter))
        return tl_fail(TL_TASK_FAILED, "on the caller's thread");
    return (*place->turn)++ == place->ticket ? TL_OK : tl_fail(TL_TASK_FAILED, "out of turn");
}

static void tasks_run_in_order_on_their_own_thread(void **state) {
    place_in_line places[200];
    int turn = 0;
    for (int k = 0; k < COUNT_OF(places); k++) {
        places[k] = (place_in_line){&turn, k, pthread_self()};
        assert_ok(tl_task(*state, "turn", take_turn, &places[k], 0, NULL));
    }
    assert_ok(tl_wait(*state));
    assert_int_equal(turn, COUNT_OF(places));
}

static void a_failed_task_stops_the_calls_behind_it(void **state) {
    float kept[] = {5, 5};
    const tl_tile x = tile_filled(*state, 1, 2, 1), y = tl_wrap(TL_F32, 1, 2, kept);
    const tl_tile input = tile_filled(*state, 1, 2, 3);
    test_gate *gate = close_gate(*state, x, TL_INOUT);
    assert_ok(queue_failing_task(*state, x, TL_OUT));
    assert_ok(queue_increment(*state, input, y));
    assert_ok(tl_copy(*state, x, y));
    open_gate(gate);
    assert_error(tl_wait(*state), TL_TASK_FAILED, "the sensor is offline");
    tl_free(y);
    assert_true(kept[0] == 5 && kept[1] == 5);

    assert_ok(queue_failing_task(*state, input, TL_IN));
    assert_status(tl_wait(*state), TL_TASK_FAILED);
    assert_all(input, 3);
    FREE_TILES(x, input);
}

typedef struct {
    tl_ctrl *dev;
    tl_tile wrap, fresh;
    tl_status got[7];
} attempts;

static tl_status try_to_wait(void *context, const tl_array *arrays) {
    (void)arrays;
    attempts *tried = context;
    tried->got[0] = tl_wait(tried->dev);
    tried->got[1] = tl_read(tried->wrap);
    tried->got[2] = tl_write(tried->wrap);
    tried->got[3] = tl_free(tried->wrap);
    tried->got[4] = tl_close(tried->dev);
    tried->got[5] = tl_scal(tried->dev, 2, tried->wrap);
    tried->got[6] = tl_free(tried->fresh);
    return TL_OK;
}

static void a_task_may_queue_calls_but_not_wait(void **state) {
    float x[] = {1, 1};
    attempts tried = {*state, tl_wrap(TL_F32, 1, 2, x), tile_filled(*state, 2, 2, 1), {0}};
    assert_ok(
        tl_task(*state, "impatient", try_to_wait, &tried, 1, &(tl_use){tried.wrap, TL_INOUT}));
    assert_ok(tl_wait(*state));
    for (int k = 0; k < COUNT_OF(tried.got); k++)
        assert_int_equal(tried.got[k], k < 5 ? TL_BAD_STATE : TL_OK);
    assert_all(tried.wrap, 2);
    FREE_TILES(tried.wrap);
}

static tl_status queue_a_flood(void *context, const tl_array *arrays) {
    (void)arrays;
    const attempts *job = context;
    tl_status status = TL_OK;
    for (int k = 0; k < 5001 && status == TL_OK; k++)
        status = tl_scal(job->dev, -1, job->wrap);
    return status;
}

static void close_includes_what_tasks_queue_however_much(void **state) {
    (void)state;
    float x[] = {1, 1};
    attempts job = {.dev = open_device(), .wrap = tl_wrap(TL_F32, 1, 2, x)};
    assert_ok(tl_task(job.dev, "flood", queue_a_flood, &job, 1, &(tl_use){job.wrap, TL_INOUT}));
    assert_ok(tl_close(job.dev));
    assert_true(x[0] == -1 && x[1] == -1);
    FREE_TILES(job.wrap);
}

static void bad_tasks_are_refused(void **state) {
    tl_ctrl *dev = *state;
    const tl_tile x = tile_filled(dev, 2, 2, 1), blank = tl_new(TL_F32, 2, 2);
    assert_refused(dev, tl_task(dev, "job", NULL, NULL, 0, NULL), TL_BAD_ARGUMENT, "function");
    assert_refused(dev, tl_task(dev, "job", increment, NULL, -1, NULL), TL_BAD_ARGUMENT, "-1");
    assert_refused(dev, tl_task(dev, "job", increment, NULL, 2, NULL), TL_BAD_ARGUMENT, "uses");
    assert_refused(dev, tl_task(dev, "job", increment, NULL, 1, &(tl_use){x, (tl_role)9}),
                   TL_BAD_ARGUMENT, "role");
    assert_refused(dev, queue_increment(dev, blank, x), TL_UNWRITTEN, "increment");
    assert_refused(dev, queue_increment(dev, tl_transposed(x), x), TL_OVERLAP, "uses[1]");
    assert_all(x, 1);
    FREE_TILES(x, blank);
}

static tl_status dawdle_and_scale(void *context, const tl_array *arrays) {
    (void)arrays;
    const attempts *job = context;
    usleep(10000);
    return tl_scal(job->dev, 2, job->wrap);
}

static void read_and_free_include_what_a_task_queues_on_the_tile(void **state) {
    float x[] = {1, 1};
    attempts job = {.dev = *state, .wrap = tl_wrap(TL_F32, 1, 2, x)};
    const tl_use use = {job.wrap, TL_INOUT};
    tl_sim_delay(2000);
    for (int round = 1; round <= 2; round++) {
        assert_ok(tl_task(job.dev, "dawdle", dawdle_and_scale, &job, 1, &use));
        assert_ok(round == 1 ? tl_read(job.wrap) : tl_free(job.wrap));
        assert_true(x[0] == 2 * round);
    }
    assert_ok(tl_wait(job.dev));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(tasks_and_calls_alternate_on_any_view),
        DEVICE_TEST(roles_decide_the_copies),
        DEVICE_TEST(a_task_overlaps_the_calls_that_share_nothing_with_it),
        DEVICE_TEST(a_task_starts_while_earlier_calls_still_wait),
        DEVICE_TEST(tasks_run_in_order_on_their_own_thread),
        DEVICE_TEST(a_failed_task_stops_the_calls_behind_it),
        DEVICE_TEST(a_task_may_queue_calls_but_not_wait),
        PLAIN_TEST(close_includes_what_tasks_queue_however_much),
        DEVICE_TEST(bad_tasks_are_refused),
        DEVICE_TEST(read_and_free_include_what_a_task_queues_on_the_tile),
    };
    return RUN_ON_DEVICE(tests);
}
