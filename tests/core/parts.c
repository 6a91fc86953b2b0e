/* Split storage. */
#include "support/test.h"

static void a_split_covers_the_tile_in_nearly_equal_parts(void **state) {
    for (int round = 0; round < 40; round++) {
        const int rows = random_between(4, 20), cols = random_between(4, 20);
        const int down = random_between(1, 4), across = random_between(1, 4);
        test_matrix x = matrix_random(TL_F32, round % 3 ? 1 : 2, rows, cols, MATRIX_BLAS_VIEW);
        test_case("%d x %d in %d x %d, form %u", rows, cols, down, across, x.form);
        tl_tile parts[16];
        assert_ok(tl_split(x.tile, down, across, parts));
        int64_t top = 0, left = 0;
        for (int k = 0; k < down * across; k++) {
            const tl_tile part = parts[k];
            assert_in_range(part.rows, rows / down, (rows + down - 1) / down);
            assert_in_range(part.cols, cols / across, (cols + across - 1) / across);
            assert_ok(tl_scal(*state, 1 << k, part));
            for (int64_t line = 0; line < x.batch * part.rows; line++)
                for (int64_t j = 0; j < part.cols; j++)
                    MODEL(&x, line / part.rows, top + line % part.rows, left + j) *= 1 << k;
            left = (left + part.cols) % cols;
            top += left ? 0 : part.rows;
        }
        assert_int_equal(top, rows);
        assert_matrix_and_free(&x);
    }
}

static void two_controllers_write_two_halves_at_once(void **state) {
    tl_ctrl *other = open_named("sim:1");
    float cells[4][6] = {0};
    const tl_tile whole = tl_wrap(TL_F32, 4, 6, cells);
    tl_tile halves[2];
    assert_ok(tl_split(whole, 1, 2, halves));
    test_gate *gate = close_gate(other, halves[1], TL_INOUT);
    assert_ok(tl_fill(other, 2, halves[1]));
    assert_ok(tl_fill(*state, 1, halves[0]));
    assert_all(halves[0], 1);
    assert_false(tl_ready(halves[1]));
    assert_false(tl_ready(whole));
    open_gate(gate);
    assert_ok(tl_scal(*state, 10, whole));
    assert_ok(tl_scal(other, 2, halves[0]));
    assert_ok(tl_close(other));
    FREE_TILES(whole);
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 6; j++)
            assert_true(cells[i][j] == 20);
}

static void only_the_part_moves(void **state) {
    test_matrix x = matrix_make(TL_F32, 1, 30, 40, MATRIX_GAPS);
    const tl_counts before = tl_count();
    assert_ok(tl_scal(*state, 1.5, tl_part(tl_block(x.tile, 3, 4, 5, 6))));
    assert_ok(tl_read(x.tile));
    assert_copies(before, 1, 1);
    const tl_counts made = counts_since(before);
    assert_int_equal(made.uploaded_bytes, made.uploads * 5 * 6 * sizeof(float));
    assert_int_equal(made.downloaded_bytes, made.uploaded_bytes);
    matrix_free(&x);
}

static void parts_and_the_whole_take_turns(void **state) {
    tl_ctrl *dev = *state;
    const tl_tile whole = tile_filled(dev, 6, 6, 1);
    const tl_tile top = tl_part(tl_rows(whole, 0, 3, 1)), rest = tl_rows(whole, 3, 3, 1);
    for (int round = 1; round <= 3; round++) {
        assert_ok(tl_scal(dev, 2, top));
        assert_ok(tl_scal(dev, 3, whole));
        assert_all(tl_transposed(tl_row(top, 2)), pow(6, round));
        assert_all(rest, pow(3, round));
    }
    FREE_TILES(whole);
    assert_status(tl_tile_status(top), TL_BAD_TILE);
}

static void parts_that_overlap_or_nest_stay_coherent(void **state) {
    tl_ctrl *dev = *state;
    const tl_tile whole = tile_filled(dev, 1, 8, 1);
    const tl_tile left = tl_part(tl_cols(whole, 0, 5, 1)), right = tl_part(tl_cols(whole, 3, 5, 1));
    const tl_tile inner = tl_part(tl_cols(left, 1, 3, 1));
    assert_ok(tl_scal(dev, 2, left));
    assert_ok(tl_scal(dev, 3, right));
    assert_ok(tl_scal(dev, 5, inner));
    assert_ok(tl_scal(dev, 7, left));
    float got[8];
    assert_ok(tl_get(whole, got));
    assert_memory_equal(got, ((float[]){14, 70, 70, 210, 42, 3, 3, 3}), sizeof got);
    FREE_TILES(whole);
}

static void a_new_tile_is_zero_outside_its_written_parts(void **state) {
    const tl_tile whole = tl_new(TL_F32, 4, 4);
    tl_tile halves[2];
    assert_ok(tl_split(whole, 2, 1, halves));
    assert_status(tl_read(halves[0]), TL_UNWRITTEN);
    assert_ok(tl_fill(*state, 3, halves[0]));
    assert_all(tl_rows(whole, 2, 2, 1), 0);
    assert_all(halves[1], 0);
    assert_all(tl_rows(whole, 0, 2, 1), 3);
    FREE_TILES(whole);
}

static void a_part_and_its_whole_may_only_both_be_read(void **state) {
    tl_ctrl *dev = *state;
    const tl_tile whole = tile_filled(dev, 4, 4, 1), product = tl_new(TL_F32, 2, 4);
    const tl_tile top = tl_part(tl_rows(whole, 0, 2, 1)), bottom = tl_rows(whole, 2, 2, 1);
    assert_ok(tl_scal(dev, 2, top));
    assert_ok(tl_gemm(dev, 1, top, whole, 0, product));
    assert_all(product, 12);
    assert_refused(dev, tl_copy(dev, top, bottom), TL_OVERLAP, "part");
    assert_refused(dev, tl_copy(dev, bottom, top), TL_OVERLAP, "part");
    assert_all(bottom, 1);
    FREE_TILES(whole, product);
}

static void poison_in_a_part_reaches_the_whole_but_not_its_neighbour(void **state) {
    const tl_tile whole = tile_filled(*state, 4, 4, 1);
    tl_tile halves[2];
    assert_ok(tl_split(whole, 2, 1, halves));
    assert_ok(queue_failing_task(*state, halves[0], TL_INOUT));
    assert_status(tl_wait(*state), TL_TASK_FAILED);
    assert_all(halves[1], 1);
    assert_status(tl_read(whole), TL_POISONED);
    assert_ok(tl_fill(*state, 2, whole));
    assert_all(halves[0], 2);
    FREE_TILES(whole);
}

static void bad_splits_are_refused(void **state) {
    const tl_tile whole = tile_filled(*state, 4, 4, 1);
    tl_tile parts[4];
    assert_status(tl_split(whole, 0, 2, parts), TL_BAD_ARGUMENT);
    assert_status(tl_split(whole, 2, 2, NULL), TL_BAD_ARGUMENT);
    assert_error(tl_tile_status(tl_part(tl_diagonal(whole))), TL_BAD_SHAPE, "block");
    assert_error(tl_tile_status(tl_part(tl_rows(whole, 0, 2, 2))), TL_BAD_SHAPE, "block");
    assert_error(tl_free(tl_part(tl_row(whole, 0))), TL_BAD_ARGUMENT, "part");
    assert_all(whole, 1);
    FREE_TILES(whole);
}

static void redoing_a_failed_part_makes_the_whole_good(void **state) {
    const tl_tile whole = tile_filled(*state, 4, 4, 1);
    tl_tile halves[2];
    assert_ok(tl_split(whole, 2, 1, halves));
    for (int k = 0; k < 2; k++) {
        assert_ok(queue_failing_task(*state, halves[k], TL_OUT));
        assert_status(tl_wait(*state), TL_TASK_FAILED);
    }
    assert_ok(tl_fill(*state, 2, halves[0]));
    assert_all(tl_part(tl_row(whole, 1)), 2);
    assert_status(tl_read(tl_part(tl_row(whole, 2))), TL_POISONED);
    assert_status(tl_read(whole), TL_POISONED);
    assert_ok(tl_fill(*state, 2, halves[1]));
    assert_all(whole, 2);

    assert_ok(queue_failing_task(*state, whole, TL_OUT));
    assert_status(tl_wait(*state), TL_TASK_FAILED);
    assert_ok(tl_fill(*state, 3, halves[0]));
    assert_all(halves[0], 3);
    assert_status(tl_read(halves[1]), TL_POISONED);
    assert_status(tl_read(whole), TL_POISONED);
    FREE_TILES(whole);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(a_split_covers_the_tile_in_nearly_equal_parts),
        DEVICE_TEST(two_controllers_write_two_halves_at_once),
        DEVICE_TEST(only_the_part_moves),
        DEVICE_TEST(parts_and_the_whole_take_turns),
        DEVICE_TEST(parts_that_overlap_or_nest_stay_coherent),
        DEVICE_TEST(a_new_tile_is_zero_outside_its_written_parts),
        DEVICE_TEST(a_part_and_its_whole_may_only_both_be_read),
        DEVICE_TEST(poison_in_a_part_reaches_the_whole_but_not_its_neighbour),
        DEVICE_TEST(bad_splits_are_refused),
        DEVICE_TEST(redoing_a_failed_part_makes_the_whole_good),
    };
    return RUN_ON_DEVICE(tests);
}
