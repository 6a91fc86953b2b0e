/* tl_gemm against the naive product. */
#include "support/test.h"
#include <sys/mman.h>

typedef struct {
    test_matrix A, B, C;
} product;

static product make_product(tl_type type, int m, int n, int k, unsigned form) {
    test_case("gemm %s %dx%dx%d", tl_type_name(type), m, n, k);
    product p;
    p.A = matrix_random(type, 1, m, k, form);
    p.B = matrix_random(type, 1, k, n, form);
    p.C = matrix_random(type, 1, m, n, form);
    return p;
}

static void check_and_free(product *p) {
    assert_matrix_and_free(&p->C);
    assert_matrix_and_free(&p->A);
    assert_matrix_and_free(&p->B);
}

static void multiply(tl_ctrl *dev, test_value alpha, test_value beta, product *p) {
    const tl_type type = p->C.type;
    assert_ok(tl_gemm(dev, scalar_of(type, alpha), p->A.tile, p->B.tile, scalar_of(type, beta),
                      p->C.tile));
    oracle_gemm(alpha, &p->A, &p->B, beta, &p->C);
    check_and_free(p);
}

static test_value random_factor(tl_type type) {
    return random_one_in(2) ? random_between(-1, 1) : random_value(type);
}

/* A float type in turn, among those that the device has. */
static tl_type type_for(tl_ctrl *dev, int round) {
    const tl_type type = float_types[round % 4];
    return device_has_type(dev, type) ? type : float_types[round % 4 - 1];
}

static void any_shape_and_view(void **state) {
    static const int sizes[] = {0, 1, 1, 2, 3, 5, 7, 8, 15, 16, 17, 31, 32, 33, 47};
    for (int round = 0; round < 600; round++) {
        const tl_type type = type_for(*state, round);
        const int m = RANDOM_ITEM(sizes), n = RANDOM_ITEM(sizes), k = RANDOM_ITEM(sizes);
        product p = make_product(type, m, n, k, MATRIX_ANY_VIEW);
        const test_value alpha = random_one_in(2) ? 1 : random_factor(type);
        multiply(*state, alpha, random_factor(type), &p);
    }
}

static void large_and_skinny_shapes(void **state) {
    static const int shapes[][3] = {{129, 131, 67}, {257, 190, 33}, {2000, 3, 70}, {3, 2000, 70},
                                    {5, 6, 9000},   {300, 300, 1},  {1, 700, 300}, {700, 1, 300}};
    for (int round = 0; round < 2 * COUNT_OF(shapes); round++) {
        const int *shape = shapes[round / 2];
        const tl_type type = type_for(*state, round + round / 4);
        product p = make_product(type, shape[0], shape[1], shape[2],
                                 round % 2 ? MATRIX_ANY_VIEW : MATRIX_BLAS_VIEW);
        const test_value alpha = random_value(type);
        multiply(*state, alpha, random_value(type), &p);
    }
}

static void integers_are_exact(void **state) {
    for (int round = 0; round < 4; round++) {
        product p = make_product(type_for(*state, round), 70, 45, 90,
                                 MATRIX_ANY_VIEW | MATRIX_SMALL_INTEGERS);
        assert_ok(tl_gemm(*state, 2, p.A.tile, p.B.tile, -3, p.C.tile));
        oracle_gemm(2, &p.A, &p.B, -3, &p.C);
        memset(p.C.tolerance, 0, matrix_size(&p.C) * sizeof *p.C.tolerance);
        check_and_free(&p);
    }
}

static void batches_and_broadcasts(void **state) {
    for (int round = 0; round < 64; round++) {
        const tl_type type = type_for(*state, round);
        const int batch = random_between(2, 5), m = random_between(1, 20);
        const int n = random_between(1, 20), k = random_between(0, 20);
        test_case("batch %s %d of %dx%dx%d", tl_type_name(type), batch, m, n, k);
        product p;
        p.A = matrix_random(type, round & 4 ? 1 : batch, m, k, MATRIX_ANY_VIEW);
        p.B = matrix_random(type, round & 8 ? 1 : batch, k, n, MATRIX_ANY_VIEW);
        p.C = matrix_random(type, batch, m, n, MATRIX_ANY_VIEW);
        const test_value alpha = random_factor(type);
        multiply(*state, alpha, random_factor(type), &p);
    }
}

/* alpha and beta as numbers or as 1 x 1 tiles, by the bits of in_tiles. */
static void multiply_through_tiles(tl_ctrl *dev, test_value alpha, test_value beta, int in_tiles,
                                   product *p) {
    const tl_type type = p->C.type;
    const tl_tile pair = tl_new(type, 1, 2);
    const tl_scalar numbers[] = {scalar_of(type, alpha), scalar_of(type, beta)};
    tl_scalar factors[2];
    for (int k = 0; k < 2; k++) {
        assert_ok(tl_fill(dev, numbers[k], tl_col(pair, k)));
        factors[k] = in_tiles >> k & 1 ? TL_SCALAR(tl_col(pair, k)) : numbers[k];
    }
    assert_ok(tl_gemm(dev, factors[0], p->A.tile, p->B.tile, factors[1], p->C.tile));
    FREE_TILES(pair);
    oracle_gemm(alpha, &p->A, &p->B, beta, &p->C);
    check_and_free(p);
}

static void scalars_in_tiles(void **state) {
    for (int round = 0; round < 36; round++) {
        const tl_type type = type_for(*state, round);
        product p = make_product(type, 19, 34, round % 5 ? 11 : 0, MATRIX_ANY_VIEW);
        const test_value alpha = random_value(type);
        multiply_through_tiles(*state, alpha, random_value(type), 1 + round % 3, &p);
    }
}

static void zero_factors_hide_nan(void **state) {
    for (int round = 0; round < 96; round++) {
        const tl_type type = type_for(*state, round);
        const bool no_alpha = round / 16 % 3 != 0, no_beta = round / 16 % 3 != 1;
        product p = make_product(type, 21, 37, round < 48 ? 9 : 70, MATRIX_ANY_VIEW);
        if (no_alpha) {
            matrix_set_all(&p.A, NAN);
            matrix_set_all(&p.B, INFINITY);
        }
        if (no_beta)
            matrix_set_all(&p.C, NAN);
        multiply_through_tiles(*state, no_alpha ? 0 : 2, no_beta ? 0 : 0.5, round / 4 % 4, &p);
    }
}

static void nan_reaches_only_its_row(void **state) {
    for (int round = 0; round < 4; round++) {
        product p = make_product(type_for(*state, round), 35, 33, 37, MATRIX_BLAS_VIEW);
        MODEL(&p.A, 0, 34, 36) = NAN;
        matrix_store(&p.A);
        multiply(*state, 1, 1, &p);
    }
}

static void what_is_not_read_need_not_be_written(void **state) {
    const tl_tile blank = tl_new(TL_F32, 4, 4), C = tl_new(TL_F32, 4, 4);
    assert_ok(tl_gemm(*state, 0, blank, blank, 0, C));
    assert_all(C, 0);
    assert_refused(*state, tl_gemm(*state, 1, C, C, 1, blank), TL_UNWRITTEN, "C");
    FREE_TILES(blank, C);
}

static void output_may_overlap_inputs(void **state) {
    for (int round = 0; round < 24; round++) {
        const int n = round < 16 ? 9 : 100;
        product p = make_product(type_for(*state, round), n, n, n, MATRIX_ANY_VIEW);
        const bool left = round / 4 % 3 != 0, right = round / 4 % 3 != 1;
        const test_value beta = round % 3;
        if (left)
            oracle_copy(&p.C, &p.A);
        for (int k = 0; right && k < n * n; k++)
            p.B.model[k] = conjl(MODEL(&p.C, 0, k % n, k / n));
        matrix_store(&p.A);
        matrix_store(&p.B);
        assert_ok(tl_gemm(*state, 1, left ? p.C.tile : p.A.tile,
                          right ? tl_adjoint(p.C.tile) : p.B.tile, (double)creall(beta), p.C.tile));
        oracle_gemm(1, &p.A, &p.B, beta, &p.C);
        check_and_free(&p);
    }
}

static void blocks_of_one_matrix_and_its_own_element(void **state) {
    float m[3][3] = {{2, 1, 3}, {4, 10, 20}, {5, 30, 40}};
    const tl_tile M = tl_wrap(TL_F32, 3, 3, m);
    assert_ok(tl_gemm(*state, tl_element(M, 0, 0), tl_block(M, 1, 0, 2, 1), tl_block(M, 0, 1, 1, 2),
                      tl_element(M, 1, 1), tl_block(M, 1, 1, 2, 2)));
    FREE_TILES(M);
    const float wanted[3][3] = {{2, 1, 3}, {4, 108, 224}, {5, 310, 430}};
    assert_memory_equal(m, wanted, sizeof m);
}

static void bad_shapes_are_named(void **state) {
    tl_ctrl *dev = *state;
    const tl_tile A = tile_filled(dev, 3, 41, 1), B = tile_filled(dev, 57, 5, 1);
    const tl_tile C = tile_filled(dev, 3, 5, 7), fitting = tl_rows(B, 0, 41, 1);
    assert_refused(dev, tl_gemm(dev, 1, A, B, 0, C), TL_BAD_SHAPE, "gemm", "A", "41", "B", "57");
    assert_refused(dev, tl_gemm(dev, 0, A, B, 1, C), TL_BAD_SHAPE, "41", "57");
    assert_refused(dev, tl_gemm(dev, 1, A, fitting, 0, tl_transposed(C)), TL_BAD_SHAPE, "C");
    assert_refused(dev, tl_gemm(dev, 1, A, fitting, 0, tl_rows(C, 0, 0, 1)), TL_BAD_SHAPE, "C");
    assert_refused(dev, tl_gemm(dev, A, A, fitting, 0, C), TL_BAD_SHAPE, "alpha");
    assert_all(C, 7);

    const tl_tile two = tl_new_batch(TL_F32, 2, 3, 3), three = tl_new_batch(TL_F32, 3, 3, 3);
    assert_ok(tl_fill(dev, 1, two));
    assert_refused(dev, tl_gemm(dev, 1, two, two, 0, three), TL_BAD_SHAPE, "2", "3");
    assert_refused(dev, tl_gemm(dev, 1, two, two, 0, tl_matrix(three, 0)), TL_BAD_SHAPE, "2");
    FREE_TILES(A, B, C, two, three);
}

static void bad_types_are_named(void **state) {
    tl_ctrl *dev = *state;
    const tl_tile real = tile_filled(dev, 1, 1, 3), other = tl_new(TL_C64, 1, 1);
    const tl_tile record = tl_new(TL_STRUCT_OF_SIZE(12), 1, 1);
    assert_ok(tl_fill(dev, I, other));
    assert_ok(tl_discard(record));
    assert_refused(dev, tl_gemm(dev, 1, real, other, 0, real), TL_BAD_TYPE, "B", "c64", "f32");
    assert_refused(dev, tl_gemm(dev, 1, real, real, other, real), TL_BAD_TYPE, "beta");
    assert_refused(dev, tl_gemm(dev, 1, record, record, 0, record), TL_BAD_TYPE, "struct");
    assert_refused(dev, tl_gemm(dev, I, real, real, 0, real), TL_BAD_ARGUMENT, "alpha");
    assert_all(real, 3);
    FREE_TILES(real, other, record);
}

static void rows_may_be_more_than_32_bits_apart(void **state) {
    enum { N = 8, PAGE = 4096 };
    const tl_layout layout = {.rows = N, .cols = N, .ld = INT64_C(1) << 31};
    const size_t bytes = N * layout.ld * sizeof(float);
    float *cells = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (cells == MAP_FAILED)
        skip();
    for (int i = 0; i < N; i++) {
        assert_int_equal(mprotect(cells + i * layout.ld, PAGE, PROT_READ | PROT_WRITE), 0);
        for (int j = 0; j < N; j++)
            cells[i * layout.ld + j] = i + 1;
    }
    const tl_tile A = tl_wrap_as(TL_F32, layout, cells), C = tl_wrap_as(TL_F32, layout, cells + N);
    assert_ok(tl_gemm(*state, 1, A, A, 0, C));
    FREE_TILES(A, C);
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            assert_int_equal(cells[i * layout.ld + N + j], (i + 1) * N * (N + 1) / 2);
    munmap(cells, bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(any_shape_and_view),
        DEVICE_TEST(large_and_skinny_shapes),
        DEVICE_TEST(integers_are_exact),
        DEVICE_TEST(batches_and_broadcasts),
        DEVICE_TEST(scalars_in_tiles),
        DEVICE_TEST(zero_factors_hide_nan),
        DEVICE_TEST(nan_reaches_only_its_row),
        DEVICE_TEST(what_is_not_read_need_not_be_written),
        DEVICE_TEST(output_may_overlap_inputs),
        DEVICE_TEST(blocks_of_one_matrix_and_its_own_element),
        DEVICE_TEST(bad_shapes_are_named),
        DEVICE_TEST(bad_types_are_named),
        DEVICE_TEST(rows_may_be_more_than_32_bits_apart),
    };
    return RUN_ON_DEVICE(tests);
}
