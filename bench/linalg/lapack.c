/* Determinants, solutions, inverses and eigenvalues in double, beside the same jobs on OpenBLAS's
 * threaded LAPACK. Both sides keep A, and both equilibrate and estimate the condition number for a
 * solution or an inverse.
 *
 *     lapack DEVICE rows|columns ORDER JOB...
 *     OPENBLAS_NUM_THREADS=4 lapack cpu:0-3 rows 2048 det solve inverse eigh eig
 *
 * The second argument is the layout of Tiller's matrix; LAPACK always gets its own. */
#include "timing.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each takes only pointers, and then the lengths of its characters. */
void dgetrf_(), dgetri_(), dgetrs_(), dgecon_(), dgeequb_(), dsyevd_(), dgeev_();
double dlange_();

enum { DET, SOLVE, INVERSE, EIGH, EIG, JOBS };
static const char *const jobs[JOBS] = {"det", "solve", "inverse", "eigh", "eig"};

typedef struct {
    int job, n;
    tl_ctrl *dev;
    tl_tile A, X, b, values;
    double *a, *copy, *work;
    int *pivots;
} contest;

static void by_tiller(void *context, long times) {
    const contest *run = context;
    const tl_tile x = tl_col(run->X, 0);
    tl_determinant det;
    while (times--) {
        bench_must(run->job == DET       ? tl_det(run->dev, run->A, &det)
                   : run->job == SOLVE   ? tl_solve(run->dev, run->A, run->b, x)
                   : run->job == INVERSE ? tl_inverse(run->dev, run->A, run->X)
                   : run->job == EIGH    ? tl_eigh(run->dev, TL_LOWER, run->A, x, NULL)
                                         : tl_eig(run->dev, run->A, run->values, NULL));
        bench_must(tl_wait(run->dev));
    }
}

static void lapack_once(const contest *run) {
    const int *n = &run->n, room = 256 * run->n + 10000, one = 1;
    double *a = run->copy, *x = run->work, *y = x + *n, *work = y + *n, figures[3], norm = 0;
    int info, *integers = run->pivots + *n;
    memcpy(a, run->a, sizeof *a * *n * *n);
    if (run->job == EIGH)
        dsyevd_("N", "L", n, a, n, x, work, &room, integers, n, &info, 1L, 1L);
    if (run->job == EIG)
        dgeev_("N", "N", n, a, n, x, y, x, n, x, n, work, &room, &info, 1L, 1L);
    if (run->job >= EIGH)
        return;
    if (run->job != DET) {
        dgeequb_(n, n, a, n, x, y, &figures[0], &figures[1], &figures[2], &info);
        norm = dlange_("1", n, n, a, n, work, 1L);
    }
    dgetrf_(n, n, a, n, run->pivots, &info);
    if (run->job != DET)
        dgecon_("1", n, a, n, &norm, figures, work, integers, &info, 1L);
    if (run->job == SOLVE)
        dgetrs_("N", n, &one, a, n, run->pivots, x, n, &info, 1L);
    if (run->job == INVERSE)
        dgetri_(n, a, n, run->pivots, work, &room, &info);
}

static void by_lapack(void *context, long times) {
    while (times--)
        lapack_once(context);
}

int main(int count, char **words) {
    const int n = count > 4 ? (int)strtol(words[3], NULL, 10) : 0;
    if (n < 1)
        bench_must(tl_fail(TL_BAD_ARGUMENT, "usage: lapack DEVICE rows|columns ORDER JOB..."));
    const size_t entries = (size_t)n * n;
    contest run = {.n = n,
                   .dev = tl_open(words[1]),
                   .a = bench_random(TL_F64, entries),
                   .copy = bench_random(TL_F64, entries),
                   .work = bench_random(TL_F64, 258 * (size_t)n + 10000),
                   .pivots = bench_random(TL_F32, 2 * (size_t)n),
                   .X = tl_new(TL_F64, n, n),
                   .values = tl_new(TL_C128, n, 1)};
    run.A = tl_wrap_const(TL_F64, n, n, run.a);
    run.b = tl_wrap_const(TL_F64, n, 1, run.a);
    if (strcmp(words[2], "columns") == 0) {
        run.A = tl_transposed(run.A);
        run.X = tl_transposed(run.X);
    }
    for (int k = 4; k < count; k++) {
        for (run.job = 0; run.job < JOBS && strcmp(words[k], jobs[run.job]) != 0;)
            run.job++;
        if (run.job == JOBS)
            bench_must(tl_fail(TL_BAD_ARGUMENT, "there is no job \"%s\"", words[k]));
        bench_print(bench_compare(by_tiller, by_lapack, &run), "%s n=%d by %s", words[k], n,
                    words[2]);
    }
    bench_must(tl_close(run.dev));
    return 0;
}
