/* Modular types, their scalars, and <tiller/modular.h>. */
#include "residues.h"

TL_DECLARE(every_function);

typedef unsigned __int128 wide;

static void assert_bad_type(tl_type type, const char *cause) {
    uint64_t element = 0;
    assert_int_equal(tl_type_size(type), 0);
    assert_error(tl_tile_status(tl_new(type, 1, 1)), TL_BAD_TYPE, cause);
    assert_error(tl_tile_status(tl_wrap(type, 1, 1, &element)), TL_BAD_TYPE, cause);
}

static void a_bad_modulus_is_named(void **state) {
    (void)state;
    assert_bad_type(tl_mod(TL_U32, 0), "at least 2");
    assert_bad_type(tl_mod(TL_U64, 1), "at least 2");
    assert_bad_type(tl_mod(TL_U64, (uint64_t)1 << 63), "below 2^63");
    assert_bad_type(tl_mod(TL_U32, (uint64_t)1 << 32), "needs TL_U64");
    assert_bad_type(tl_mod(TL_F64, 7), "TL_U32 or TL_U64");
}

static void types_tell_their_modulus(void **state) {
    (void)state;
    const tl_type narrow = tl_mod(TL_U32, UINT32_MAX), large = tl_mod(TL_U64, INT64_MAX);
    assert_int_equal(tl_type_modulus(narrow), UINT32_MAX);
    assert_int_equal(tl_type_modulus(large), INT64_MAX);
    assert_int_equal(tl_type_modulus(TL_U32), 0);
    assert_int_equal(tl_type_storage(narrow), TL_U32);
    assert_int_equal(tl_type_size(narrow), 4);
    assert_int_equal(tl_type_size(tl_mod(TL_U64, 13)), 8);
    assert_string_equal(tl_type_name(large), "u64 mod 9223372036854775807");
}

static void numbers_are_reduced_or_refused(void **state) {
    tl_ctrl *dev = *state;
    uint32_t x[4] = {0}, y[4];
    const tl_tile X = tl_wrap(tl_mod(TL_U32, 7), 1, 4, x), Y = tl_new(X.type, 1, 4);
    const tl_tile other = tl_new(tl_mod(TL_U32, 11), 1, 4);
    assert_ok(tl_fill(dev, -1, tl_element(X, 0, 0)));
    assert_ok(tl_fill(dev, INT64_MIN, tl_element(X, 0, 1)));
    assert_ok(tl_fill(dev, 100.0, tl_element(X, 0, 2)));
    assert_ok(tl_fill(dev, -14, tl_element(X, 0, 3)));
    assert_ok(tl_copy(dev, X, Y));
    assert_ok(tl_scal(dev, tl_element(X, 0, 2), Y));
    assert_ok(tl_get(Y, y));
    assert_memory_equal(y, ((uint32_t[]){5, 5, 4, 0}), sizeof y);
    assert_refused(dev, tl_scal(dev, 0.5, Y), TL_BAD_ARGUMENT, "0.5", "u32 mod 7");
    assert_refused(dev, tl_copy(dev, X, other), TL_BAD_TYPE, "u32 mod 7", "u32 mod 11");
    assert_ok(tl_free(X));
    assert_ok(tl_free(Y));
    assert_ok(tl_free(other));
    assert_memory_equal(x, ((uint32_t[]){6, 6, 2, 0}), sizeof x);
}

static void check_row(uint64_t p, uint64_t a, uint64_t b, const uint64_t *out) {
    test_case("p=%lu a=%lu b=%lu", p, a, b);
    const wide product = (wide)a * b % p, square = (wide)a * a % p;
    assert_int_equal(out[0], ((wide)a + b) % p);
    assert_int_equal(out[1], ((wide)a + p - b % p) % p);
    assert_int_equal(out[2], product);
    assert_int_equal(out[3], product);
    assert_int_equal(out[4], 5 * product % p);
    assert_true(common_factor(a, p) > 1 ? out[5] == 0 : out[5] < p && (wide)out[5] * a % p == 1);
    assert_int_equal(out[6], square * square % p * a % p);
    assert_int_equal(out[7], ((__int128)(int64_t)a % p + p) % p);
    assert_int_equal(out[8], p >> 32 ? 0 : (wide)(uint32_t)a * b % p);
}

static void kernels_compute_modulo_p(void **state) {
    enum { ROWS = 200, FUNCTIONS = 9 };
    uint64_t x[ROWS][2], out[ROWS][FUNCTIONS];
    for (int round = 0; round < 3 * 62; round++) {
        const uint64_t least = (uint64_t)2 << round / 3;
        const uint64_t p = least + (uint64_t[]){0, least - 1, random_bits() % least}[round % 3];
        for (int k = 0; k < 2 * ROWS; k++) {
            const uint64_t choices[] = {
                0, 1, p - 1, p, p / 2, UINT64_MAX, (uint64_t)1 << 63, random_bits() % p};
            x[k / 2][k % 2] = random_one_in(2) ? random_bits() : RANDOM_ITEM(choices);
        }
        const tl_tile X = tl_wrap(tl_mod(TL_U64, p), ROWS, 2, x);
        const tl_tile results = tl_wrap(X.type, ROWS, FUNCTIONS, out);
        assert_ok(tl_launch(*state, &every_function, tl_over(ROWS), X, results));
        assert_ok(tl_free(results));
        assert_ok(tl_free(X));
        for (int i = 0; i < ROWS; i++)
            check_row(p, x[i][0], x[i][1], out[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PLAIN_TEST(a_bad_modulus_is_named), PLAIN_TEST(types_tell_their_modulus),
        DEVICE_TEST(numbers_are_reduced_or_refused), DEVICE_TEST(kernels_compute_modulo_p)};
    return RUN_ON_DEVICE(tests);
}
