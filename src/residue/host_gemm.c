/* gemm modulo p on the host, in place, for products too small or too thin for the engine. */
#include "backend/cpu/device.h"
#include "residue/modular_gemm.h"

#define INLINE static inline __attribute__((always_inline))

enum { NARROWEST = 8, WIDEST = 32, LEAST_DOT = 16 };

typedef struct {
    void *data;
    int64_t down, across;
} matrix;

typedef struct {
    matrix a, b, c;
    int64_t rows, cols, terms;
    uint64_t alpha, beta;
    tl_modulus modulus;
    enum { BY_STRIPS, BY_DOTS, BY_WIDE_SUMS } method; /* the first two are for p below 2^32 */
} product;

typedef void multiply_fn(const product *job, tl_interval rows, tl_interval cols);

/* From the sum of the terms modulo 2^64, and the sum of their upper halves. */
INLINE uint64_t narrow_total(uint64_t all, uint64_t upper, const product *job) {
    const uint64_t lower = all - (upper << 32);
    upper += lower >> 32;
    if (upper >> 32)
        upper = tl_mod_reduce(upper, job->modulus);
    return tl_mod_reduce(upper << 32 | (uint32_t)lower, job->modulus);
}

#define T           uint32_t
#define NAMED(name) name##_u32
#include "residue/host_gemm.inc"

#define T           uint64_t
#define NAMED(name) name##_u64
#include "residue/host_gemm.inc"

static matrix matrix_of(const tl_array *array, int64_t index, bool transposed) {
    const int64_t offset = array->batch > 1 ? index * array->batch_stride : 0;
    return (matrix){(char *)array->data + offset * (int64_t)tl_element_size(array->type),
                    transposed ? array->col_stride : array->row_stride,
                    transposed ? array->row_stride : array->col_stride};
}

typedef struct {
    const tl_array *arrays;
    multiply_fn *multiply;
    product common;
    bool transposed;
    int64_t batch_parts;
    tl_cut cut;
} dealt_product;

static void choose_method(dealt_product *job) {
    const tl_array *a = &job->arrays[TL_GEMM_A], *b = &job->arrays[TL_GEMM_B];
    const bool along_b = b->col_stride == 1 && b->cols >= NARROWEST;
    const bool along_a = a->row_stride == 1 && a->rows >= NARROWEST;
    const bool has_dots = a->col_stride == 1 && b->row_stride == 1 && a->cols >= LEAST_DOT;
    product *common = &job->common;
    job->transposed = along_a && (!along_b || a->rows > b->cols);
    common->rows = job->transposed ? b->cols : a->rows;
    common->cols = job->transposed ? a->rows : b->cols;
    common->terms = a->cols;
    common->method = (common->modulus.p | a->cols) >> 32 ? BY_WIDE_SUMS
                     : along_a || along_b                ? BY_STRIPS
                     : has_dots                          ? BY_DOTS
                                                         : BY_WIDE_SUMS;
}

static void multiply_matrices(const dealt_product *job, tl_interval matrices, tl_interval rows,
                              tl_interval cols) {
    product one = job->common;
    const bool transposed = job->transposed;
    for (int64_t index = matrices.first; index < matrices.first + matrices.count; index++) {
        one.a = matrix_of(&job->arrays[transposed ? TL_GEMM_B : TL_GEMM_A], index, transposed);
        one.b = matrix_of(&job->arrays[transposed ? TL_GEMM_A : TL_GEMM_B], index, transposed);
        one.c = matrix_of(&job->arrays[TL_GEMM_C], index, transposed);
        job->multiply(&one, rows, cols);
    }
}

static void multiply_block(void *context, int64_t task) {
    const dealt_product *job = context;
    const tl_cut cut = job->cut;
    multiply_matrices(job,
                      tl_cut_length(job->arrays[TL_GEMM_C].batch, job->batch_parts,
                                    task / cut.row_parts / cut.col_parts, 1),
                      tl_cut_length(job->common.rows, cut.row_parts, task % cut.row_parts, 1),
                      tl_cut_length(job->common.cols, cut.col_parts,
                                    task / cut.row_parts % cut.col_parts, NARROWEST));
}

static tl_status host_gemm(const tl_run *run) {
    tl_queue *queue = tl_queue_of(run->dev);
    const tl_group *group = queue->state;
    const tl_array *C = &run->arrays[TL_GEMM_C];
    dealt_product job;
    product *common = &job.common;
    job.arrays = run->arrays;
    job.multiply = (tl_type_storage(C->type) == TL_U32 ? by_isa_u32 : by_isa_u64)[group->isa];
    common->modulus = tl_modulus_of(tl_type_modulus(C->type));
    common->alpha =
        tl_reduced(tl_load_residue(C->type, run->arrays[TL_GEMM_ALPHA].data), common->modulus);
    common->beta =
        tl_reduced(tl_load_residue(C->type, run->arrays[TL_GEMM_BETA].data), common->modulus);
    choose_method(&job);
    const int threads =
        tl_threads_for(queue, (double)C->batch * C->rows * C->cols * (0.1 * common->terms + 2));
    if (threads == 1) {
        multiply_matrices(&job, (tl_interval){0, C->batch}, (tl_interval){0, common->rows},
                          (tl_interval){0, common->cols});
    } else {
        job.batch_parts = TL_MIN(C->batch, threads);
        job.cut = tl_cut_matrix(common->rows, common->cols, tl_pieces(threads, job.batch_parts));
        tl_cpu_parallel(queue, threads, job.batch_parts * job.cut.row_parts * job.cut.col_parts,
                        multiply_block, &job);
    }
    return tl_progress(run, 1);
}

TL_BUILTIN_VARIANT(tl_op_modular_gemm, "cpu", "plain", host_gemm, 0, TL_CONJUGATES)
