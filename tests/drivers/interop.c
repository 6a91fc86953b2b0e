/* <tiller/interop.h> with streams and memory that the driver gave to the program. */
#include "drivers/user.h"
#include "support/test.h"

enum { N = 6, LD = 9, CELLS = N * LD, GAP = -77 };
static const tl_layout padded = {.order = TL_COL_MAJOR, .rows = N, .cols = N, .ld = LD};

static const user_code *user;

static void make_padded(float *cells) {
    for (int k = 0; k < CELLS; k++)
        cells[k] = k % LD < N ? (float)random_between(-3, 3) : GAP;
}

/* C = 2 A A between the program's own write and read, with no wait but that of the read. */
static void multiply_in_users_memory(void *stream) {
    float a[CELLS], c[CELLS], got[CELLS];
    make_padded(a);
    make_padded(c);
    void *a_memory = user->allocate(stream, sizeof a), *c_memory = user->allocate(stream, sizeof c);
    user->write(stream, a_memory, 0, a, sizeof a);
    user->write(stream, c_memory, 0, c, sizeof c);

    tl_ctrl *dev = tl_open_on(user->backend->name, stream);
    const tl_counts before = tl_count();
    const tl_tile A = tl_wrap_device(dev, TL_F32, padded, a_memory);
    const tl_tile C = tl_wrap_device(dev, TL_F32, padded, c_memory);
    assert_ok(tl_gemm(dev, 1, A, A, 0, C));
    assert_ok(tl_scal(dev, 2, C));
    assert_ok(tl_flush(dev));
    user->read(stream, c_memory, 0, got, sizeof got);
    assert_copies(before, 0, 0);

    for (int j = 0; j < N; j++)
        for (int i = 0; i < LD; i++) {
            float sum = 0;
            for (int k = 0; k < N; k++)
                sum += a[k * LD + i] * a[j * LD + k];
            assert_true(got[j * LD + i] == (i < N ? 2 * sum : GAP));
        }
    assert_ok(tl_free(A));
    assert_ok(tl_free(C));
    assert_ok(tl_close(dev));

    user->read(stream, c_memory, 0, c, sizeof c); /* both outlive the controller */
    assert_memory_equal(c, got, sizeof c);
    user->release(stream, a_memory);
    user->release(stream, c_memory);
}

static void runs_on_the_users_stream(void **state) {
    (void)state;
    for (int new_context = 0; new_context < 2; new_context++) {
        void *stream = user->create_stream(new_context);
        multiply_in_users_memory(stream);
        if (device_is("cuda")) /* the default stream of the current context */
            multiply_in_users_memory(NULL);
        user->destroy_stream(stream);
    }
}

static void shares_copies_only_within_a_context(void **state) {
    tl_ctrl *own = *state;
    for (int new_context = 0; new_context < 2; new_context++) {
        void *stream = user->create_stream(new_context);
        tl_ctrl *dev = tl_open_on(user->backend->name, stream);
        tl_native native;
        assert_ok(tl_get_native(dev, &native));
        assert_ptr_equal(native.stream, stream);

        const tl_counts before = tl_count();
        const tl_tile x = tl_new(TL_F32, N, N);
        assert_ok(tl_fill(own, 3, x));
        assert_ok(tl_scal(dev, 5, x));
        assert_all(x, 15);
        assert_copies(before, new_context, 1 + new_context);
        assert_ok(tl_free(x));
        assert_ok(tl_close(dev));
        user->destroy_stream(stream);
    }
}

static void lends_a_tile_to_the_users_work(void **state) {
    (void)state;
    void *stream = user->create_stream(false);
    tl_ctrl *dev = tl_open_on(user->backend->name, stream);
    int32_t cells[2][3] = {{1, 2, 3}, {4, 5, 6}}, seen[3];
    const int32_t replacement[3] = {7, 8, 9}, doubled[3] = {8, 10, 12};
    const tl_tile x = tl_wrap(TL_I32, 2, 3, cells);
    assert_ok(tl_scal(dev, 2, x));

    tl_array row;
    assert_ok(tl_device_array(dev, tl_row(x, 1), TL_INOUT, &row));
    void *memory = row.data ? row.data : row.buffer;
    const size_t offset = row.data ? 0 : (size_t)row.offset * sizeof seen[0];
    user->read(stream, memory, offset, seen, sizeof seen);
    assert_memory_equal(seen, doubled, sizeof seen);
    user->write(stream, memory, offset, replacement, sizeof replacement);

    assert_ok(tl_free(x)); /* the download must wait for that write */
    assert_memory_equal(cells, ((const int32_t[]){2, 4, 6, 7, 8, 9}), sizeof cells);
    assert_ok(tl_close(dev));
    user->destroy_stream(stream);
}

static void another_controller_waits_for_the_users_write(void **state) {
    (void)state;
    void *stream = user->create_stream(false);
    tl_ctrl *dev = tl_open_on(user->backend->name, stream), *cpu = open_named("cpu");
    const float cells[4] = {3, 3, 3, 3};
    void *memory = user->allocate(stream, sizeof cells);
    user->write(stream, memory, 0, cells, sizeof cells);
    const tl_tile x = tl_wrap_device(dev, TL_F32, (tl_layout){.rows = 2, .cols = 2}, memory);
    assert_ok(tl_scal(cpu, 2, x));
    assert_ok(tl_free(x));

    float result[4];
    user->read(stream, memory, 0, result, sizeof result);
    assert_memory_equal(result, ((const float[]){6, 6, 6, 6}), sizeof result);
    assert_ok(tl_close(cpu));
    assert_ok(tl_close(dev));
    user->release(stream, memory);
    user->destroy_stream(stream);
}

static void replays_on_the_users_stream(void **state) {
    (void)state;
    void *stream = user->create_stream(false);
    tl_ctrl *dev = tl_open_on(user->backend->name, device_is("cuda") ? NULL : stream);
    const tl_tile A = tl_new(TL_F32, 2, 2), C = tl_new(TL_F32, 2, 2);
    assert_ok(tl_fill(dev, 1, A));
    assert_ok(tl_record(dev));
    assert_ok(tl_gemm(dev, 1, A, A, 0, C));
    assert_ok(tl_copy(dev, C, A));
    tl_sequence *step = tl_end_record(dev);
    assert_ok(tl_replay(dev, step, 4));
    assert_all(A, 32768); /* x becomes 2 x x */
    tl_free_sequence(step);
    assert_ok(tl_free(A));
    assert_ok(tl_free(C));
    assert_ok(tl_close(dev));
    user->destroy_stream(stream);
}

int main(void) {
    user = user_under_test();
    const struct CMUnitTest tests[] = {
        PLAIN_TEST(runs_on_the_users_stream),
        DEVICE_TEST(shares_copies_only_within_a_context),
        PLAIN_TEST(lends_a_tile_to_the_users_work),
        PLAIN_TEST(another_controller_waits_for_the_users_write),
        PLAIN_TEST(replays_on_the_users_stream),
    };
    return RUN_ON_DEVICE(tests);
}
