/* Levels 1 and 2 on elements that lie more than 2^31 apart, in memory that is mostly untouched. */
#include "support/test.h"
#include <sys/mman.h>

#define FAR ((INT64_C(1) << 31) + 5)

static float *reserve(int64_t elements) {
    float *memory = mmap(NULL, elements * sizeof(float), PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        skip_program("the address space cannot be reserved");
    return memory;
}

/* The first leading dimension fits an int, though the last column's offset does not. */
static void a_leading_dimension_takes_offsets_past_2_to_the_31(void **state) {
    enum { N = 40 };
    tl_ctrl *dev = *state;
    const int64_t strides[] = {FAR / (N - 1) + 1, FAR};
    for (int k = 0; k < COUNT_OF(strides); k++) {
        const int64_t ld = strides[k], n = k ? 2 : N;
        float *a = reserve(n * ld);
        const tl_layout layout = {.order = TL_COL_MAJOR, .rows = n, .cols = n, .ld = ld};
        const tl_tile A = tl_wrap_as(TL_F32, layout, a), sum = tl_new(TL_F32, 1, 1);
        const tl_tile ones = tile_filled(dev, n, 1, 1), y = tl_new(TL_F32, n, 1);
        assert_ok(tl_ger(dev, 2, ones, ones, A));
        assert_ok(tl_gemv(dev, 1, A, ones, 0, y));
        assert_ok(tl_symv(dev, TL_LOWER, 1, A, ones, 1, y));
        assert_all(y, 4 * n);
        assert_ok(tl_copy(dev, ones, y));
        assert_ok(tl_trmv(dev, TL_UPPER, TL_NON_UNIT, A, y));
        assert_ok(tl_trsv(dev, TL_UPPER, TL_NON_UNIT, A, y));
        assert_all(y, 1);
        assert_ok(tl_axpy(dev, 3, ones, tl_row(A, 0)));
        assert_ok(tl_dot(dev, tl_row(A, 0), tl_diagonal(A), sum));
        assert_true(tl_value(sum) == 25 + 10 * (n - 1));
        FREE_TILES(A, sum, ones, y);
        assert_true(a[(n - 1) * ld] == 5 && a[(n - 1) * ld + n - 1] == 2 && a[ld - 1] == 0);
        munmap(a, n * ld * sizeof(float));
    }
}

/* Reading untouched pages takes no memory. A device would need a real copy. */
static void reductions_take_more_than_2_to_the_31_elements(void **state) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    skip();
#endif
    if (!device_is("cpu") || getenv("TILLER_VENDOR"))
        skip();
    float *x = reserve(FAR);
    madvise(x, FAR * sizeof(float), MADV_HUGEPAGE);
    x[1] = 3;
    x[FAR - 2] = -4;
    const tl_tile X = tl_wrap_const(TL_F32, 1, FAR, x);
    const tl_tile sum = tl_new(TL_F32, 1, 1), index = tl_new(TL_I64, 1, 1);
    assert_ok(tl_dot(*state, X, X, sum));
    assert_ok(tl_iamax(*state, X, index));
    assert_true(tl_value(sum) == 25 && tl_value(index) == FAR - 2);
    FREE_TILES(X, sum, index);
    munmap(x, FAR * sizeof(float));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(a_leading_dimension_takes_offsets_past_2_to_the_31),
        DEVICE_TEST(reductions_take_more_than_2_to_the_31_elements)};
    return RUN_ON_DEVICE(tests);
}
