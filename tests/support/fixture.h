/* Running tests on the device that $TILLER_DEVICE names, or on "cpu". */
#ifndef TILLER_TESTS_FIXTURE_H
#define TILLER_TESTS_FIXTURE_H

#include "support/check.h"
#include <tiller/controller.h>

/* A test whose *state is a new controller, which must close without an error afterwards. */
#define DEVICE_TEST(function) cmocka_unit_test_setup_teardown(function, open_fixture, close_fixture)
/* A test that opens what it needs. */
#define PLAIN_TEST(function) cmocka_unit_test_setup_teardown(function, start_test, end_test)

#define RUN_TESTS(tests) run_test_table(tests, COUNT_OF(tests))
/* Exits as skipped if a CUDA or OpenCL device is missing, or fails under TL_TEST_NEED_DEVICE=1. */
#define RUN_ON_DEVICE(tests) (require_device(), RUN_TESTS(tests))

const char *device_under_test(void);
bool device_is(const char *backend);
/* Another controller on the device under test. */
tl_ctrl *open_device(void);
tl_ctrl *open_named(const char *name);
bool device_has_type(tl_ctrl *dev, tl_type type);

/* What tl_count has added since before. The two byte totals are the current ones. */
tl_counts counts_since(tl_counts before);
/* These many copies were made since before; on the CPU, none. */
#define assert_copies(before, up, down) check_copies(before, up, down, __FILE__, __LINE__)
void check_copies(tl_counts before, uint64_t up, uint64_t down, const char *file, int line);

void require_device(void);
int run_test_table(const struct CMUnitTest *tests, int count);
int start_test(void **state);
int end_test(void **state);
int open_fixture(void **state);
int close_fixture(void **state);

#endif
