// The public headers from C++, where overloads stand in for _Generic.
#include <tiller/sim.h>
#include <tiller/tiller.h>
#include <tiller/variant.h>

extern "C" {
#include "support/fixture.h"
}

TL_DECLARE(mix);

static void scalars_of_any_type(void **state) {
    tl_ctrl *dev = static_cast<tl_ctrl *>(*state);
    std::complex<float> x(1, 2);
    const tl_tile X = tl_wrap(TL_C64, 1, 1, &x);
    tl_scal(dev, std::complex<double>(0, 1), X);
    tl_scal(dev, -2, X);
    tl_scal(dev, 0.5f, X);
    tl_scal(dev, 3u, X);
    tl_scal(dev, X, X);
    assert_int_equal(tl_free(X), TL_OK);
    assert_true(x == std::complex<float>(27, -36));
}

static void launches_by_symbol_and_by_name(void **state) {
    tl_ctrl *dev = static_cast<tl_ctrl *>(*state);
    uint32_t y = 1;
    const tl_tile Y = tl_wrap(TL_U32, 1, 1, &y);
    tl_launch(dev, &mix, tl_over(1, 1), 5, Y, Y);
    tl_launch(dev, "mix", tl_each(Y), 6.0, Y, Y);
    assert_int_equal(tl_free(Y), TL_OK);
    assert_int_equal(y, 42);
}

int main() {
    const CMUnitTest tests[] = {DEVICE_TEST(scalars_of_any_type),
                                DEVICE_TEST(launches_by_symbol_and_by_name)};
    return RUN_ON_DEVICE(tests);
}
