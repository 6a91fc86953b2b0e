/* Portable kernels beside hand-written ones, and the automatic block shape beside a sweep. */
#include "direct/cases.h"
#include <math.h>

TL_DECLARE(bench_axpy);
TL_DECLARE(bench_stencil);
TL_DECLARE(bench_softsign);

static const char *const names[KERNELS] = {"axpy", "stencil", "softsign"};
/* Threads in a row and rows, for the sweeps. */
static const size_t shapes[][2] = {{64, 1}, {128, 1}, {256, 1}, {512, 1}, {1024, 1}, {16, 16},
                                   {32, 4}, {32, 8},  {32, 32}, {64, 4},  {64, 8},   {128, 2}};
enum { SMALLEST_LIMIT = 256 }; /* threads in a block that every GPU allows */

typedef struct {
    operands data;
    direct_kernel kernel;
    const size_t *shape; /* for the sides that do not choose their own */
} launches;

static void launch_tiller(const launches *job, const size_t *shape, long times) {
    const operands *data = &job->data;
    tl_kernel *const kernels[KERNELS] = {&bench_axpy, &bench_stencil, &bench_softsign};
    const tl_tile y =
        job->kernel == STENCIL ? tl_block(data->C, 1, 1, data->n - 2, data->n - 2) : data->C;
    tl_space space = job->kernel == AXPY ? tl_over((int64_t)data->n * data->n) : tl_each(y);
    if (shape)
        space = tl_in_blocks(space, shape[1], shape[0]);
    while (times--)
        tl_launch(data->dev, kernels[job->kernel], space, data->A, y);
    bench_must(tl_wait(data->dev));
}

static void automatic(void *context, long times) {
    launch_tiller(context, NULL, times);
}

static void fixed(void *context, long times) {
    launch_tiller(context, ((const launches *)context)->shape, times);
}

static void by_hand(void *context, long times) {
    const launches *job = context;
    const size_t n = job->data.n, *shape = job->shape;
    const size_t cols = job->kernel == STENCIL ? n - 2 : n * n;
    const size_t rows = job->kernel == STENCIL ? n - 2 : 1;
    const size_t blocks[2] = {(cols - 1) / shape[0] + 1, (rows - 1) / shape[1] + 1};
    while (times--)
        direct_launch(job->kernel, blocks, shape, n, job->data.direct_a, job->data.direct_c);
    direct_finish();
}

/* Leaves the side's fastest shape in the job. */
static void sweep(launches *job, bench_side *side, bool one_index) {
    tl_device_info info;
    bench_must(tl_describe(job->data.dev, &info));
    const bool takes_1024 = info.arch[0] || !info.is_gpu; /* CUDA, or a CPU */
    const size_t *best = NULL;
    double least = INFINITY;
    for (size_t s = 0; s < sizeof shapes / sizeof shapes[0]; s++) {
        job->shape = shapes[s];
        if ((one_index && shapes[s][1] > 1) ||
            (!takes_1024 && shapes[s][0] * shapes[s][1] > SMALLEST_LIMIT))
            continue;
        const double seconds = bench_time(side, job);
        if (seconds < least || !best) {
            least = seconds;
            best = job->shape;
        }
    }
    job->shape = best;
}

/* The peer, by_hand or fixed, gets its best shape. */
static void compare(tl_ctrl *dev, int n, bench_side *peer, const char *peer_name) {
    for (direct_kernel kernel = 0; kernel < KERNELS; kernel++) {
        launches job = {make_operands(dev, n), kernel, shapes[0]};
        (peer == fixed ? fixed : automatic)(&job, 1);
        by_hand(&job, 1);
        check_tile(&job.data, job.data.C, job.data.direct_c);
        sweep(&job, peer, kernel == AXPY || (kernel == SOFTSIGN && peer == by_hand));
        bench_print(bench_compare(automatic, peer, &job), "%s, n=%d, %s %zu x %zu", names[kernel],
                    n, peer_name, job.shape[1], job.shape[0]);
        free_operands(&job.data);
    }
}

void compare_kernels(tl_ctrl *dev, int n) {
    compare(dev, n, by_hand, "by hand in");
}

void compare_block_shapes(tl_ctrl *dev, int n) {
    compare(dev, n, fixed, "best block");
}
