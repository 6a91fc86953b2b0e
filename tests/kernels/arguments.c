/* Wrong launches, and wrong kernels. */
#include "particle.h"
#include "support/test.h"

TL_DECLARE(shift);
TL_DECLARE(signs);
TL_DECLARE(age);
TL_DECLARE(clear);

static void wrong_arguments_are_named(void **state) {
    tl_ctrl *dev = *state;
    const tl_tile x = tile_filled(dev, 2, 2, 1), y = tile_filled(dev, 2, 2, 2);
    const tl_tile whole = tl_new(TL_I32, 2, 2), record = tl_new(TL_STRUCT_OF_SIZE(8), 2, 2);
    assert_ok(tl_discard(whole));
    assert_ok(tl_discard(record));
    const tl_space all = tl_each(y);
    assert_refused(dev, tl_launch(dev, &shift, all, 0, x), TL_BAD_ARGUMENT, "shift", "shifted");
    assert_refused(dev, tl_launch(dev, &shift, all, 0, x, y, y), TL_BAD_ARGUMENT, "shift", "3",
                   "4");
    assert_refused(dev, tl_launch(dev, &shift, all, 0, whole, y), TL_BAD_TYPE, "source", "i32");
    assert_refused(dev, tl_launch(dev, &shift, all, 0, 1.5, y), TL_BAD_TYPE, "source", "tile");
    assert_refused(dev, tl_launch(dev, &shift, all, 0.5, x, y), TL_BAD_ARGUMENT, "amount");
    assert_refused(dev, tl_launch(dev, &shift, all, 300, x, y), TL_BAD_ARGUMENT, "amount", "300");
    assert_refused(dev, tl_launch(dev, &shift, all, tl_element(x, 0, 0), x, y), TL_BAD_TYPE,
                   "amount");
    assert_refused(dev, tl_launch(dev, &age, tl_over(4), record), TL_BAD_TYPE, "swarm");
    assert_refused(dev, tl_launch(dev, "shfit", all, 0, x, y), TL_BAD_ARGUMENT, "shfit");
    assert_refused(dev, tl_launch(dev, (tl_kernel *)NULL, all, x), TL_BAD_ARGUMENT, "null");
    assert_refused(dev, tl_launch(dev, (const char *)NULL, all, x), TL_BAD_ARGUMENT, "kernel");
    assert_all(y, 2);
    FREE_TILES(x, y, whole, record);
}

static void wrong_spaces_are_refused(void **state) {
    tl_ctrl *dev = *state;
    const tl_tile x = tile_filled(dev, 2, 2, 1), y = tile_filled(dev, 2, 2, 2);
    assert_refused(dev, tl_launch(dev, &shift, tl_over(4), 0, x, y), TL_BAD_SHAPE, "shift");
    assert_refused(dev, tl_launch(dev, &shift, tl_over(2, 2, 2), 0, x, y), TL_BAD_SHAPE, "shift");
    assert_refused(dev, tl_launch(dev, &shift, tl_over(2, -5), 0, x, y), TL_BAD_SHAPE, "-5");
    assert_refused(dev, tl_launch(dev, &shift, tl_over(INT64_MAX, 3), 0, x, y), TL_TOO_LARGE,
                   "shift");
    assert_refused(dev, tl_launch(dev, &shift, tl_in_blocks(tl_each(y), -1, 8), 0, x, y),
                   TL_BAD_ARGUMENT, "block");
    assert_refused(dev, tl_launch(dev, &signs, tl_over(2, 3), x, y), TL_BAD_SHAPE, "plus");
    assert_all(y, 2);
    FREE_TILES(x, y);
}

static void a_block_too_large_for_the_device_is_an_error(void **state) {
    if (device_is("cpu") || device_is("sim"))
        skip();
    const tl_tile x = tile_filled(*state, 2, 2, 1), y = tile_filled(*state, 2, 2, 2);
    tl_launch(*state, &shift, tl_in_blocks(tl_each(y), 1000, 1000), 0, x, y);
    assert_error(tl_wait(*state), TL_UNSUPPORTED, "block", "1000");
    FREE_TILES(x, y);
}

static void outputs_may_interleave_but_not_overlap(void **state) {
    tl_ctrl *dev = *state;
    const tl_tile x = tile_filled(dev, 4, 4, 0);
    const tl_tile even = tl_cols(x, 0, 2, 2), odd = tl_cols(x, 1, 2, 2);
    assert_ok(tl_launch(dev, &signs, tl_each(even), even, odd));
    assert_refused(dev, tl_launch(dev, &signs, tl_each(even), even, tl_cols(x, 1, 2, 1)),
                   TL_OVERLAP, "plus", "minus");
    assert_refused(dev, tl_launch(dev, &signs, tl_each(x), x, x), TL_OVERLAP, "plus", "minus");
    assert_all(even, 1);
    assert_all(odd, -1);
    FREE_TILES(x);
}

static void the_simulator_finds_an_output_that_is_not_written_in_full(void **state) {
    if (!device_is("sim"))
        skip();
    const tl_tile x = tile_filled(*state, 5, 9, 1), y = tile_filled(*state, 5, 9, 1);
    tl_launch(*state, &shift, tl_over(5, 8), 0, x, y);
    assert_error(tl_wait(*state), TL_DEVICE_FAULT, "shift", "shifted", "8");
    assert_status(tl_read(y), TL_POISONED);
    FREE_TILES(x, y);
}

static void the_simulator_accepts_any_bytes_in_a_written_output(void **state) {
    if (!device_is("sim"))
        skip();
    unsigned char from[256][4], to[256][4];
    for (int k = 0; k < 256; k++)
        memset(from[k], k, 4);
    const tl_tile x = tl_wrap(TL_F32, 1, 256, from), y = tl_wrap(TL_F32, 1, 256, to);
    assert_ok(tl_launch(*state, &shift, tl_each(y), 0, x, y));
    FREE_TILES(y, x);
    assert_memory_equal(from, to, sizeof to);
}

static void the_simulator_finds_an_index_outside_a_view(void **state) {
    if (!device_is("sim"))
        skip();
    for (int amount = -1; amount <= 1; amount += 2) {
        const tl_tile x = tile_filled(*state, 9, 20, 1), y = tl_new(TL_F32, 5, 17);
        tl_launch(*state, &shift, tl_each(y), amount, tl_block(x, 1, 1, 5, 17), y);
        assert_error(tl_wait(*state), TL_DEVICE_FAULT, "shift", "source", amount < 0 ? "-1" : "17");
        assert_status(tl_read(y), TL_POISONED);
        FREE_TILES(x, y);
    }
}

static void a_device_checks_the_size_of_a_struct(void **state) {
    if (device_is("cpu") || device_is("sim"))
        skip();
    const tl_tile things = tl_new(TL_STRUCT_OF_SIZE(8), 1, 4);
    tl_launch(*state, &clear, tl_each(things), things);
    assert_error(tl_wait(*state), TL_COMPILE_FAILED, "size", "things");
    FREE_TILES(things);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(wrong_arguments_are_named),
        DEVICE_TEST(wrong_spaces_are_refused),
        DEVICE_TEST(a_block_too_large_for_the_device_is_an_error),
        DEVICE_TEST(outputs_may_interleave_but_not_overlap),
        DEVICE_TEST(the_simulator_finds_an_output_that_is_not_written_in_full),
        DEVICE_TEST(the_simulator_accepts_any_bytes_in_a_written_output),
        DEVICE_TEST(the_simulator_finds_an_index_outside_a_view),
        DEVICE_TEST(a_device_checks_the_size_of_a_struct),
    };
    return RUN_ON_DEVICE(tests);
}
