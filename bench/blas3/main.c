/* Every level 3 routine beside the vendor's own on the same device or cores, worst ratio first.
 *
 *     level3-cpu [TYPES [ROUTINE [LARGE]]]       also level3-cuda and level3-opencl
 *
 * TYPES is some of "sdcz", and LARGE the largest order. Above 1, Tiller is the faster. */
#include "blas3/vendor.h"
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CASES = 512, SKIPPED = 77 };

const char *const routine_names[ROUTINES] = {"gemm",  "symm",  "hemm",   "syrk", "herk",
                                             "syr2k", "her2k", "gemmtr", "trmm", "trsm"};

typedef struct {
    tl_ctrl *dev;
    tl_tile A, B, C;
    vendor_call call;
} sides;

static struct outcome {
    bench_result result;
    char name[48];
} outcomes[MOST_CASES];
static int cases;

static tl_status call_once(const sides *job) {
    tl_ctrl *dev = job->dev;
    switch (job->call.routine) {
    case GEMM:
        return tl_gemm(dev, 1, job->A, job->B, 0, job->C);
    case SYMM:
        return tl_symm(dev, TL_LEFT, TL_LOWER, 1, job->A, job->B, 0, job->C);
    case HEMM:
        return tl_hemm(dev, TL_LEFT, TL_LOWER, 1, job->A, job->B, 0, job->C);
    case SYRK:
        return tl_syrk(dev, TL_LOWER, 1, job->A, 0, job->C);
    case HERK:
        return tl_herk(dev, TL_LOWER, 1, job->A, 0, job->C);
    case SYR2K:
        return tl_syr2k(dev, TL_LOWER, 1, job->A, job->B, 0, job->C);
    case HER2K:
        return tl_her2k(dev, TL_LOWER, 1, job->A, job->B, 0, job->C);
    case GEMMTR:
        return tl_gemmtr(dev, TL_LOWER, 1, job->A, job->B, 0, job->C);
    case TRMM:
        return tl_trmm(dev, TL_LEFT, TL_LOWER, TL_NON_UNIT, 1, job->A, job->C);
    default:
        return tl_trsm(dev, TL_LEFT, TL_LOWER, TL_NON_UNIT, 1, job->A, job->C);
    }
}

static void with_tiller(void *context, long times) {
    const sides *job = context;
    while (times--)
        call_once(job);
    bench_must(tl_wait(job->dev));
}

static void with_vendor(void *context, long times) {
    vendor_run(&((const sides *)context)->call, times);
}

static tl_tile random_matrix(tl_type type, int rows, int cols) {
    void *elements = bench_random(type, (size_t)rows * cols);
    const tl_tile tile = tl_new(type, cols, rows);
    bench_must(tl_set(tile, elements));
    free(elements);
    return tl_transposed(tile);
}

/* The largest difference between the parts of two tiles' first columns. */
static double difference(tl_tile ours, tl_tile theirs) {
    const bool narrow = ours.type == TL_F32 || ours.type == TL_C64;
    void *x = bench_random(ours.type, ours.rows), *y = bench_random(ours.type, ours.rows);
    bench_must(tl_get(tl_col(ours, 0), x));
    bench_must(tl_get(tl_col(theirs, 0), y));
    double most = 0;
    for (size_t k = 0; k < ours.rows * tl_type_size(ours.type) / (narrow ? 4 : 8); k++) {
        const double gap =
            narrow ? ((float *)x)[k] - ((float *)y)[k] : ((double *)x)[k] - ((double *)y)[k];
        most = isnan(gap) ? INFINITY : fmax(most, fabs(gap));
    }
    free(x);
    free(y);
    return most;
}

static void check_agreement(sides *job, const char *name) {
    const tl_tile theirs = random_matrix(job->C.type, job->call.m, job->call.n);
    bench_must(tl_copy(job->dev, job->C, theirs));
    bench_must(tl_device_array(job->dev, theirs, TL_INOUT, &job->call.c));
    with_tiller(job, 1);
    with_vendor(job, 1);
    const double gap = difference(job->C, theirs);
    if (gap > 1e-5 * job->call.k)
        bench_must(tl_fail(TL_TASK_FAILED, "%s: the two sides differ by %g", name, gap));
    tl_free(theirs);
}

static void compare(tl_ctrl *dev, routine which, tl_type type, int m, int n, int k) {
    const bool rank_2k = which == SYR2K || which == HER2K;
    sides job = {dev,
                 random_matrix(type, m, k),
                 random_matrix(type, rank_2k ? n : k, rank_2k ? k : n),
                 random_matrix(type, m, n),
                 {.routine = which, type, m, n, k}};
    if (which >= TRMM) { /* near the identity, so that C stays in range over many calls */
        bench_must(tl_scal(dev, 1e-12, job.A));
        bench_must(tl_fill(dev, 1, tl_diagonal(job.A)));
    }
    struct outcome *outcome = &outcomes[cases++];
    snprintf(outcome->name, sizeof outcome->name, "%c%s %d x %d, depth %d", "sdcz"[type - TL_F32],
             routine_names[which], m, n, k);
    bench_must(tl_get_native(dev, &job.call.native));
    bench_must(tl_device_array(dev, job.A, TL_IN, &job.call.a));
    bench_must(tl_device_array(dev, job.B, TL_IN, &job.call.b));
    check_agreement(&job, outcome->name);
    bench_must(tl_device_array(dev, job.C, TL_INOUT, &job.call.c));
    outcome->result = bench_compare(with_tiller, with_vendor, &job);
    tl_free(job.A);
    tl_free(job.B);
    tl_free(job.C);
}

static void compare_shapes(tl_ctrl *dev, routine which, tl_type type, int large) {
    for (int n = 16; n < large; n *= which == GEMM ? 2 : 8)
        compare(dev, which, type, n, n, n);
    compare(dev, which, type, large, large, large);
    const bool sided = which < SYRK || which >= TRMM;
    for (int thin = which == GEMM ? 1 : 16; thin <= 16; thin *= 4) {
        if (sided) {
            compare(dev, which, type, large, thin, large);
            compare(dev, which, type, thin, large, which == GEMM ? large : thin);
        }
        if (which == GEMM || !sided) {
            compare(dev, which, type, large, large, thin);
            compare(dev, which, type, thin, thin, 64 * large);
        }
    }
}

static int by_ratio(const void *a, const void *b) {
    const double x = ((const struct outcome *)a)->result.ratio;
    const double y = ((const struct outcome *)b)->result.ratio;
    return (x > y) - (x < y);
}

static void report(void) {
    qsort(outcomes, cases, sizeof *outcomes, by_ratio);
    int missed = 0;
    for (const struct outcome *each = outcomes; each < outcomes + cases; each++) {
        bench_print(each->result, "%s", each->name);
        missed +=
            each->result.ratio < 0.95 && each->result.seconds - each->result.peer_seconds > 5e-7;
    }
    printf("%d of %d cases are under 0.95 and more than 0.5 us behind\n", missed, cases);
}

int main(int argc, char **argv) {
    const char *types = argc > 1 ? argv[1] : "sdcz", *wanted = argc > 2 ? argv[2] : "all";
    tl_ctrl *dev = tl_open(vendor_device);
    tl_device_info info;
    if (tl_describe(dev, &info) != TL_OK) {
        printf("skipped: %s\n", tl_error());
        return SKIPPED;
    }
    printf("%s: %s; %s\n", info.name, info.model, info.libraries);
    const long large = argc > 3 ? strtol(argv[3], NULL, 10) : info.is_gpu ? 8192 : 1024;
    for (tl_type type = TL_F32; type <= TL_C128 && large >= 32 && large <= 32768; type++)
        for (routine which = 0; which < ROUTINES; which++) {
            const bool hermitian = which == HEMM || which == HERK || which == HER2K;
            if (strchr(types, "sdcz"[type - TL_F32]) && (!hermitian || type >= TL_C64) &&
                (strcmp(wanted, "all") == 0 || strcmp(wanted, routine_names[which]) == 0))
                compare_shapes(dev, which, type, (int)large);
        }
    bench_must(tl_close(dev));
    if (!cases) {
        fprintf(stderr, "usage: %s [some of sdcz [ROUTINE or all [LARGE, 32 to 32768]]]\n",
                argv[0]);
        return 2;
    }
    report();
    return 0;
}
