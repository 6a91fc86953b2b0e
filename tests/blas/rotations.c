/* rotg and rotmg against the reference BLAS. */
#include "support/reference.h"
#include "support/test.h"
#include "support/trial.h"

/* One of 0, or a random number times a power of 2 within this range. */
static test_value random_of_size(tl_type type, int exponent, int spread) {
    return random_one_in(6)
               ? 0
               : random_value(type) * ldexpl(1, exponent + (int)random_between(-spread, spread));
}

static void expect_near(const void *array, test_matrix *row, int roundings) {
    reference_to_model(array, row);
    for (int64_t k = 0; k < row->cols; k++)
        row->tolerance[k] = roundings * unit_roundoff(row->type) * cabsl(row->model[k]);
}

static void rotg_agrees_over_the_whole_range(void **state) {
    FOR_TYPES_OF (*state, routine_named("gemv"), either)
        for (int round = 0; round < 200; round++) {
            const tl_type type = round % 2 ? either : real_type_of(either);
            const int most = real_type_of(type) == TL_F32 ? 100 : 980;
            const int exponent = round % 4 < 2 ? 0 : (int)random_between(-most, most);
            test_matrix v = matrix_make(type, 1, 1, 3, MATRIX_BLOCK); /* a, b and s */
            test_matrix c = matrix_make(real_type_of(type), 1, 1, 1, MATRIX_BLOCK);
            v.model[0] = random_of_size(type, exponent, 8);
            v.model[1] = round % 10 ? random_of_size(type, exponent, 8) : -v.model[0];
            matrix_store(&v);
            test_case("%s %Lg %Lg", tl_type_name(type), cabsl(v.model[0]), cabsl(v.model[1]));
            assert_ok(
                tl_rotg(*state, tl_col(v.tile, 0), tl_col(v.tile, 1), c.tile, tl_col(v.tile, 2)));

            char *values = reference_array(&v);
            const size_t size = tl_type_size(type);
            double cosine;
            REFERENCE(type, "rotg", values, values + size, &cosine, values + 2 * size);
            expect_near(values, &v, 24);
            expect_near(&cosine, &c, 24);
            free(values);
            assert_matrix_and_free(&v);
            assert_matrix_and_free(&c);
        }
}

/* The row is d1, d2, x1, y1 and param. */
static void call_rotmg(tl_ctrl *dev, tl_tile row) {
    assert_ok(tl_rotmg(dev, tl_col(row, 0), tl_col(row, 1), tl_col(row, 2), tl_col(row, 3),
                       tl_cols(row, 4, 5, 1)));
}

/* Only where at most one weight is rescaled, and once: the reference loses H's corners otherwise.
 */
static void rotmg_agrees(void **state) {
    static const double cases[][4] = {
        {0.1, 0.3, 1.2, 0.2},   {0.7, 0.2, 0.6, 4.2},   {0, 0, 0, 0},
        {4, -1, 2, 4},          {-1, 2, 3, 4},          {2, 3, 0, 1},
        {2, 3, 1, 0},           {4, -1, 2, 1},          {6e-10, 2e-2, 1e5, 10},
        {4e10, 2e-2, 1e-5, 10}, {2e-10, 4e-2, 1e5, 10}, {2e10, 4e-2, 1e-5, 10}};
    FOR_TYPES_OF (*state, routine_named("rotm"), type)
        for (int k = 0; k < COUNT_OF(cases); k++) {
            test_case("%s, case %d", tl_type_name(type), k);
            test_matrix row = matrix_make(type, 1, 1, 9, MATRIX_BLOCK);
            for (int place = 0; place < 4; place++)
                row.model[place] = cases[k][place];
            matrix_store(&row);
            call_rotmg(*state, row.tile);
            char *v = reference_array(&row);
            const size_t size = tl_type_size(type);
            REFERENCE(type, "rotmg", v, v + size, v + 2 * size, v + 3 * size, v + 4 * size);
            expect_near(v, &row, 8);
            free(v);
            assert_matrix_and_free(&row);
        }
}

static void rotmg_keeps_the_weighted_length_through_any_rescaling(void **state) {
    if (!device_has_type(*state, TL_F64))
        skip();
    for (int round = 0; round < 40; round++) {
        double v[9] = {ldexp(1.5, random_between(-200, 200)),
                       ldexp(1.25, random_between(-200, 200)), 2 + random_real(),
                       2 + random_real()};
        double pair[2] = {v[2], v[3]};
        const double before = v[0] * v[2] * v[2] + v[1] * v[3] * v[3];
        const tl_tile row = tl_wrap(TL_F64, 1, 9, v), both = tl_wrap(TL_F64, 1, 2, pair);
        call_rotmg(*state, row);
        assert_ok(tl_rotm(*state, tl_col(both, 0), tl_col(both, 1), tl_cols(row, 4, 5, 1)));
        FREE_TILES(row, both);
        assert_true(v[0] > 0x1p-24 && v[0] < 0x1p24 && v[1] > 0x1p-24 && v[1] < 0x1p24);
        assert_true(fabs(pair[0] / v[2] - 1) < 1e-14 && v[1] * pair[1] * pair[1] < 1e-28 * before);
        assert_true(fabs(v[0] * v[2] * v[2] / before - 1) < 1e-14);
    }
}

static void rotmg_writes_a_new_param(void **state) {
    float v[4] = {1, 1, 4, 2}, got[5];
    const tl_tile row = tl_wrap(TL_F32, 1, 4, v), param = tl_new(TL_F32, 5, 1);
    assert_ok(
        tl_rotmg(*state, tl_col(row, 0), tl_col(row, 1), tl_col(row, 2), tl_col(row, 3), param));
    assert_ok(tl_get(param, got));
    assert_memory_equal(got, ((float[]){0, 0, -0.5f, 0.5f, 0}), sizeof got);
    FREE_TILES(row, param);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(rotg_agrees_over_the_whole_range),
        DEVICE_TEST(rotmg_agrees),
        DEVICE_TEST(rotmg_keeps_the_weighted_length_through_any_rescaling),
        DEVICE_TEST(rotmg_writes_a_new_param),
    };
    return RUN_ON_DEVICE(tests);
}
