/* Portable kernels: index spaces, views and element types. */
#include "particle.h"
#include "support/test.h"

TL_DECLARE(number1);
TL_DECLARE(number2);
TL_DECLARE(number3);
TL_DECLARE(laplace);
TL_DECLARE(gather);
TL_DECLARE(ring);
TL_DECLARE(drift);
TL_DECLARE(last_index);
TL_DECLARE(blend);

static void check_numbering(tl_ctrl *dev, int rank, const int shape[3], unsigned form) {
    test_matrix x = matrix_random(TL_I64, rank == 2 ? 1 : shape[0], shape[1], shape[2],
                                  form | MATRIX_SMALL_INTEGERS);
    test_case("%d indices over %d x %d x %d", rank, (int)x.batch, shape[1], shape[2]);
    const int64_t size = matrix_size(&x);
    if (rank == 1)
        assert_ok(
            tl_launch(dev, &number1, random_one_in(2) ? tl_over(size) : tl_each(x.tile), x.tile));
    else
        assert_ok(tl_launch(dev, rank == 2 ? &number2 : &number3, tl_each(x.tile), x.tile));
    for (int64_t k = 0; k < size; k++)
        x.model[k] = k + (rank == 2 ? x.model[k] + 1 : (rank == 1 ? size : x.batch) << 32);
    assert_matrix_and_free(&x);
}

static void each_index_runs_once_on_any_view(void **state) {
    for (int round = 0; round < 300; round++) {
        int shape[3] = {random_between(1, 3)};
        for (int k = 1; k < 3; k++)
            shape[k] = random_between(0, random_one_in(3) ? 2 : 70);
        check_numbering(*state, 1 + round % 3, shape, MATRIX_ANY_VIEW);
    }
}

static void long_and_thin_spaces(void **state) {
    static const int shapes[][3] = {{1, 1, 200003}, {1, 70001, 1}, {66000, 1, 1}, {3, 251, 257}};
    for (int round = 0; round < 3 * COUNT_OF(shapes); round++)
        check_numbering(*state, 1 + round % 3, shapes[round / 3], MATRIX_COLUMN_MAJOR);
}

static void indices_pass_32_bits(void **state) {
    if (!environment_number("TL_TEST_LONG", 0))
        skip(); /* it takes seconds on a CPU */
    const int64_t length = (INT64_C(1) << 32) + 5;
    int64_t found = 0;
    const tl_tile tile = tl_wrap(TL_I64, 1, 1, &found);
    assert_ok(tl_launch(*state, &last_index, tl_over(length), tile));
    FREE_TILES(tile);
    assert_int_equal(found, length - 1);
}

static void the_caller_may_fix_the_block(void **state) {
    static const int blocks[][2] = {{1, 1}, {3, 5}, {16, 16}};
    for (int k = 0; k < COUNT_OF(blocks); k++) {
        test_matrix x = matrix_make(TL_I64, 1, 37, 41, MATRIX_BLOCK | MATRIX_SMALL_INTEGERS);
        assert_ok(tl_launch(*state, "number2",
                            tl_in_blocks(tl_over(37, 41), blocks[k][0], blocks[k][1]), x.tile));
        for (int e = 0; e < 37 * 41; e++)
            x.model[e] += e + 1;
        assert_matrix_and_free(&x);
    }
}

static void a_stencil_reads_the_old_values_even_in_place(void **state) {
    for (int round = 0; round < 20; round++) {
        const int rows = random_between(2, 90), cols = random_between(2, 90);
        const unsigned form = MATRIX_ANY_VIEW | MATRIX_SMALL_INTEGERS;
        test_matrix u = matrix_random(TL_F32, 1, rows, cols, form);
        test_matrix v = matrix_random(TL_F32, 1, rows, cols, form);
        oracle_copy(&v, &u);
        matrix_store(&u);
        assert_ok(tl_launch(*state, &laplace, tl_over(rows - 2, cols - 2),
                            round % 2 ? u.tile : v.tile, v.tile));
        for (int i = 1; i < rows - 1; i++)
            for (int j = 1; j < cols - 1; j++)
                MODEL(&v, 0, i, j) = MODEL(&u, 0, i - 1, j) + MODEL(&u, 0, i + 1, j) +
                                     MODEL(&u, 0, i, j - 1) + MODEL(&u, 0, i, j + 1) -
                                     4 * MODEL(&u, 0, i, j);
        assert_matrix_and_free(&v);
        assert_matrix_and_free(&u);
    }
}

static void one_index_reaches_any_element_of_any_view(void **state) {
    for (int round = 0; round < 20; round++) {
        test_matrix from = matrix_random(TL_F32, 1 + round % 2, 7, 9, MATRIX_ANY_VIEW);
        test_matrix to = matrix_random(TL_F32, 1, 50, 1, MATRIX_BLOCK);
        int32_t places[50];
        for (int k = 0; k < 50; k++) {
            places[k] = random_between(0, matrix_size(&from) - 1);
            to.model[k] = from.model[places[k]];
        }
        const tl_tile list = tl_wrap_const(TL_I32, 1, 50, places);
        assert_ok(tl_launch(*state, &gather, tl_over(50), list, from.tile, to.tile));
        assert_matrix_and_free(&to);
        matrix_free(&from);
        FREE_TILES(list);
    }
}

static void helpers_tables_and_mathematics(void **state) {
    for (int round = 0; round < 12; round++) {
        test_matrix x = matrix_random(TL_F32, 1, 33, 67, MATRIX_BLAS_VIEW);
        test_matrix y = matrix_random(TL_F32, 1, 33, 67, MATRIX_BLAS_VIEW);
        test_matrix *out = round % 2 ? &x : &y;
        assert_ok(tl_launch(*state, &ring, tl_each(x.tile), x.tile, out->tile));
        for (int64_t k = 0; k < matrix_size(&x); k++) {
            const long double at = creall(x.model[k]);
            out->model[k] = 2 * expl(-at * at) + sqrtl(fabsl(at)) / 4;
            /* exp and sqrt may be 4 ulp out, and two more roundings follow. */
            out->tolerance[k] = rounding_bound(TL_F32, 2 * 4 + 2, creall(out->model[k]));
        }
        assert_matrix_and_free(&x);
        assert_matrix_and_free(&y);
    }
}

static void structs_as_elements_and_by_value(void **state) {
    particle swarm[6], step = {0x0f, INT64_C(1) << 40, {1, 2, 3}};
    for (int k = 0; k < 6; k++)
        swarm[k] = (particle){k, -k, {k, 0, -k}};
    const tl_tile all = tl_wrap(TL_STRUCT(particle), 6, 1, swarm);
    assert_ok(tl_launch(*state, &drift, tl_over(3), TL_BY_VALUE(step), tl_rows(all, 5, 3, -2)));
    step.steps = 0; /* the call took a copy */
    assert_ok(tl_launch(*state, &drift, tl_over(1), tl_row(all, 1), tl_row(all, 0)));
    FREE_TILES(all);
    for (int k = 0; k < 6; k++) {
        const int like = k ? k : 1, moved = like % 2;
        assert_int_equal(swarm[k].kind, like ^ (moved * 0x0f));
        assert_int_equal(swarm[k].steps, ((int64_t)moved << 40) - like);
        assert_memory_equal(swarm[k].position,
                            ((float[]){like + moved, 2 * moved, 3 * moved - like}),
                            sizeof step.position);
    }
}

/* What blend gives, computed in 64 bits and cut to the type. */
static test_value wrapped_blend(tl_type type, const test_value operands[3]) {
    uint64_t bits[3];
    for (int k = 0; k < 3; k++)
        store_value(TL_U64, &bits[k], operands[k]);
    const uint64_t result = bits[0] * bits[1] * bits[2] - bits[1] + bits[2];
    return load_value(type, &result);
}

static void check_blend(tl_ctrl *dev, tl_type type, unsigned form) {
    if (!device_has_type(dev, type))
        return;
    test_case("blend in %s", tl_type_name(type));
    test_matrix x = matrix_random(type, 1, 9, 70, form), y = matrix_random(type, 1, 9, 70, form);
    const test_value alpha = random_value(type);
    assert_ok(tl_launch(dev, &blend, tl_each(y.tile), scalar_of(type, alpha), x.tile, y.tile));
    for (int64_t k = 0; k < matrix_size(&y); k++) {
        const test_value a = x.model[k], b = y.model[k];
        y.model[k] = type_is_float(type) ? alpha * a * conjl(b) - a + creall(b)
                                         : wrapped_blend(type, (test_value[]){alpha, a, b});
        y.tolerance[k] = rounding_bound(type, 8, cabsl(alpha * a * b) + cabsl(a) + cabsl(b));
    }
    assert_matrix_and_free(&x);
    assert_matrix_and_free(&y);
}

static void one_source_serves_every_type(void **state) {
    for (int t = 0; t < COUNT_OF(numeric_types); t++)
        check_blend(*state, numeric_types[t], MATRIX_PLAIN);
}

static void any_kernel_honours_conjugated_views(void **state) {
    for (int round = 0; round < 40; round++)
        check_blend(*state, TL_C64, MATRIX_CONJUGATED | MATRIX_BLOCK);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(each_index_runs_once_on_any_view),
        DEVICE_TEST(long_and_thin_spaces),
        DEVICE_TEST(indices_pass_32_bits),
        DEVICE_TEST(the_caller_may_fix_the_block),
        DEVICE_TEST(a_stencil_reads_the_old_values_even_in_place),
        DEVICE_TEST(one_index_reaches_any_element_of_any_view),
        DEVICE_TEST(helpers_tables_and_mathematics),
        DEVICE_TEST(structs_as_elements_and_by_value),
        DEVICE_TEST(one_source_serves_every_type),
        DEVICE_TEST(any_kernel_honours_conjugated_views),
    };
    return RUN_ON_DEVICE(tests);
}
