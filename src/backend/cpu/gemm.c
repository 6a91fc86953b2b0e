/* gemm by the host's BLAS, a block on each core. */
#include "ops/gemm.h"
#include "backend/cpu/blas.h"
#include "backend/cpu/device.h"
#include "blocks/cut.h"
#include <limits.h>

enum { GRAIN = 16, MOST_ROUNDS = 100 };
static const double round_nanoseconds = 1e8; /* between reports of progress */

typedef void gemm_routine(const char *, const char *, const int *, const int *, const int *,
                          const void *, const void *, const int *, const void *, const int *,
                          const void *, void *, const int *, size_t, size_t);
static tl_host_family routines = TL_HOST_FAMILY("gemm");

typedef struct {
    tl_blas_gemm gemm;
    gemm_routine *routine;
    tl_cut cut;
    int64_t batch_parts, first_task;
} product;

static void *at(const tl_blas_matrix *matrix, int64_t index, int64_t row, int64_t col) {
    const int64_t place = matrix->op == 'N' ? row + col * matrix->ld : col + row * matrix->ld;
    return (char *)matrix->array->data +
           (index * matrix->batch_stride + place) * tl_element_size(matrix->array->type);
}

static void multiply(const product *job, tl_interval matrices, tl_interval rows, tl_interval cols) {
    const tl_blas_gemm *gemm = &job->gemm;
    const int m = rows.count, n = cols.count, k = gemm->k;
    const int lda = gemm->a.ld, ldb = gemm->b.ld, ldc = gemm->c.ld;
    tl_enter_host_blas();
    for (int64_t index = matrices.first; m && n && index < matrices.first + matrices.count; index++)
        job->routine(&gemm->a.op, &gemm->b.op, &m, &n, &k, gemm->alpha->data,
                     at(&gemm->a, index, rows.first, 0), &lda, at(&gemm->b, index, 0, cols.first),
                     &ldb, gemm->beta->data, at(&gemm->c, index, rows.first, cols.first), &ldc, 1,
                     1);
    tl_leave_host_blas();
}

static void multiply_block(void *context, int64_t task) {
    const product *job = context;
    const tl_cut cut = job->cut;
    task += job->first_task;
    multiply(
        job,
        tl_cut_length(job->gemm.batch, job->batch_parts, task / cut.row_parts / cut.col_parts, 1),
        tl_cut_length(job->gemm.m, cut.row_parts, task % cut.row_parts, GRAIN),
        tl_cut_length(job->gemm.n, cut.col_parts, task / cut.row_parts % cut.col_parts, GRAIN));
}

static bool takes(const tl_blas_gemm *gemm) {
    double alpha[2];
    tl_load_number(gemm->type, gemm->alpha->data, alpha);
    return (alpha[0] != 0 || alpha[1] != 0) && /* some of OpenBLAS's kernels would read A and B */
           (gemm->m | gemm->n | gemm->k | gemm->a.ld | gemm->b.ld | gemm->c.ld) <= INT_MAX;
}

static tl_status host_gemm(const tl_run *run) {
    tl_queue *queue = tl_queue_of(run->dev);
    product job;
    const tl_blas_gemm *gemm = &job.gemm;
    if (!queue->has_vendor || !tl_as_blas_gemm(run->arrays, &job.gemm) || !takes(gemm) ||
        !(*(void **)&job.routine = tl_host_routine(&routines, gemm->type)))
        return TL_DECLINED;
    const double nanoseconds = run->call->nanoseconds;
    const int threads = tl_host_blas.one_thread ? tl_threads_for(queue, nanoseconds) : 1;
    const int64_t rounds = tl_wants_progress(run)
                               ? TL_MIN(1 + nanoseconds / threads / round_nanoseconds, MOST_ROUNDS)
                               : 1;
    if (threads * rounds == 1) {
        multiply(&job, (tl_interval){0, gemm->batch}, (tl_interval){0, gemm->m},
                 (tl_interval){0, gemm->n});
        return tl_progress(run, 1);
    }
    const int64_t blocks = threads * rounds;
    job.batch_parts = gemm->batch >= 4 * blocks ? blocks : gemm->batch;
    job.cut = tl_cut_matrix(gemm->m, gemm->n,
                            gemm->batch >= 4 * blocks || gemm->batch % blocks == 0 ? 1 : blocks);
    const int64_t tasks = job.batch_parts * job.cut.row_parts * job.cut.col_parts;
    for (int64_t round = 0; round < rounds; round++) {
        const tl_interval some = tl_cut_length(tasks, rounds, round, 1);
        job.first_task = some.first;
        tl_cpu_parallel(queue, threads, some.count, multiply_block, &job);
        TL_TRY(tl_progress(run, (round + 1.0) / rounds));
    }
    return TL_OK;
}

TL_BUILTIN_VARIANT(tl_op_gemm, "cpu", "host blas", host_gemm, 0, TL_CONJUGATES)
