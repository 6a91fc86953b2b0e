/* Portable kernels on the CPU, beside the same loops in OpenMP. Usage: cpu-kernels [DEVICE] */
#include "by_hand.h"
#include "timing.h"
#include <stdlib.h>

TL_DECLARE(bench_axpy);
TL_DECLARE(bench_stencil);
TL_DECLARE(bench_sigmoid);

typedef struct {
    tl_ctrl *dev;
    enum { AXPY, STENCIL, SIGMOID, KERNELS } kernel;
    long n;
    float *x, *y;
    tl_tile X, Y;
} job;

static void with_tiller(void *context, long times) {
    const job *j = context;
    const tl_tile inner = tl_block(j->Y, 1, 1, j->n - 2, j->n - 2);
    for (long k = 0; k < times; k++)
        if (j->kernel == AXPY)
            tl_launch(j->dev, &bench_axpy, tl_each(j->Y), 1e-3, j->X, j->Y);
        else if (j->kernel == STENCIL)
            tl_launch(j->dev, &bench_stencil, tl_each(inner), j->X, inner);
        else
            tl_launch(j->dev, &bench_sigmoid, tl_each(j->Y), j->X, j->Y);
    bench_must(tl_wait(j->dev));
}

static void by_hand(void *context, long times) {
    const job *j = context;
    for (long k = 0; k < times; k++)
        if (j->kernel == AXPY)
            axpy_by_hand(j->n * j->n, 1e-3f, j->x, j->y);
        else if (j->kernel == STENCIL)
            stencil_by_hand(j->n, j->x, j->y);
        else
            sigmoid_by_hand(j->n * j->n, j->x, j->y);
}

int main(int argc, char **argv) {
    static const char *const names[] = {"axpy", "stencil", "sigmoid"};
    static const long sizes[] = {32, 131, 500, 1777, 6000};
    job j = {.dev = tl_open(argc > 1 ? argv[1] : "cpu")};
    for (size_t size = 0; size < sizeof sizes / sizeof *sizes; size++) {
        j.n = sizes[size];
        j.X = tl_wrap_const(TL_F32, j.n, j.n, j.x = bench_random(TL_F32, j.n * j.n));
        j.Y = tl_wrap(TL_F32, j.n, j.n, j.y = bench_random(TL_F32, j.n * j.n));
        for (j.kernel = 0; j.kernel < KERNELS; j.kernel++)
            bench_print(bench_compare(with_tiller, by_hand, &j), "%s %ld x %ld", names[j.kernel],
                        j.n, j.n);
        tl_free(j.X), tl_free(j.Y);
        free(j.x), free(j.y);
    }
    bench_must(tl_close(j.dev));
}
