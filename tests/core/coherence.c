/* What is copied, when, and who may touch an array. */
#include "support/power.h"
#include "support/test.h"

static void the_main_program_moves_three_matrices(void **state) {
    (void)state;
    static const int powers[] = {1, 2, 7, 100};
    for (int round = 0; round < 2 * COUNT_OF(powers); round++) {
        const int n = round % 2 ? 130 : 8, k = powers[round / 2];
        test_case("n = %d, k = %d", n, k);
        const tl_counts before = tl_count();
        power_problem problem = power_make(n, MATRIX_PLAIN);
        tl_ctrl *dev = open_device();
        power_queue(dev, &problem, k);
        FREE_TILES(problem.C);
        assert_ok(tl_close(dev));
        power_expect(&problem, k);
        assert_host_matrix(&problem.A);
        assert_matrix_and_free(&problem.B);
        matrix_free(&problem.A);

        assert_copies(before, 2, 1);
        const tl_counts made = counts_since(before);
        assert_int_equal(made.uploaded_bytes, made.uploads * n * n * sizeof(float));
        assert_int_equal(made.downloaded_bytes, made.downloads * n * n * sizeof(float));
        assert_int_equal(made.calls, 2 * k);
        assert_int_equal(made.host_bytes, before.host_bytes);
    }
}

static void the_host_reads_and_writes_between_calls(void **state) {
    power_problem problem = power_make(20, MATRIX_GAPS);
    const tl_counts before = tl_count();
    for (int reads = 1; reads <= 3; reads++) {
        power_queue(*state, &problem, 1);
        power_expect(&problem, 1);
        assert_matrix(&problem.A);
        assert_matrix(&problem.A);
        assert_copies(before, 2, reads);
    }
    problem.A.model[5] = 1000;
    matrix_store(&problem.A);
    power_queue(*state, &problem, 1);
    power_expect(&problem, 1);
    assert_matrix(&problem.A);
    power_free(&problem);
    assert_copies(before, 3, 4);
}

static void only_a_whole_output_skips_its_upload(void **state) {
    float x[2][2] = {{1, 2}, {3, 4}}, y[2][2] = {{1, 2}, {3, 4}};
    const tl_tile X = tl_wrap(TL_F32, 2, 2, x), Y = tl_wrap(TL_F32, 2, 2, y);
    const tl_counts before = tl_count();
    assert_ok(tl_fill(*state, 9, tl_transposed(tl_rows(X, 1, 2, -1))));
    assert_all(X, 9);
    assert_copies(before, 0, 1);
    assert_ok(tl_fill(*state, 9, tl_diagonal(Y)));
    FREE_TILES(X, Y);
    assert_copies(before, 1, 2);
    assert_memory_equal(y, ((float[]){9, 2, 3, 9}), sizeof y);
}

static void attach_uploads_now_and_detach_drops(void **state) {
    tl_ctrl *dev = *state;
    float x[] = {3, 3}, y[2];
    const tl_tile X = tl_wrap(TL_F32, 1, 2, x), Y = tl_wrap(TL_F32, 1, 2, y);
    const tl_counts before = tl_count();
    assert_ok(tl_attach(dev, X));
    assert_ok(tl_attach(dev, X));
    assert_ok(tl_wait(dev));
    assert_copies(before, 1, 0);
    assert_ok(tl_copy(dev, X, Y));
    assert_ok(tl_detach(dev, X));
    assert_ok(tl_wait(dev));
    assert_copies(before, 1, 0);

    assert_ok(tl_detach(dev, Y));
    assert_ok(tl_detach(dev, Y));
    assert_ok(tl_wait(dev));
    assert_copies(before, 1, 1);
    assert_all(Y, 3);
    assert_ok(tl_scal(dev, 2, Y));
    assert_all(Y, 6);
    assert_copies(before, 2, 2);
    FREE_TILES(X, Y);
}

static void a_new_tile_stays_on_the_device(void **state) {
    const tl_counts before = tl_count();
    const tl_tile x = tile_filled(*state, 100, 100, 2);
    assert_ok(tl_scal(*state, 3, x));
    assert_ok(tl_wait(*state));
    if (!device_is("cpu")) {
        assert_int_equal(tl_count().host_bytes, before.host_bytes);
        assert_null(tl_host_array(x).data);
    }
    FREE_TILES(x);
    assert_ok(tl_wait(*state));
    assert_copies(before, 0, 0);
}

static void the_rest_of_a_new_tile_is_zero(void **state) {
    for (int round = 0; round < 3; round++) { /* later rounds reuse dirty memory */
        const tl_tile x = tl_new(TL_F32, 40, 50);
        if (round == 2)
            assert_ok(tl_attach(*state, x));
        assert_ok(tl_fill(*state, 5, tl_row(x, 0)));
        assert_all(tl_row(x, 0), 5);
        assert_all(tl_rows(x, 1, 39, 1), 0);
        assert_ok(tl_fill(*state, 8, x));
        assert_ok(tl_wait(*state));
        FREE_TILES(x);
    }
}

static void discard_copies_nothing(void **state) {
    float x[] = {1, 2};
    const tl_tile X = tl_wrap(TL_F32, 1, 2, x);
    const tl_counts before = tl_count();
    assert_ok(tl_scal(*state, 2, X));
    assert_ok(tl_discard(X));
    assert_copies(before, 1, 0);
    x[0] = x[1] = 7;
    assert_ok(tl_scal(*state, 2, X));
    assert_all(X, 14);
    FREE_TILES(X);
}

static void interleaved_wraps_leave_each_other_alone(void **state) {
    enum { ROWS = 50 };
    float cells[ROWS][5];
    const tl_layout layout = {.rows = ROWS, .cols = 2, .ld = 5};
    const tl_tile left = tl_wrap_as(TL_F32, layout, &cells[0][0]);
    const tl_tile right = tl_wrap_as(TL_F32, layout, &cells[0][3]);
    assert_ok(tl_fill(*state, 1, left));
    assert_ok(tl_copy(*state, left, right));
    assert_ok(tl_scal(*state, 2, right));
    for (int i = 0; i < ROWS; i++)
        cells[i][2] = -1; /* the gaps are the caller's all along */
    FREE_TILES(left, right);
    for (int i = 0; i < ROWS; i++)
        assert_memory_equal(cells[i], ((float[]){1, 1, -1, 2, 2}), sizeof cells[i]);
}

static void constant_wraps_are_only_read(void **state) {
    static const float constant[] = {1, 2, 3, 4}; /* a write-back would crash */
    const tl_tile A = tl_wrap_const(TL_F32, 2, 2, constant);
    const tl_tile B = tl_wrap_const(TL_F32, 2, 1, constant + 2), C = tl_new(TL_F32, 2, 1);
    assert_ok(tl_gemm(*state, 1, A, B, 0, C));
    assert_true(tl_value(tl_row(C, 0)) == 11 && tl_value(tl_row(C, 1)) == 25);
    assert_refused(*state, tl_scal(*state, 2, A), TL_BAD_ARGUMENT, "x", "const");
    assert_refused(*state, tl_copy(*state, C, B), TL_BAD_ARGUMENT, "to", "const");
    FREE_TILES(A, B, C);
}

static void close_gives_wraps_back_and_loses_no_tile(void **state) {
    tl_ctrl *dev = open_device();
    float x[] = {1, 1};
    const tl_tile X = tl_wrap(TL_F32, 1, 2, x), kept = tile_filled(dev, 3, 3, 4);
    assert_ok(tl_scal(dev, 5, X));
    assert_ok(tl_close(dev));
    assert_true(x[0] == 5 && x[1] == 5);
    assert_all(kept, 4);

    x[1] = 6; /* the host may write after tl_close, though another controller keeps the device */
    assert_ok(tl_scal(*state, 2, X));
    FREE_TILES(X, kept);
    assert_true(x[0] == 10 && x[1] == 12);
}

static void controllers_of_one_device_share_its_copies(void **state) {
    tl_ctrl *other = open_device();
    power_problem problem = power_make(60, MATRIX_PLAIN);
    const tl_counts before = tl_count();
    for (int step = 0; step < 20; step++)
        power_queue(step % 2 ? other : *state, &problem, 1);
    power_expect(&problem, 20);
    assert_matrix(&problem.A);
    assert_copies(before, 2, 1);
    power_free(&problem);
    assert_ok(tl_close(other));
}

static void tiles_pass_between_devices(void **state) {
    tl_ctrl *devices[] = {*state, open_named("sim:1"), open_named("cpu"), open_named("sim:2")};
    tl_sim_delay(100);
    power_problem problem = power_make(33, MATRIX_BLAS_VIEW);
    for (int step = 0; step < 60; step++) {
        assert_ok(tl_gemm(RANDOM_ITEM(devices), 1, problem.A.tile, problem.B.tile, 0, problem.C));
        assert_ok(tl_copy(RANDOM_ITEM(devices), problem.C, problem.A.tile));
    }
    for (int k = 1; k < COUNT_OF(devices); k++)
        assert_ok(tl_close(devices[k]));
    power_expect(&problem, 60);
    assert_matrix(&problem.A);
    power_free(&problem);
}

static void free_of_a_new_tile_does_not_wait(void **state) {
    const tl_tile x = tile_filled(*state, 4, 4, 3), y = tl_new(TL_F32, 4, 4);
    test_gate *gate = close_gate(*state, x, TL_INOUT);
    assert_ok(tl_copy(*state, x, y));
    FREE_TILES(x);
    const tl_tile successor = tile_filled(*state, 4, 4, 9);
    assert_false(tl_ready(y));
    open_gate(gate);
    assert_true(becomes_ready(y));
    assert_all(y, 3);
    FREE_TILES(y, successor);
}

static void read_waits_for_writers_and_write_for_readers_too(void **state) {
    float x[] = {1, 1};
    const tl_tile X = tl_wrap(TL_F32, 1, 2, x), y = tile_filled(*state, 1, 2, 0);
    test_gate *gate = close_gate(*state, y, TL_INOUT);
    assert_ok(tl_copy(*state, X, y));
    assert_true(tl_ready(X));
    assert_ok(tl_read(X));
    open_gate(gate);
    assert_ok(tl_write(X));
    x[0] = x[1] = 2;
    assert_all(y, 1);
    FREE_TILES(X, y);
}

static void large_arrays_keep_their_gaps(void **state) {
    /* Megabytes, so that they are staged: short lines, lines longer than a stage, and no gaps. */
    static const tl_layout layouts[] = {
        {.rows = 1, .cols = 9000001},
        {.rows = 300001, .cols = 3, .ld = 4},
        {.rows = 2, .cols = 2500003, .ld = 2500010},
        {.order = TL_COL_MAJOR, .rows = 1001, .cols = 703, .ld = 1024},
        {.rows = 500, .cols = 301, .ld = 333, .batch = 7, .batch_stride = 500 * 333 + 5},
    };
    for (int k = 0; k < COUNT_OF(layouts); k++) {
        test_case("layout %d", k);
        const tl_layout layout = layouts[k];
        const int64_t width = layout.order == TL_COL_MAJOR ? layout.rows : layout.cols;
        const int64_t ld = layout.ld ? layout.ld : width;
        const int64_t span = layout.rows * layout.cols / width * ld;
        const int64_t stride = layout.batch ? layout.batch_stride : span;
        const int64_t count = stride * (layout.batch ? layout.batch : 1);
        float *cells = test_allocate(count, sizeof *cells);
        for (int64_t c = 0; c < count; c++)
            cells[c] = c;
        const tl_counts before = tl_count();
        const tl_tile x = tl_wrap_as(TL_F32, layout, cells);
        assert_ok(tl_scal(*state, -1, x));
        FREE_TILES(x);
        assert_copies(before, 1, 1);
        for (int64_t c = 0; c < count; c++)
            if (cells[c] != (c % stride < span && c % stride % ld < width ? -c : c))
                fail_test("cell %lld is %g", (long long)c, cells[c]);
        free(cells);
    }
}

static void the_pool_reuses_and_returns_memory(void **state) {
    if (device_is("cpu"))
        skip();
    assert_ok(tl_trim(*state));
    const tl_counts before = tl_count();
    for (int round = 0; round < 50; round++) {
        const tl_tile x = tile_filled(*state, 300, 300, round);
        assert_all(tl_row(x, 299), round);
        FREE_TILES(x);
    }
    assert_ok(tl_wait(*state));
    assert_in_range(counts_since(before).allocations, 1, 3);
    assert_true(tl_count().device_bytes >= before.device_bytes + 300 * 300 * sizeof(float));
    assert_ok(tl_trim(*state));
    assert_int_equal(tl_count().device_bytes, before.device_bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PLAIN_TEST(the_main_program_moves_three_matrices),
        DEVICE_TEST(the_host_reads_and_writes_between_calls),
        DEVICE_TEST(only_a_whole_output_skips_its_upload),
        DEVICE_TEST(attach_uploads_now_and_detach_drops),
        DEVICE_TEST(a_new_tile_stays_on_the_device),
        DEVICE_TEST(the_rest_of_a_new_tile_is_zero),
        DEVICE_TEST(discard_copies_nothing),
        DEVICE_TEST(interleaved_wraps_leave_each_other_alone),
        DEVICE_TEST(constant_wraps_are_only_read),
        DEVICE_TEST(close_gives_wraps_back_and_loses_no_tile),
        DEVICE_TEST(controllers_of_one_device_share_its_copies),
        DEVICE_TEST(tiles_pass_between_devices),
        DEVICE_TEST(free_of_a_new_tile_does_not_wait),
        DEVICE_TEST(read_waits_for_writers_and_write_for_readers_too),
        DEVICE_TEST(large_arrays_keep_their_gaps),
        DEVICE_TEST(the_pool_reuses_and_returns_memory),
    };
    return RUN_ON_DEVICE(tests);
}
