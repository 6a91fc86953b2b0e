/* Comparisons with the vendor's BLAS. */
#include "direct/cases.h"
#include <stdlib.h>
#include <string.h>

enum { POWER = 3 };

static void step(tl_ctrl *dev, tl_tile A, tl_tile B, tl_tile C) {
    tl_gemm(dev, 1, A, B, 0, C);
    tl_copy(dev, C, A);
}

static void tiller_loop(void *context, long times) {
    const operands *data = context;
    while (times--)
        step(data->dev, data->A, data->B, data->C);
    bench_must(tl_wait(data->dev));
}

static void direct_loop(void *context, long times) {
    const operands *data = context;
    while (times--) {
        direct_gemm(data->n, data->direct_a, data->direct_b, data->direct_c);
        direct_copy(data->n, data->direct_c, data->direct_a);
    }
    direct_finish();
}

static void tiller_products(void *context, long times) {
    const operands *data = context;
    while (times--)
        tl_gemm(data->dev, 1, data->A, data->B, 0, data->C);
    bench_must(tl_wait(data->dev));
}

static void direct_products(void *context, long times) {
    const operands *data = context;
    while (times--)
        direct_gemm(data->n, data->direct_a, data->direct_b, data->direct_c);
    direct_finish();
}

/* data is the first member of the sides' context, and their result is C. */
static void compare(const char *name, bench_side *tiller, bench_side *direct, operands *data) {
    tiller(data, 3);
    direct(data, 3);
    check_tile(data, data->C, data->direct_c);
    bench_print(bench_compare(tiller, direct, data), "%s, n=%d", name, data->n);
    free_operands(data);
}

void compare_loop(tl_ctrl *dev, int n) {
    operands data = make_operands(dev, n);
    compare("resident gemm + copy", tiller_loop, direct_loop, &data);
}

void compare_small_calls(tl_ctrl *dev, int n) {
    operands data = make_operands(dev, n);
    compare("one small gemm", tiller_products, direct_products, &data);
}

void compare_own_product(tl_ctrl *dev, int n) {
    setenv("TILLER_VENDOR", "off", true);
    tl_ctrl *own = tl_open(tl_device_name(dev));
    unsetenv("TILLER_VENDOR");
    operands data = make_operands(own, n);
    compare("Tiller's own gemm", tiller_products, direct_products, &data);
    bench_must(tl_close(own));
}

typedef struct {
    operands data;
    tl_sequence *step;
} recorded;

static void tiller_replay(void *context, long times) {
    const recorded *loop = context;
    tl_replay(loop->data.dev, loop->step, times);
    bench_must(tl_wait(loop->data.dev));
}

void compare_replay(tl_ctrl *dev, int n) {
    recorded loop = {.data = make_operands(dev, n)};
    tl_record(dev);
    step(dev, loop.data.A, loop.data.B, loop.data.C);
    loop.step = tl_end_record(dev);
    compare("replayed gemm + copy", tiller_replay, direct_loop, &loop.data);
    tl_free_sequence(loop.step);
}

static void tiller_program(void *context, long times) {
    const operands *data = context;
    while (times--) {
        const tl_tile A = tl_wrap(TL_F32, data->n, data->n, data->a);
        const tl_tile B = tl_wrap(TL_F32, data->n, data->n, data->b);
        const tl_tile C = tl_new(TL_F32, data->n, data->n);
        for (int k = 0; k < POWER; k++)
            step(data->dev, A, B, C);
        tl_free(C);
        bench_must(tl_free(A));
        tl_free(B);
    }
}

/* It is spared the allocations, since Tiller's pool is warm too. */
static void direct_program(void *context, long times) {
    const operands *data = context;
    while (times--) {
        direct_upload(data->direct_a, data->a, data->bytes);
        direct_upload(data->direct_b, data->b, data->bytes);
        direct_loop(context, POWER);
        direct_download(data->a, data->direct_a, data->bytes);
    }
}

void compare_program(tl_ctrl *dev, int n) {
    operands data = make_operands(dev, n), twin = data;
    twin.a = memcpy(bench_random(TL_F32, (size_t)n * n), data.a, data.bytes);
    tiller_program(&data, 1);
    direct_program(&twin, 1);
    check_agreement(n, data.a, twin.a);
    bench_print(bench_compare(tiller_program, direct_program, &data), "whole program, k=%d, n=%d",
                POWER, n);
    free(twin.a);
    free_operands(&data);
}
