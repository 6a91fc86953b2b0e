/* 10,000 small products on the CPU, beside LIBXSMM's generated kernels under OpenMP. */
#include "timing.h"
#include <libxsmm.h>
#include <math.h>
#include <stdlib.h>

enum { BATCH = 10000 };

typedef struct {
    tl_ctrl *dev;
    size_t bytes; /* of one matrix */
    char *a, *b, *c;
    tl_tile A, B, C;
    libxsmm_xmmfunction kernel;
} batch;

static void with_tiller(void *context, long times) {
    const batch *job = context;
    while (times--)
        tl_gemm(job->dev, 1, job->A, job->B, 0, job->C);
    bench_must(tl_wait(job->dev));
}

static void with_libxsmm(void *context, long times) {
    const batch *job = context;
    while (times--) {
#pragma omp parallel for schedule(static)
        for (size_t k = 0; k < BATCH; k++) /* it is column-major */
            job->kernel.xmm(job->b + k * job->bytes, job->a + k * job->bytes,
                            job->c + k * job->bytes);
    }
}

static double last_element(const batch *job) {
    const char *end = job->c + BATCH * job->bytes;
    return job->C.type == TL_F32 ? ((const float *)end)[-1] : ((const double *)end)[-1];
}

static void compare(tl_ctrl *dev, tl_type type, int n) {
    const size_t count = (size_t)BATCH * n * n;
    const int prefetch = LIBXSMM_PREFETCH_NONE;
    batch job = {dev, tl_type_size(type) * n * n, bench_random(type, count),
                 bench_random(type, count), .c = bench_random(type, count)};
    if (type == TL_F32)
        job.kernel.smm =
            libxsmm_smmdispatch(n, n, n, NULL, NULL, NULL, NULL, &(float){0}, NULL, &prefetch);
    else
        job.kernel.dmm =
            libxsmm_dmmdispatch(n, n, n, NULL, NULL, NULL, NULL, &(double){0}, NULL, &prefetch);
    if (!job.kernel.xmm)
        bench_must(tl_fail(TL_UNSUPPORTED, "LIBXSMM has no kernel for this CPU"));
    const tl_layout layout = {.rows = n, .cols = n, .batch = BATCH};
    job.A = tl_wrap_as(type, layout, job.a);
    job.B = tl_wrap_as(type, layout, job.b);
    job.C = tl_wrap_as(type, layout, job.c);
    with_tiller(&job, 1);
    const double ours = last_element(&job);
    with_libxsmm(&job, 1);
    if (!(fabs(ours - last_element(&job)) < 1e-4))
        bench_must(tl_fail(TL_TASK_FAILED, "the two sides differ at order %d", n));
    const bench_result result = bench_compare(with_tiller, with_libxsmm, &job);
    bench_print(result, "%s order %d, %.0f GB/s", tl_type_name(type), n,
                3e-9 * BATCH * job.bytes / result.seconds);
    tl_free(job.A), tl_free(job.B), tl_free(job.C);
    free(job.a), free(job.b), free(job.c);
}

enum { STREAM_LENGTH = 1 << 24 };

/* Two arrays are read and one is written, as in a batch. */
static void stream(void *context, long times) {
    double *x = context, *y = x + STREAM_LENGTH, *z = y + STREAM_LENGTH;
    while (times--) {
#pragma omp parallel for simd schedule(static)
        for (size_t k = 0; k < STREAM_LENGTH; k++)
            z[k] = x[k] + y[k];
    }
}

int main(void) {
    void *arrays = bench_random(TL_F64, 3 * STREAM_LENGTH);
    printf("memory gives %.0f GB/s\n",
           3e-9 * STREAM_LENGTH * sizeof(double) / bench_time(stream, arrays));
    free(arrays);
    static const int orders[] = {8, 11, 12, 16, 20, 24, 27, 32};
    tl_ctrl *dev = tl_open("cpu");
    printf("LIBXSMM generates for %s\n", libxsmm_get_target_arch());
    for (tl_type type = TL_F32; type <= TL_F64; type++)
        for (size_t k = 0; k < sizeof orders / sizeof *orders; k++)
            compare(dev, type, orders[k]);
    bench_must(tl_close(dev));
    return 0;
}
