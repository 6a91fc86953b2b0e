/* All that a test program needs:
 *
 *     static void scales(void **state) {
 *         tl_ctrl *dev = *state;
 *         test_matrix x = matrix_random(TL_F64, 1, 5, 7, MATRIX_ANY_VIEW);
 *         assert_ok(tl_scal(dev, 2, x.tile));
 *         oracle_scal(2, &x);
 *         assert_matrix_and_free(&x);
 *     }
 *     int main(void) {
 *         const struct CMUnitTest tests[] = {DEVICE_TEST(scales)};
 *         return RUN_ON_DEVICE(tests);
 *     }
 *
 * TL_TEST_SEED replays or varies a run, and TL_TEST_FILTER picks tests by a pattern with * and ?.
 */
#ifndef TILLER_TESTS_TEST_H
#define TILLER_TESTS_TEST_H

#include "support/check.h"
#include "support/fixture.h"
#include "support/gate.h"
#include "support/matrix.h"
#include "support/oracle.h"
#include "support/random.h"
#include "support/system.h"
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tiller/sim.h>
#include <tiller/tiller.h>

#endif
