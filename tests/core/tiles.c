/* Tiles, views and host access, without any controller. */
#include "support/test.h"

#define assert_bad_tile(tile, status, ...) assert_error(tl_tile_status(tile), status, __VA_ARGS__)
#define assert_elements(tile, ...)                                                                 \
    check_elements(tile, (const int32_t[]){__VA_ARGS__}, COUNT_OF(((int32_t[]){__VA_ARGS__})),     \
                   #tile)

static void check_elements(tl_tile view, const int32_t *wanted, int count, const char *name) {
    test_case("%s", name);
    int32_t got[64];
    assert_ok(tl_get(view, got));
    assert_int_equal(view.batch * view.rows * view.cols, count);
    assert_memory_equal(got, wanted, count * sizeof *got);
    const tl_array array = tl_host_array(view);
    const int64_t last = (array.batch - 1) * array.batch_stride +
                         (array.rows - 1) * array.row_stride + (array.cols - 1) * array.col_stride;
    assert_int_equal(((int32_t *)array.data)[0], wanted[0]);
    assert_int_equal(((int32_t *)array.data)[last], wanted[count - 1]);
}

/* Each element holds its place in memory. */
static tl_tile wrap_counting(tl_layout layout) {
    static int32_t cells[100];
    for (int k = 0; k < COUNT_OF(cells); k++)
        cells[k] = k;
    return tl_wrap_as(TL_I32, layout, cells);
}

static void types_have_sizes_and_names(void **state) {
    (void)state;
    static const size_t sizes[] = {4, 8, 8, 16, 1, 2, 4, 8, 1, 2, 4, 8};
    static const char *const names[] = {"f32", "f64", "c64", "c128", "i8",  "i16",
                                        "i32", "i64", "u8",  "u16",  "u32", "u64"};
    for (int t = 0; t < COUNT_OF(numeric_types); t++) {
        assert_int_equal(tl_type_size(numeric_types[t]), sizes[t]);
        assert_string_equal(tl_type_name(numeric_types[t]), names[t]);
    }
    assert_int_equal(tl_type_size(TL_STRUCT(tl_layout)), sizeof(tl_layout));
    assert_string_equal(tl_type_name(TL_STRUCT(tl_layout)), "struct");
    assert_int_equal(tl_type_size(0), 0);
    assert_int_equal(tl_type_size(99), 0);
    assert_non_null(tl_type_name(99));
}

static void views_of_rows_with_gaps(void **state) {
    (void)state;
    const tl_tile x = wrap_counting((tl_layout){.rows = 3, .cols = 4, .ld = 10});
    assert_elements(x, 0, 1, 2, 3, 10, 11, 12, 13, 20, 21, 22, 23);
    assert_elements(tl_block(x, 1, 2, 2, 2), 12, 13, 22, 23);
    assert_elements(tl_row(x, 2), 20, 21, 22, 23);
    assert_elements(tl_col(x, 3), 3, 13, 23);
    assert_elements(tl_element(x, 1, 3), 13);
    assert_elements(tl_diagonal(x), 0, 11, 22);
    assert_int_equal(tl_diagonal(x).cols, 1);
    assert_elements(tl_rows(tl_cols(x, 3, 2, -3), 2, 2, -2), 23, 20, 3, 0);
    assert_elements(tl_diagonal(tl_cols(x, 3, 4, -1)), 3, 12, 21);
    assert_elements(tl_block(tl_transposed(x), 1, 0, 2, 3), 1, 11, 21, 2, 12, 22);
    assert_elements(tl_row(tl_adjoint(x), 1), 1, 11, 21);
    assert_elements(tl_rows(x, 1, 1, INT64_MAX), 10, 11, 12, 13);
    FREE_TILES(tl_row(x, 1));
    assert_status(tl_tile_status(x), TL_BAD_TILE);
}

static void views_of_column_major_batches(void **state) {
    (void)state;
    const tl_tile x = wrap_counting((tl_layout){
        .order = TL_COL_MAJOR, .rows = 2, .cols = 2, .ld = 10, .batch = 3, .batch_stride = 30});
    assert_elements(tl_matrix(x, 1), 30, 40, 31, 41);
    assert_elements(tl_diagonal(x), 0, 11, 30, 41, 60, 71);
    assert_elements(tl_row(tl_matrices(x, 2, 2, -2), 1), 61, 71, 1, 11);
    assert_elements(tl_element(tl_transposed(x), 0, 1), 1, 31, 61);
    FREE_TILES(x);
}

static void views_outside_their_tile_fail(void **state) {
    (void)state;
    const tl_tile x = tl_new_batch(TL_F32, 2, 30, 40);
    assert_bad_tile(tl_block(x, 25, 0, 17, 1), TL_BAD_SHAPE, "30");
    assert_bad_tile(tl_col(x, 77), TL_BAD_SHAPE, "77", "40");
    const tl_tile outside[] = {tl_block(x, -1, 0, 1, 1),
                               tl_block(x, 0, 0, 1, -1),
                               tl_block(x, INT64_MAX, 0, INT64_MAX, 1),
                               tl_row(x, 30),
                               tl_matrix(x, 2),
                               tl_element(x, 0, 40),
                               tl_rows(x, 0, 16, 2),
                               tl_rows(x, 3, 5, -1),
                               tl_cols(x, 0, 5, INT64_C(1) << 62),
                               tl_cols(x, 0, 3, INT64_MIN),
                               tl_row(tl_block(x, 0, 0, 2, 2), 2)};
    for (int k = 0; k < COUNT_OF(outside); k++) {
        test_case("view %d", k);
        assert_status(tl_tile_status(outside[k]), TL_BAD_SHAPE);
    }
    assert_int_not_equal(tl_tile_status(tl_rows(x, 0, 2, 0)), TL_OK);
    assert_ok(tl_tile_status(tl_block(x, 30, 40, 0, 0)));
    FREE_TILES(x);
}

static void bad_tiles_name_the_cause(void **state) {
    (void)state;
    float cells[64];
    assert_bad_tile(tl_new(TL_F32, -3, 4), TL_BAD_SHAPE, "-3");
    assert_bad_tile(tl_new(99, 3, 4), TL_BAD_TYPE, "type");
    assert_bad_tile(tl_new(TL_F32, INT64_C(1) << 32, INT64_C(1) << 32), TL_TOO_LARGE, "4294967296");
    assert_bad_tile(tl_new_batch(TL_C128, 1 << 20, 1 << 20, 1 << 20), TL_TOO_LARGE, "1048576");
    assert_bad_tile(tl_wrap(TL_F32, INT64_MAX, 2, cells), TL_TOO_LARGE, "9223372036854775807");
    assert_bad_tile(tl_wrap(TL_F32, 2, 2, NULL), TL_BAD_ARGUMENT, "null");
    assert_bad_tile(tl_wrap_as(TL_F32, (tl_layout){.rows = 2, .cols = 7, .ld = 5}, cells),
                    TL_BAD_SHAPE, "ld", "5");
    assert_bad_tile(
        tl_wrap_as(TL_F32, (tl_layout){.rows = 3, .cols = 3, .batch = 2, .batch_stride = 8}, cells),
        TL_BAD_SHAPE, "batch_stride", "8");
    const tl_layout vast = {.rows = 9, .cols = 1, .ld = INT64_MAX / 8};
    assert_status(tl_tile_status(tl_wrap_as(TL_F32, vast, cells)), TL_TOO_LARGE);
    FREE_TILES(tl_wrap(TL_F32, 0, 5, NULL));
}

static void a_failed_tile_keeps_its_message(void **state) {
    (void)state;
    const tl_tile failed = tl_new(TL_F32, -123, 4);
    assert_bad_tile(tl_new(TL_F32, 4, -456), TL_BAD_SHAPE, "-456");
    assert_bad_tile(tl_diagonal(tl_block(tl_transposed(failed), 0, 0, 1, 1)), TL_BAD_SHAPE, "-123");
    assert_bad_tile(tl_part(failed), TL_BAD_SHAPE, "-123");
    assert_error(tl_read(failed), TL_BAD_SHAPE, "-123");
    assert_error(tl_free(failed), TL_BAD_SHAPE, "-123");
}

static void stale_tiles_are_errors(void **state) {
    (void)state;
    const tl_tile old = tl_new(TL_F32, 2, 2), view = tl_element(old, 1, 1);
    FREE_TILES(old);
    const tl_tile successor = tl_new(TL_F32, 2, 2);
    float element = 0;
    assert_error(tl_free(old), TL_BAD_TILE, "freed");
    assert_bad_tile(tl_row(old, 0), TL_BAD_TILE, "freed");
    assert_status(tl_read(view), TL_BAD_TILE);
    assert_status(tl_write(view), TL_BAD_TILE);
    assert_status(tl_discard(view), TL_BAD_TILE);
    assert_status(tl_set(view, &element), TL_BAD_TILE);
    assert_null(tl_host_array(view).data);
    assert_true(isnan(tl_value(view)));
    assert_status(tl_free((tl_tile){0}), TL_BAD_TILE);
    FREE_TILES(successor);
}

static void many_tiles_live_at_once(void **state) {
    (void)state;
    enum { COUNT = 70000 };
    tl_tile *tiles = test_allocate(COUNT, sizeof *tiles);
    int32_t *cells = test_allocate(COUNT, sizeof *cells);
    for (int k = 0; k < COUNT; k++) {
        cells[k] = k;
        tiles[k] = tl_wrap(TL_I32, 1, 1, &cells[k]);
    }
    for (int k = 0; k < COUNT; k++)
        assert_true(tl_value(tiles[k]) == k);
    free_tiles(tiles, COUNT);
    free(tiles);
    free(cells);
}

static void a_new_tile_is_unwritten_then_zero(void **state) {
    (void)state;
    const uint64_t before = tl_count().host_bytes;
    const tl_tile x = tl_new(TL_I32, 2, 3);
    assert_int_equal(tl_count().host_bytes, before);
    assert_null(tl_host_array(x).data);
    assert_error(tl_read(x), TL_UNWRITTEN, "writ");
    assert_true(isnan(tl_value(tl_element(x, 0, 0))));
    assert_ok(tl_set(tl_cols(tl_row(x, 1), 2, 2, -2), (int32_t[]){7, 8}));
    assert_elements(x, 0, 0, 0, 8, 0, 7);
    assert_true(tl_count().host_bytes > before);
    assert_true(isnan(tl_value(x)));
    FREE_TILES(x);
    assert_int_equal(tl_count().host_bytes, before);
}

static void the_host_sees_conjugates(void **state) {
    (void)state;
    float complex stored[2] = {1 + 2 * I, 3 - 4 * I}, got[2];
    const tl_tile x = tl_wrap(TL_C64, 1, 2, stored);
    assert_ok(tl_get(tl_adjoint(x), got));
    assert_true(got[0] == 1 - 2 * I && got[1] == 3 + 4 * I);
    assert_true(tl_host_array(tl_conjugated(x)).conjugated);
    assert_false(tl_host_array(tl_conjugated(tl_adjoint(x))).conjugated);
    assert_ok(tl_set(tl_conjugated(tl_col(x, 1)), &(float complex){5 + 6 * I}));
    assert_true(tl_value(tl_col(x, 1)) == 5);
    FREE_TILES(x);
    assert_true(stored[1] == 5 - 6 * I);
}

static void constant_wraps_cannot_be_written(void **state) {
    (void)state;
    static const float constant[] = {1, 2};
    const tl_tile x = tl_wrap_const(TL_F32, 1, 2, constant);
    assert_error(tl_set(x, (float[]){3, 4}), TL_BAD_ARGUMENT, "const");
    assert_true(tl_value(tl_col(x, 1)) == 2);
    assert_status(tl_get(x, NULL), TL_BAD_ARGUMENT);
    FREE_TILES(x);
}

enum { ARENA = 512 };

/* A random wrap of bytes or words in the arena, whose bytes it marks. */
static tl_tile wrap_somewhere(unsigned char *arena, bool read_only, bool marks[ARENA]) {
    const int size = random_one_in(2) ? 1 : 4, start = size * random_between(0, 40 / size);
    const int lines = random_between(0, 4), width = random_between(1, 3);
    const bool by_columns = random_one_in(2);
    tl_layout layout = {.order = by_columns ? TL_COL_MAJOR : TL_ROW_MAJOR,
                        .rows = by_columns ? width : lines,
                        .cols = by_columns ? lines : width,
                        .read_only = read_only};
    layout.ld = width + random_between(0, 5);
    layout.batch = random_between(1, 2);
    layout.batch_stride = layout.ld * lines + random_between(0, 9);
    for (int k = 0; k < layout.batch * lines; k++)
        memset(marks + start + (k / lines * layout.batch_stride + k % lines * layout.ld) * size,
               true, (size_t)width * size);
    return tl_wrap_as(size == 1 ? TL_U8 : TL_F32, layout, arena + start);
}

static void wraps_are_refused_exactly_when_they_share_elements(void **state) {
    (void)state;
    _Alignas(4) static unsigned char arena[ARENA];
    for (int round = 0; round < 20000; round++) {
        test_case("round %d", round);
        bool marks[2][ARENA] = {0}, shared = false;
        const tl_tile first = wrap_somewhere(arena, round & 1, marks[0]);
        const tl_tile second = wrap_somewhere(arena, round & 2, marks[1]);
        for (int k = 0; k < ARENA; k++)
            shared |= marks[0][k] && marks[1][k];
        if (shared && round % 4 != 3)
            assert_bad_tile(second, TL_OVERLAP, "wrap");
        else
            FREE_TILES(second);
        FREE_TILES(first);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PLAIN_TEST(types_have_sizes_and_names),
        PLAIN_TEST(views_of_rows_with_gaps),
        PLAIN_TEST(views_of_column_major_batches),
        PLAIN_TEST(views_outside_their_tile_fail),
        PLAIN_TEST(bad_tiles_name_the_cause),
        PLAIN_TEST(a_failed_tile_keeps_its_message),
        PLAIN_TEST(stale_tiles_are_errors),
        PLAIN_TEST(many_tiles_live_at_once),
        PLAIN_TEST(a_new_tile_is_unwritten_then_zero),
        PLAIN_TEST(the_host_sees_conjugates),
        PLAIN_TEST(constant_wraps_cannot_be_written),
        PLAIN_TEST(wraps_are_refused_exactly_when_they_share_elements),
    };
    return RUN_TESTS(tests);
}
