#include "support/test.h"

#include "plain_c.h"

static void every_device_agrees_with_the_c_compiler(void **state) {
    double results[PLAIN_C_CASES] = {0};
    const tl_tile tile = tl_wrap(TL_F64, 1, PLAIN_C_CASES, results);
    const tl_tile wanted = tl_new(TL_U8, 1, PLAIN_C_CASES);
    assert_ok(tl_fill(*state, 1, wanted));
    assert_ok(tl_launch(*state, "evaluate", tl_each(tile), 2.5, true, wanted, tile));
    assert_ok(tl_wait(*state));
    FREE_TILES(tile, wanted);
    for (int k = 0; k < PLAIN_C_CASES; k++) {
        const double expected = plain_c(k, 2.5F);
        if (!(fabs(results[k] - expected) <= (k == 6 ? 1e-6 : 1e-14) * fabs(expected)))
            fail_test("case %d gave %.17g for %.17g", k, results[k], expected);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {DEVICE_TEST(every_device_agrees_with_the_c_compiler)};
    return RUN_ON_DEVICE(tests);
}
