/* Level 1 by the host's BLAS, a stretch of the vectors on each core. nrm2, iamax and the dots in
 * mixed precision are left to Tiller's kernels: libraries disagree about their results. */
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

typedef struct pieces pieces;
typedef void piece_fn(const pieces *job, int n, void *x, int incx, void *y, int incy,
                      any_float *sum);

struct pieces {
    tl_blas_vectors vectors;
    const tl_array *scalars;
    piece_fn *function;
    union {
        void *any;
        void (*pair)(const int *, void *, const int *, void *, const int *);
        void (*scal)(const int *, const void *, void *, const int *);
        void (*axpy)(const int *, const void *, const void *, const int *, void *, const int *);
        void (*rot)(const int *, void *, const int *, void *, const int *, const void *,
                    const void *);
        /* Results come through CBLAS, since Fortran compilers differ in how they return them. */
        float (*narrow_dot)(int, const void *, int, const void *, int);
        double (*wide_dot)(int, const void *, int, const void *, int);
        void (*complex_dot)(int, const void *, int, const void *, int, void *);
        float (*narrow_asum)(int, const void *, int);
        double (*wide_asum)(int, const void *, int);
    } routine;
    int count;
    any_float sums[MOST_PIECES];
};

#define PIECE(name)                                                                                \
    static void name(const pieces *job, int n, void *x, int incx, void *y __attribute__((unused)), \
                     int incy __attribute__((unused)), any_float *sum __attribute__((unused)))

PIECE(pair_piece) {
    job->routine.pair(&n, x, &incx, y, &incy);
}

PIECE(scal_piece) {
    job->routine.scal(&n, job->scalars[0].data, x, &incx);
}

PIECE(axpy_piece) {
    job->routine.axpy(&n, job->scalars[0].data, x, &incx, y, &incy);
}

PIECE(rot_piece) {
    job->routine.rot(&n, x, &incx, y, &incy, job->scalars[0].data, job->scalars[1].data);
}

PIECE(dot_piece) {
    if (job->vectors.type == TL_F32)
        sum->narrow[0] = job->routine.narrow_dot(n, x, incx, y, incy);
    else if (job->vectors.type == TL_F64)
        sum->wide[0] = job->routine.wide_dot(n, x, incx, y, incy);
    else
        job->routine.complex_dot(n, x, incx, y, incy, sum);
}

PIECE(asum_piece) {
    if (tl_real_type(job->vectors.type) == TL_F32)
        sum->narrow[0] = job->routine.narrow_asum(n, x, incx);
    else
        sum->wide[0] = job->routine.wide_asum(n, x, incx);
}

static void run_piece(void *context, int64_t task) {
    pieces *job = context;
    const tl_blas_vectors *vectors = &job->vectors;
    const tl_interval piece = job->count == 1 ? (tl_interval){0, vectors->n}
                                              : tl_cut_length(vectors->n, job->count, task, GRAIN);
    const int64_t skipped = piece.first * (int64_t)tl_element_size(vectors->type);
    job->sums[task] = (any_float){.wide = {0, 0}};
    tl_enter_host_blas();
    job->function(job, piece.count, (char *)vectors->x + skipped * vectors->incx, vectors->incx,
                  (char *)vectors->y + skipped * vectors->incy, vectors->incy, &job->sums[task]);
    tl_leave_host_blas();
}

/* For a job whose vectors are set. */
static tl_status run_pieces(const tl_run *run, pieces *job, tl_host_family *family,
                            piece_fn *function) {
    const tl_blas_vectors *vectors = &job->vectors;
    tl_queue *queue = tl_queue_of(run->dev);
    /* Some libraries count the parts of complex elements in an int. */
    if (!queue->has_vendor || vectors->n * TL_MAX(vectors->incx, vectors->incy) > INT_MAX / 2 ||
        !family->names[vectors->type - TL_F32] ||
        !(job->routine.any = tl_host_routine(family, vectors->type)))
        return TL_DECLINED;
    job->scalars = run->arrays;
    job->function = function;
    job->count = TL_MIN(tl_host_blas_threads(run), MOST_PIECES);
    tl_cpu_parallel(queue, job->count, job->count, run_piece, job);
    return TL_OK;
}

/* The vectors are operands x and y, which may be the same one. */
static tl_status run_on(const tl_run *run, int x, int y, tl_host_family *family, piece_fn *function,
                        pieces *job) {
    return tl_as_blas_vectors(&run->arrays[x], &run->arrays[y], &job->vectors)
               ? run_pieces(run, job, family, function)
               : TL_DECLINED;
}

static tl_status apply(const tl_run *run, int x, int y, tl_host_family *family,
                       piece_fn *function) {
    pieces job;
    return run_on(run, x, y, family, function, &job);
}

static void add_up(pieces *job, const tl_array *result) {
    any_float *total = &job->sums[0];
    for (int k = 1; k < job->count; k++)
        for (int part = 0; part < 2; part++)
            if (tl_real_type(result->type) == TL_F32)
                total->narrow[part] += job->sums[k].narrow[part];
            else
                total->wide[part] += job->sums[k].wide[part];
    memcpy(result->data, total, tl_element_size(result->type));
}

static tl_status host_copy(const tl_run *run) {
    static tl_host_family family = TL_HOST_FAMILY("copy");
    return apply(run, 0, 1, &family, pair_piece);
}

static tl_status host_swap(const tl_run *run) {
    static tl_host_family family = TL_HOST_FAMILY("swap");
    return apply(run, 0, 1, &family, pair_piece);
}

static tl_status host_scal(const tl_run *run) {
    static tl_host_family family = TL_HOST_FAMILY("scal");
    return tl_is_known_nonzero(run->arrays) ? apply(run, 1, 1, &family, scal_piece) : TL_DECLINED;
}

static tl_status host_axpy(const tl_run *run) {
    static tl_host_family family = TL_HOST_FAMILY("axpy");
    return tl_is_known_nonzero(run->arrays) ? apply(run, 1, 2, &family, axpy_piece) : TL_DECLINED;
}

static tl_status host_rot(const tl_run *run) {
    static tl_host_family family = {.names = {"srot_", "drot_", "csrot_", "zdrot_"}};
    return apply(run, 2, 3, &family, rot_piece);
}

static tl_status host_dot(const tl_run *run) {
    static tl_host_family families[] = {
        {.names = {"cblas_sdot", "cblas_ddot", "cblas_cdotu_sub", "cblas_zdotu_sub"}},
        {.names = {NULL, NULL, "cblas_cdotc_sub", "cblas_zdotc_sub"}}};
    pieces job;
    if (!tl_as_blas_dot(run->arrays, &job.vectors))
        return TL_DECLINED;
    TL_TRY(run_pieces(run, &job, &families[job.vectors.conjugates_x], dot_piece));
    add_up(&job, &run->arrays[2]);
    return TL_OK;
}

static tl_status host_asum(const tl_run *run) {
    static tl_host_family family = {
        .names = {"cblas_sasum", "cblas_dasum", "cblas_scasum", "cblas_dzasum"}};
    pieces job;
    TL_TRY(run_on(run, 0, 0, &family, asum_piece, &job));
    add_up(&job, &run->arrays[1]);
    return TL_OK;
}

TL_BUILTIN_VARIANT(tl_op_copy, "cpu", "host blas", host_copy, 0, TL_ELEMENTWISE | TL_CONJUGATES)
TL_BUILTIN_VARIANT(tl_op_swap, "cpu", "host blas", host_swap, 0, TL_ELEMENTWISE | TL_CONJUGATES)
TL_BUILTIN_VARIANT(tl_op_scal, "cpu", "host blas", host_scal, 0, TL_ELEMENTWISE | TL_CONJUGATES)
TL_BUILTIN_VARIANT(tl_op_axpy, "cpu", "host blas", host_axpy, 0, TL_ELEMENTWISE | TL_CONJUGATES)
TL_BUILTIN_VARIANT(tl_op_rot, "cpu", "host blas", host_rot, 0, TL_ELEMENTWISE | TL_CONJUGATES)
TL_BUILTIN_VARIANT(tl_op_dot, "cpu", "host blas", host_dot, 0, TL_CONJUGATES)
TL_BUILTIN_VARIANT(tl_op_asum, "cpu", "host blas", host_asum, 0, TL_CONJUGATES)
