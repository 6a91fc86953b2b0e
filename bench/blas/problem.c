#include "problem.h"
#include <math.h>

enum { LARGE_BYTES = 128 << 20, WIDEST_BAND = 128 };

static blas_arguments sizes_for(const blas_routine *routine, tl_type type, problem_size size) {
    const int64_t most = LARGE_BYTES / tl_type_size(type);
    if (!routine_has(routine, "ABP"))
        return (blas_arguments){.n = size == SMALL ? 100 : size == MIDDLE ? 30000 : most};
    int64_t n = size == SMALL ? 16 : size == MIDDLE ? 300 : (int64_t)sqrt((double)most);
    const int64_t k = n / 4 < WIDEST_BAND ? n / 4 : WIDEST_BAND;
    if (size == LARGE && routine_has(routine, "B"))
        n = most / (2 * k + 1);
    if (size == LARGE && routine_has(routine, "P"))
        n = n * 7 / 5;
    return (blas_arguments){.m = n, .n = n, .kl = k, .ku = k};
}

static void store(tl_type type, void *array, int64_t index, double re, double im) {
    const int parts = type == real_type_of(type) ? 1 : 2;
    for (int part = 0; part < parts; part++)
        if (real_type_of(type) == TL_F32)
            ((float *)array)[parts * index + part] = (float)(part ? im : re);
        else
            ((double *)array)[parts * index + part] = part ? im : re;
}

/* Nearly the identity, and for rotm a rotation, so that nothing overflows or becomes subnormal. */
static void fill_matrix(const problem *job, blas_extents extents, void *A) {
    const blas_arguments *given = &job->given;
    static const double param[] = {-1, 0.6, -0.8, 0.8, 0.6};
    for (int64_t k = 0; k < extents.rows * extents.cols; k++)
        store(job->type, A, k, routine_has(job->routine, "p") ? param[k] : 1e-11, 1e-11);
    for (int64_t j = 0; j < given->n && routine_has(job->routine, "ABP"); j++) {
        const int64_t packed = given->uplo == TL_UPPER ? j * (j + 3) : j * (2 * given->n - j + 1);
        store(job->type, A,
              routine_has(job->routine, "P")
                  ? packed / 2
                  : j * extents.rows + (routine_has(job->routine, "B") ? extents.diagonal_row : j),
              1, 0);
    }
}

static tl_tile wrap(tl_type type, tl_order order, int64_t rows, int64_t cols, void *data) {
    return tl_wrap_as(type, (tl_layout){.order = order, .rows = rows, .cols = cols}, data);
}

static void make_tiles(problem *job, tl_order order) {
    static char *arrays[3];
    for (int k = 0; k < 3; k++)
        if (!arrays[k])
            arrays[k] = bench_random(TL_F64, LARGE_BYTES / sizeof(double));
    const blas_extents extents = extents_of(job->routine, &job->given);
    fill_matrix(job, extents, arrays[0]);
    for (int64_t k = 0; k < extents.x; k++)
        store(job->type, arrays[1], k, (double)(k * 7919 % 1013) / 1013 - 0.5, 0.25);
    for (int64_t k = 0; k < extents.y; k++)
        store(job->type, arrays[2], k, 0.5, -0.75);
    const tl_type result_type = result_type_of(job->routine, job->type);
    job->given.A = wrap(job->type, order, extents.rows, extents.cols, arrays[0]);
    job->given.x = tl_wrap(job->type, 1, extents.x, arrays[1]);
    job->given.y = tl_wrap(job->type, 1, extents.y, arrays[2]);
    job->given.result = tl_new(result_type ? result_type : job->type, 1, 1);
}

static double bytes_moved(const problem *job) {
    const blas_routine *routine = job->routine;
    const blas_extents extents = extents_of(routine, &job->given);
    const double share = routine_has(routine, "A") && routine_has(routine, "u") ? 0.5 : 1;
    const double elements[] = {share * extents.rows * extents.cols, extents.x, extents.y};
    double moved = 0;
    for (int k = 0; k < 3; k++)
        moved +=
            elements[k] *
            (strchr(routine->outputs, "Axy"[k]) && strcmp(routine->family, "copy") != 0 ? 2 : 1);
    return moved * tl_type_size(job->type);
}

problem problem_make(tl_ctrl *dev, const blas_routine *routine, tl_type type, problem_size size,
                     problem_variation variation) {
    problem job = {dev, routine, type, .given = sizes_for(routine, type, size)};
    job.given.uplo = variation == LOWER_TRANSPOSED ? TL_LOWER : TL_UPPER;
    job.given.trans = variation == LOWER_TRANSPOSED ? TL_TRANS : TL_NO_TRANS;
    const bool real = routine_has(routine, "r") || type == real_type_of(type);
    const double alpha = real && !routine_has(routine, "s") ? -1 : 0.6;
    job.given.alpha = tl_complex(alpha, real ? 0 : 0.8);
    job.given.beta = tl_complex(0.8, 0);
    store(type, job.alpha, 0, alpha, 0.8);
    store(type, job.beta, 0, 0.8, 0);
    make_tiles(&job, variation == ROW_MAJOR ? TL_ROW_MAJOR : TL_COL_MAJOR);
    job.by_columns = job.given;
    if (variation == ROW_MAJOR) {
        job.by_columns.uplo = TL_LOWER;
        job.by_columns.trans = TL_TRANS;
    }
    job.bytes = bytes_moved(&job);
    problem_run(&job, 1);
    return job;
}

void problem_free(problem *job) {
    const tl_tile tiles[] = {job->given.A, job->given.x, job->given.y, job->given.result};
    for (int k = 0; k < 4; k++)
        bench_must(tl_free(tiles[k]));
}

void problem_run(void *job, long times) {
    const problem *own = job;
    for (long k = 0; k < times; k++)
        own->routine->call(own->dev, &own->given);
    bench_must(tl_wait(own->dev));
}
