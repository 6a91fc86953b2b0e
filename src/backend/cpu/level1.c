/* copy, axpy and dot by the host's BLAS, a stretch of the vectors on each core. In the rest of
 * level 1, Tiller's kernels are about as fast as OpenBLAS or much faster, and libraries disagree
 * about edge cases. */
#include "ops/level1.h"
#include "backend/cpu/rounds.h"
#include "blocks/cut.h"
#include "core/copy.h"
#include <limits.h>
#include <string.h>

enum { GRAIN = 64, MOST_PIECES = 256 };

typedef union {
    float narrow[2];
    double wide[2];
} any_float;

typedef struct {
    const tl_run *run;
    tl_blas_vectors vectors;
    union {
        void *any;
        void (*copy)(const int *, const void *, const int *, void *, const int *);
        void (*axpy)(const int *, const void *, const void *, const int *, void *, const int *);
        /* Dots go through CBLAS, since Fortran compilers differ in how they return results. */
        float (*narrow_dot)(int, const void *, int, const void *, int);
        double (*wide_dot)(int, const void *, int, const void *, int);
        void (*complex_dot)(int, const void *, int, const void *, int, void *);
    } routine;
    int count;
    any_float sums[MOST_PIECES];
} pieces;

static void run_piece(void *context, int64_t task) {
    pieces *job = context;
    const tl_kernel *operation = job->run->call->kernel;
    const tl_blas_vectors *vectors = &job->vectors;
    const tl_interval piece = job->count == 1 ? (tl_interval){0, vectors->n}
                                              : tl_cut_length(vectors->n, job->count, task, GRAIN);
    const int64_t skipped = piece.first * (int64_t)tl_element_size(vectors->type);
    const int n = piece.count, incx = vectors->incx, incy = vectors->incy;
    void *x = (char *)vectors->x + skipped * incx, *y = (char *)vectors->y + skipped * incy;
    any_float *sum = memset(&job->sums[task], 0, sizeof *sum);
    tl_enter_host_blas();
    if (operation == &tl_op_copy)
        job->routine.copy(&n, x, &incx, y, &incy);
    else if (operation == &tl_op_axpy)
        job->routine.axpy(&n, job->run->arrays[0].data, x, &incx, y, &incy);
    else if (vectors->type == TL_F32)
        sum->narrow[0] = job->routine.narrow_dot(n, x, incx, y, incy);
    else if (vectors->type == TL_F64)
        sum->wide[0] = job->routine.wide_dot(n, x, incx, y, incy);
    else
        job->routine.complex_dot(n, x, incx, y, incy, sum);
    tl_leave_host_blas();
}

/* For a job whose vectors are set. */
static tl_status run_pieces(const tl_run *run, pieces *job, tl_host_family *family) {
    const tl_blas_vectors *vectors = &job->vectors;
    tl_queue *queue = tl_queue_of(run->dev);
    /* Some libraries count the parts of complex elements in an int. */
    if (!queue->has_vendor || vectors->n * TL_MAX(vectors->incx, vectors->incy) > INT_MAX / 2 ||
        !(job->routine.any = tl_host_routine(family, vectors->type)))
        return TL_DECLINED;
    job->run = run;
    job->count = TL_MIN(tl_host_blas_threads(run), MOST_PIECES);
    tl_cpu_parallel(queue, job->count, job->count, run_piece, job);
    return TL_OK;
}

static tl_status run_on_pair(const tl_run *run, const tl_array *pair, tl_host_family *family) {
    pieces job;
    return tl_as_blas_vectors(&pair[0], &pair[1], &job.vectors) ? run_pieces(run, &job, family)
                                                                : TL_DECLINED;
}

static tl_status host_copy(const tl_run *run) {
    static tl_host_family family = TL_HOST_FAMILY("copy");
    return run_on_pair(run, run->arrays, &family);
}

static tl_status host_axpy(const tl_run *run) {
    static tl_host_family family = TL_HOST_FAMILY("axpy");
    return tl_is_known_nonzero(&run->arrays[0]) ? run_on_pair(run, &run->arrays[1], &family)
                                                : TL_DECLINED;
}

static bool could_fault(const tl_blas_vectors *pair) {
    return tl_is_complex(pair->type) && (pair->incx != 1 || pair->incy != 1) &&
           (tl_step_past_leaves_page(pair->type, pair->x, pair->n, pair->incx) ||
            tl_step_past_leaves_page(pair->type, pair->y, pair->n, pair->incy));
}

static tl_status host_dot(const tl_run *run) {
    static tl_host_family families[] = {
        {.names = {"cblas_sdot", "cblas_ddot", "cblas_cdotu_sub", "cblas_zdotu_sub"}},
        {.names = {"cblas_sdot", "cblas_ddot", "cblas_cdotc_sub", "cblas_zdotc_sub"}}};
    pieces job;
    if (!tl_as_blas_dot(run->arrays, &job.vectors) || could_fault(&job.vectors))
        return TL_DECLINED;
    TL_TRY(run_pieces(run, &job, &families[job.vectors.conjugates_x]));
    any_float *total = &job.sums[0];
    for (int k = 1; k < job.count; k++)
        for (int part = 0; part < 2; part++)
            if (tl_real_type(job.vectors.type) == TL_F32)
                total->narrow[part] += job.sums[k].narrow[part];
            else
                total->wide[part] += job.sums[k].wide[part];
    memcpy(run->arrays[2].data, total, tl_element_size(job.vectors.type));
    return TL_OK;
}

TL_BUILTIN_VARIANT(tl_op_copy, "cpu", "host blas", host_copy, 0, TL_ELEMENTWISE | TL_CONJUGATES)
TL_BUILTIN_VARIANT(tl_op_axpy, "cpu", "host blas", host_axpy, 0, TL_ELEMENTWISE | TL_CONJUGATES)
TL_BUILTIN_VARIANT(tl_op_dot, "cpu", "host blas", host_dot, 0, TL_CONJUGATES)
