/* The power loop on the CPU, beside the same program on OpenBLAS with its own threads; and the time
 * that Tiller adds to one small call. Usage: cpu-loop [N...] */
#include "timing.h"
#include <cblas.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

typedef struct {
    tl_ctrl *dev;
    int n;
    bool copies;
    float *a, *b, *c;
    tl_tile A, B, C;
} loop;

static void with_tiller(void *context, long times) {
    const loop *job = context;
    for (long k = 0; k < times; k++) {
        tl_gemm(job->dev, 1, job->A, job->B, 0, job->C);
        if (job->copies)
            tl_copy(job->dev, job->C, job->A);
    }
    bench_must(tl_wait(job->dev));
}

static void with_openblas(void *context, long times) {
    const loop *job = context;
    const int n = job->n;
    for (long k = 0; k < times; k++) {
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, job->a, n, job->b, n, 0,
                    job->c, n);
        if (job->copies)
            memcpy(job->a, job->c, sizeof(float) * n * n);
    }
}

static double peak_megabytes(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss / 1024.0;
}

static void compare(tl_ctrl *dev, int n, bool copies) {
    const size_t count = (size_t)n * n;
    loop job = {dev,
                n,
                copies,
                bench_random(TL_F32, count),
                bench_random(TL_F32, count),
                .c = bench_random(TL_F32, count)};
    /* Rows that sum to 1 keep the powers in range. */
    for (size_t k = 0; k < count; k++)
        job.a[k] = fabsf(job.a[k]), job.b[k] = 1.0f / n;
    job.A = tl_wrap(TL_F32, n, n, job.a);
    job.B = tl_wrap(TL_F32, n, n, job.b);
    job.C = tl_wrap(TL_F32, n, n, job.c);
    with_tiller(&job, 1);
    const double beyond_operands = peak_megabytes() - 3e-6 * sizeof(float) * count / 1.048576;
    bench_print(bench_compare(with_tiller, with_openblas, &job), "%s n=%d (+%.0f MiB)",
                copies ? "sgemm + copy" : "sgemm", n, beyond_operands);
    tl_free(job.A), tl_free(job.B), tl_free(job.C);
    free(job.a), free(job.b), free(job.c);
}

int main(int argc, char **argv) {
    tl_ctrl *dev = tl_open("cpu");
    tl_device_info info;
    bench_must(tl_describe(dev, &info));
    printf("%s; %s; %d cores\n", info.model, info.libraries, info.units);
    for (int k = 1; k < argc; k++)
        compare(dev, atoi(argv[k]), true);
    if (argc == 1) {
        compare(dev, 2, false);
        compare(dev, 16, false);
        for (int n = 1000; n <= 4000; n *= 2)
            compare(dev, n, true);
    }
    bench_must(tl_close(dev));
}
