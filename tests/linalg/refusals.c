/* Bad arguments, entries that are not finite, cancelling and failing devices. */
#include "planted.h"

static void bad_arguments_are_named(void **state) {
    tl_ctrl *dev = *state;
    const tl_tile square = tile_filled(dev, 3, 3, 1), wide = tile_filled(dev, 2, 3, 1);
    const tl_tile integers = tl_new(TL_I32, 3, 3), batch = tl_new_batch(TL_F32, 2, 3, 3);
    const tl_tile composite = tl_new(tl_mod(TL_U64, 3215031751), 3, 3);
    tl_factors F;
    tl_determinant det;
    int64_t rank;
    assert_refused(dev, tl_rank(dev, integers, &rank), TL_BAD_TYPE, "i32");
    assert_refused(dev, tl_rank(dev, batch, &rank), TL_BAD_SHAPE, "2 x 3 x 3");
    assert_refused(dev, tl_det(dev, composite, &det), TL_BAD_TYPE, "prime", "3215031751");
    assert_refused(dev, tl_det(dev, wide, &det), TL_BAD_SHAPE, "2 x 3", "square");
    assert_refused(dev, tl_rank(dev, wide, NULL), TL_BAD_ARGUMENT, "null");
    assert_refused(dev, tl_solve(dev, wide, square, square), TL_BAD_SHAPE, "B is 3 x 3");
    assert_refused(dev, tl_inverse(dev, square, integers), TL_BAD_TYPE, "X is i32");
    assert_refused(dev, tl_eig(dev, square, tl_row(wide, 0), NULL), TL_BAD_TYPE, "values", "c64");
    assert_refused(dev, tl_charpoly(dev, square, tl_row(wide, 0)), TL_BAD_SHAPE, "1 x 4");
    assert_refused(dev, tl_factor(dev, square, &(tl_factor_options){.tolerance = NAN}, &F),
                   TL_BAD_ARGUMENT, "tolerance");
    assert_refused(dev, tl_rref(dev, &F, square), TL_BAD_ARGUMENT, "tl_factor failed");
    assert_ok(tl_record(dev));
    assert_error(tl_rank(dev, square, &rank), TL_BAD_STATE, "recorded");
    assert_null(tl_end_record(dev));
    assert_status(tl_wait(dev), TL_BAD_STATE);
    assert_error(tl_rank(NULL, square, &rank), TL_BAD_ARGUMENT, "null");
    assert_all(square, 1);
    FREE_TILES(square, wide, integers, batch, composite);
}

static void primes_are_told_from_composites(void **state) {
    (void)state;
    for (uint64_t n = 0; n < 5000; n++) {
        bool prime = n > 1;
        for (uint64_t d = 2; d * d <= n; d++)
            prime &= n % d != 0;
        assert_int_equal(tl_is_prime(n), prime);
    }
    assert_false(tl_is_prime(3825123056546413051)); /* passes for every base up to 23 */
    assert_true(tl_is_prime(9223372036854775783));
    assert_true(tl_is_prime(UINT64_MAX - 58));
}

static void nan_and_infinity_are_refused(void **state) {
    for (int round = 0; round < rounds_of(16); round++) {
        const tl_type type = float_type_for(*state, round);
        const int64_t n = random_between(1, 70);
        test_matrix A = well_conditioned(type, n, n), bad = well_conditioned(type, n, n);
        test_matrix values = zeros(unit_roundoff(type) > 1e-10 ? TL_C64 : TL_C128, n, 1);
        const long double odd = random_one_in(2) ? NAN : -INFINITY;
        bad.model[random_between(0, n * n - 1)] =
            type_is_complex(type) && random_one_in(2) ? __builtin_complex(1.0L, odd) : odd;
        matrix_store(&bad);
        tl_determinant det;
        int64_t rank;
        assert_error(tl_det(*state, bad.tile, &det), TL_NOT_FINITE, "not finite");
        assert_error(tl_rank(*state, bad.tile, &rank), TL_NOT_FINITE, "not finite");
        assert_error(tl_eig(*state, bad.tile, values.tile, NULL), TL_NOT_FINITE, "not finite");
        assert_error(tl_solve(*state, A.tile, bad.tile, bad.tile), TL_NOT_FINITE, "of B");
        FREE_MATRICES(&A, &bad, &values);
    }
}

static bool stop_half_way(void *last, const char *call, double fraction) {
    if (strcmp(call, "eliminate") == 0)
        *(double *)last = fraction;
    return *(double *)last < 0.5;
}

static void elimination_can_be_cancelled(void **state) {
    test_matrix A = well_conditioned(float_type_for(*state, 0), 300, 300);
    double last = 0;
    tl_determinant det;
    assert_ok(tl_on_progress(*state, stop_half_way, &last));
    assert_int_not_equal(tl_det(*state, A.tile, &det), TL_OK);
    assert_error(tl_wait(*state), TL_CANCELLED, "cancelled");
    assert_true(last >= 0.5 && last < 1);
    assert_matrix_and_free(&A);
}

/* Whichever step fails, a call that reports success has the right answer. */
static void no_fault_goes_unreported(void **state) {
    if (!device_is("sim"))
        skip();
    test_matrix A = matrix_from(TL_F64, 20, 20, wilkinson), X = zeros(TL_F64, 20, 1);
    test_matrix wanted = matrix_random(TL_F64, 1, 20, 1, 0), B = product_of(&A, &wanted);
    int failures = 0;
    for (int round = 0; round < 200; round++) {
        const tl_sim_step step = round % TL_SIM_STEPS;
        assert_ok(tl_discard(X.tile));
        tl_sim_fail(step, random_between(0, 60), 1);
        const tl_status status = tl_solve(*state, A.tile, B.tile, X.tile);
        const tl_status waited = tl_wait(*state);
        tl_sim_fail(step, 0, 0);
        if (status == TL_OK && waited == TL_OK)
            assert_near(&X, &wanted, allowance(&A));
        else
            failures++;
        assert_true(status < TL_SINGULAR);
    }
    assert_true(failures > 50);
    assert_ok(tl_discard(X.tile));
    FREE_MATRICES(&A, &X, &wanted, &B);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(bad_arguments_are_named), PLAIN_TEST(primes_are_told_from_composites),
        DEVICE_TEST(nan_and_infinity_are_refused), DEVICE_TEST(elimination_can_be_cancelled),
        DEVICE_TEST(no_fault_goes_unreported)};
    return RUN_ON_DEVICE(tests);
}
