/* A failure of each of the library's own calls to malloc, calloc and realloc, which the linker
 * sends here. */
#include "support/test.h"

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);

static _Atomic int64_t requests, first_failure, failures;

static bool fails(void) {
    const int64_t number = requests++ - first_failure;
    return number >= 0 && number < failures;
}

void *__wrap_malloc(size_t size) {
    return fails() ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size) {
    return fails() ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *memory, size_t size) {
    return fails() ? NULL : __real_realloc(memory, size);
}

static tl_status add_one(void *context, const tl_array *arrays) {
    (void)context;
    *(float *)arrays[0].data += 1;
    return TL_OK;
}

/* x = 2 (8 x + 1), by way of a sequence, a copy of an input, a part and a task. */
static tl_status run_program(float *x) {
    float pair[] = {2, 0};
    tl_ctrl *dev = tl_open(device_under_test());
    const tl_tile X = tl_wrap(TL_F32, 1, 1, x), two = tl_wrap_const(TL_F32, 1, 2, pair);
    const tl_tile work = tl_new(TL_F32, 1, 2), half = tl_part(tl_col(work, 1));
    tl_copy(dev, X, half);
    tl_record(dev);
    tl_gemm(dev, 1, half, tl_col(two, 0), 0, half);
    tl_sequence *doubling = tl_end_record(dev);
    tl_replay(dev, doubling, 3);
    tl_task(dev, "add one", add_one, NULL, 1, &(tl_use){half, TL_INOUT});
    tl_replay(dev, doubling, 1);
    tl_copy(dev, tl_col(work, 1), X);
    tl_free_sequence(doubling);
    tl_free(work);
    const tl_status status = tl_close(dev);
    if (status != TL_OK)
        assert_contains(tl_error(), "memory");
    const tl_status freed = tl_free(X);
    tl_free(two);
    return status != TL_OK ? status : freed;
}

static void each_request_fails_in_turn(void **state) {
    (void)state;
    tl_sim_delay(200); /* so that work is still on the stream at a failure */
    for (int lasting = 0; lasting < 2; lasting++) {
        int errors = 0;
        for (int64_t skip = 0, reached = true; reached; skip++) {
            test_case("from request %lld, %s", (long long)skip, lasting ? "all" : "one");
            const tl_counts before = tl_count();
            float x = 3;
            first_failure = requests + skip;
            failures = lasting ? INT64_MAX : 1;
            const tl_status status = run_program(&x);
            failures = 0;
            reached = requests > first_failure;
            errors += status != TL_OK;
            assert_true(x == 50 || (x == 3 && status != TL_OK && reached));
            assert_int_equal(tl_count().host_bytes, before.host_bytes);
            assert_int_equal(tl_count().device_bytes, before.device_bytes);
        }
        assert_true(errors >= 10);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {PLAIN_TEST(each_request_fails_in_turn)};
    /* A library is loaded once, and a failure there would be for good. */
    tl_close(tl_open(device_under_test()));
    return RUN_ON_DEVICE(tests);
}
