/* Recorded sequences. */
#include "support/power.h"
#include "support/test.h"
#include <pthread.h>

TL_DECLARE(mix);

static tl_sequence *end_record(tl_ctrl *dev) {
    tl_sequence *sequence = tl_end_record(dev);
    if (!sequence)
        fail_test("no sequence: %s", tl_error());
    return sequence;
}

static tl_sequence *record_scal(tl_ctrl *dev, tl_scalar alpha, tl_tile x) {
    assert_ok(tl_record(dev));
    assert_ok(tl_scal(dev, alpha, x));
    return end_record(dev);
}

static void recording_runs_nothing_and_replays_run_the_loop(void **state) {
    tl_ctrl *dev = *state;
    power_problem problem = power_make(24, MATRIX_PLAIN);
    const tl_counts before = tl_count();
    assert_ok(tl_record(dev));
    power_queue(dev, &problem, 1);
    tl_sequence *sequence = end_record(dev);
    assert_ok(tl_wait(dev));
    assert_int_equal(counts_since(before).calls, 0);
    assert_ok(tl_replay(dev, sequence, 0));
    assert_matrix(&problem.A);
    assert_status(tl_read(problem.C), TL_UNWRITTEN);

    assert_ok(tl_replay(dev, sequence, 50));
    for (int k = 0; k < 5; k++)
        assert_ok(tl_replay(dev, sequence, 1));
    tl_free_sequence(sequence);
    power_expect(&problem, 55);
    assert_matrix(&problem.A);
    assert_copies(before, 2, 1);
    assert_int_equal(counts_since(before).calls, 7);
    assert_true(!device_is("cuda") || counts_since(before).graph_launches > 0);
    power_free(&problem);
}

static void numbers_are_kept_and_tiles_are_read_anew(void **state) {
    tl_ctrl *dev = *state;
    uint32_t salt = 1, x = 10, y = 0, expected = 0;
    const tl_tile S = tl_wrap(TL_U32, 1, 1, &salt), X = tl_wrap(TL_U32, 1, 1, &x);
    const tl_tile Y = tl_wrap(TL_U32, 1, 1, &y);
    uint32_t number = 5;
    assert_ok(tl_record(dev));
    assert_ok(tl_launch(dev, &mix, tl_each(Y), S, X, Y));
    assert_ok(tl_launch(dev, &mix, tl_each(Y), TL_BY_VALUE(number), Y, Y));
    tl_sequence *sequence = end_record(dev);
    for (number = 1; number < 6; number++) {
        assert_ok(number % 2 ? tl_set(S, &number) : tl_fill(dev, number, S));
        assert_ok(tl_replay(dev, sequence, 2));
        for (int k = 0; k < 2; k++)
            expected = 4 * (3 * expected + 10 + number) + 5;
    }
    assert_all(Y, expected);
    tl_free_sequence(sequence);
    FREE_TILES(S, X, Y);
}

static void a_long_replay_launches_many_runs_at_once(void **state) {
    tl_ctrl *dev = *state;
    uint32_t x = 10, y = 0, expected = 0;
    const tl_tile X = tl_wrap(TL_U32, 1, 1, &x), Y = tl_wrap(TL_U32, 1, 1, &y);
    assert_ok(tl_record(dev));
    assert_ok(tl_launch(dev, &mix, tl_each(Y), 7, X, Y));
    tl_sequence *sequence = end_record(dev);
    for (int times = 319; times <= 321; times++) {
        const tl_counts before = tl_count();
        assert_ok(tl_replay(dev, sequence, times));
        assert_ok(tl_wait(dev));
        assert_in_range(counts_since(before).graph_launches, device_is("cuda"), times / 5);
        for (int k = 0; k < times; k++)
            expected = 3 * expected + 10 + 7;
        assert_ok(tl_detach(dev, Y)); /* the graphs may then have to be made again */
        assert_ok(tl_read(Y));
        assert_int_equal(y, expected);
    }
    tl_free_sequence(sequence);
    FREE_TILES(X, Y);
}

static void a_products_factors_in_tiles_are_read_anew(void **state) {
    tl_ctrl *dev = *state;
    const tl_tile A = tile_filled(dev, 4, 4, 1), C = tile_filled(dev, 4, 4, 0);
    const tl_tile factor = tile_filled(dev, 1, 1, 1);
    assert_ok(tl_record(dev));
    assert_ok(tl_gemm(dev, factor, A, A, 1, C));
    assert_ok(tl_scal(dev, 2, factor));
    tl_sequence *sequence = end_record(dev);
    assert_ok(tl_replay(dev, sequence, 6));
    assert_all(C, 4 * 63);
    tl_free_sequence(sequence);
    FREE_TILES(A, C, factor);
}

static void others_may_touch_a_tile_between_replays(void **state) {
    tl_ctrl *dev = *state, *others[] = {open_device(), open_named("sim:1"), open_named("cpu")};
    const tl_tile x = tile_filled(dev, 1, 2, 1);
    tl_sequence *sequence = record_scal(dev, TL_SCALAR(2), x);
    for (int k = 0; k < COUNT_OF(others); k++) {
        assert_ok(tl_set(x, (float[]){1, 1}));
        assert_ok(tl_replay(dev, sequence, 3));
        assert_ok(tl_scal(others[k], 3, x));
        assert_ok(tl_replay(dev, sequence, 1));
        assert_all(x, 48);
        /* Its next block is another one. */
        assert_ok(tl_detach(dev, x));
        const tl_tile squatter = tile_filled(dev, 1, 2, 7);
        assert_ok(tl_replay(dev, sequence, 2));
        assert_ok(tl_close(others[k]));
        assert_all(x, 192);
        assert_all(squatter, 7);
        FREE_TILES(squatter);
    }
    tl_free_sequence(sequence);
    FREE_TILES(x);
}

static void a_sequence_keeps_its_tiles_alive(void **state) {
    tl_ctrl *dev = *state;
    const uint64_t host_bytes = tl_count().host_bytes;
    float *array = test_allocate(2, sizeof *array);
    array[0] = array[1] = 3;
    const tl_tile wrap = tl_wrap(TL_F32, 1, 2, array), factor = tile_filled(dev, 1, 1, 2);
    const tl_tile result = tl_new(TL_F32, 1, 2);
    assert_ok(tl_record(dev));
    assert_ok(tl_scal(dev, factor, wrap));
    assert_ok(tl_copy(dev, wrap, result));
    tl_sequence *sequence = end_record(dev);
    assert_ok(tl_replay(dev, sequence, 1));
    FREE_TILES(wrap, factor);
    assert_true(array[0] == 6 && array[1] == 6);
    array[0] = array[1] = -1;

    assert_ok(tl_replay(dev, sequence, 2));
    tl_free_sequence(sequence);
    assert_all(result, 24);
    assert_true(array[0] == -1 && array[1] == -1);
    free(array);
    FREE_TILES(result);
    assert_ok(tl_wait(dev));
    assert_int_equal(tl_count().host_bytes, host_bytes);
}

static void an_unwritten_input_is_found_at_the_replay(void **state) {
    const tl_tile x = tl_new(TL_F32, 2, 2);
    tl_sequence *sequence = record_scal(*state, TL_SCALAR(2), x);
    assert_refused(*state, tl_replay(*state, sequence, 1), TL_UNWRITTEN, "x");
    assert_ok(tl_fill(*state, 1, x));
    assert_ok(tl_replay(*state, sequence, 1));
    assert_all(x, 2);
    tl_free_sequence(sequence);
    FREE_TILES(x);
}

static void what_cannot_be_recorded_is_refused(void **state) {
    tl_ctrl *dev = *state;
    const tl_tile x = tile_filled(dev, 2, 2, 1);
    tl_sequence *earlier = record_scal(dev, TL_SCALAR(2), x);
    for (int kind = 0; kind < 5; kind++) {
        test_case("kind %d", kind);
        assert_ok(tl_record(dev));
        assert_ok(tl_scal(dev, 2, x));
        const tl_status wanted = kind < 4 ? TL_BAD_STATE : TL_BAD_SHAPE;
        assert_status(kind == 0   ? queue_failing_task(dev, x, TL_IN)
                      : kind == 1 ? tl_attach(dev, x)
                      : kind == 2 ? tl_detach(dev, x)
                      : kind == 3 ? tl_replay(dev, earlier, 1)
                                  : tl_copy(dev, tl_row(x, 0), x),
                      wanted);
        assert_null(tl_end_record(dev));
        assert_status(tl_wait(dev), wanted);
        assert_all(x, 1);
    }
    tl_free_sequence(earlier);
    FREE_TILES(x);
}

static void waiting_inside_a_recording_is_an_error(void **state) {
    const tl_tile x = tile_filled(*state, 2, 2, 1);
    assert_ok(tl_record(*state));
    assert_error(tl_wait(*state), TL_BAD_STATE, "record");
    assert_error(tl_read(x), TL_BAD_STATE, "record");
    assert_status(tl_record(*state), TL_BAD_STATE);
    tl_free_sequence(tl_end_record(*state));
    tl_wait(*state);
    assert_all(x, 1);
    FREE_TILES(x);
}

static void bad_replays_are_refused(void **state) {
    tl_ctrl *dev = *state, *other = open_device();
    const tl_tile x = tile_filled(dev, 2, 2, 1);
    tl_sequence *foreign = record_scal(other, TL_SCALAR(2), x);
    assert_refused(dev, tl_replay(dev, foreign, 1), TL_BAD_ARGUMENT, "controller");
    assert_refused(other, tl_replay(other, foreign, -4), TL_BAD_ARGUMENT, "-4");
    assert_refused(dev, tl_replay(dev, NULL, 1), TL_BAD_ARGUMENT, "sequence");
    assert_null(tl_end_record(dev));
    assert_status(tl_wait(dev), TL_BAD_STATE);
    assert_ok(tl_close(other));
    tl_free_sequence(foreign);
    tl_free_sequence(NULL);

    assert_ok(tl_record(dev));
    tl_sequence *empty = end_record(dev);
    assert_ok(tl_replay(dev, empty, 3));
    tl_free_sequence(empty);
    assert_all(x, 1);
    FREE_TILES(x);
}

typedef struct {
    tl_ctrl *dev;
    tl_tile x;
} bystander;

static void *scale_and_wait(void *context) {
    const bystander *job = context;
    tl_scal(job->dev, 5, job->x);
    return tl_wait(job->dev) == TL_OK ? NULL : context;
}

static void other_threads_and_controllers_are_not_recorded(void **state) {
    tl_ctrl *other = open_device();
    bystander job = {*state, tile_filled(*state, 2, 2, 1)};
    assert_ok(tl_record(job.dev));
    assert_ok(tl_scal(job.dev, 2, job.x));
    assert_ok(tl_scal(other, 3, job.x));
    pthread_t thread;
    void *failed;
    assert_int_equal(pthread_create(&thread, NULL, scale_and_wait, &job), 0);
    pthread_join(thread, &failed);
    tl_sequence *sequence = end_record(job.dev);
    assert_null(failed);
    assert_all(job.x, 15);
    assert_ok(tl_replay(job.dev, sequence, 1));
    assert_all(job.x, 30);
    tl_free_sequence(sequence);
    assert_ok(tl_close(other));
    FREE_TILES(job.x);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(recording_runs_nothing_and_replays_run_the_loop),
        DEVICE_TEST(numbers_are_kept_and_tiles_are_read_anew),
        DEVICE_TEST(a_long_replay_launches_many_runs_at_once),
        DEVICE_TEST(a_products_factors_in_tiles_are_read_anew),
        DEVICE_TEST(others_may_touch_a_tile_between_replays),
        DEVICE_TEST(a_sequence_keeps_its_tiles_alive),
        DEVICE_TEST(an_unwritten_input_is_found_at_the_replay),
        DEVICE_TEST(what_cannot_be_recorded_is_refused),
        DEVICE_TEST(waiting_inside_a_recording_is_an_error),
        DEVICE_TEST(bad_replays_are_refused),
        DEVICE_TEST(other_threads_and_controllers_are_not_recorded),
    };
    return RUN_ON_DEVICE(tests);
}
