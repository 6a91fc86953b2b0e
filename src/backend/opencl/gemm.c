/* gemm by CLBlast. */
#include "ops/gemm.h"
#include "backend/opencl/blas.h"
#include <limits.h>

/* Below this many multiplications, asking for the workspace's size costs more than it saves. */
static const double SMALL_PRODUCT = 128.0 * 128 * 128;

/* The arguments that CLBlast's three gemm functions share. */
#define SHAPE(gemm)                                                                                \
    CLBlastLayoutColMajor, tl_clblast_transpose(gemm->a.op), tl_clblast_transpose(gemm->b.op),     \
        gemm->m, gemm->n, gemm->k
#define PLACE(matrix)  matrix.array->offset, matrix.ld
#define MATRIX(matrix) matrix.array->buffer, PLACE(matrix)

static tl_status multiply_batch(cl_command_queue queue, const tl_blas_gemm *gemm) {
    const tl_clblast_number alpha = tl_clblast_scalar(gemm->alpha);
    const tl_clblast_number beta = tl_clblast_scalar(gemm->beta);
#define BATCH(T)                                                                                   \
    tl_clblast.CLBlast##T##gemmStridedBatched(SHAPE(gemm), alpha.T, MATRIX(gemm->a),               \
                                              gemm->a.batch_stride, MATRIX(gemm->b),               \
                                              gemm->b.batch_stride, beta.T, MATRIX(gemm->c),       \
                                              gemm->c.batch_stride, gemm->batch, &queue, NULL)
    return TL_CLBLAST("gemmStridedBatched", TL_BY_LETTER(gemm->type, BATCH));
}

static tl_status multiply(cl_command_queue queue, const tl_blas_gemm *gemm, cl_mem workspace) {
    const tl_clblast_number alpha = tl_clblast_scalar(gemm->alpha);
    const tl_clblast_number beta = tl_clblast_scalar(gemm->beta);
#define PRODUCT(T)                                                                                 \
    tl_clblast.CLBlast##T##gemmWithTempBuffer(SHAPE(gemm), alpha.T, MATRIX(gemm->a),               \
                                              MATRIX(gemm->b), beta.T, MATRIX(gemm->c), &queue,    \
                                              NULL, workspace)
    return TL_CLBLAST("gemm", TL_BY_LETTER(gemm->type, PRODUCT));
}

static tl_status workspace_bytes(cl_command_queue queue, const tl_blas_gemm *gemm, size_t *bytes) {
#define QUERY(T)                                                                                   \
    tl_clblast.CLBlast##T##GemmTempBufferSize(SHAPE(gemm), PLACE(gemm->a), PLACE(gemm->b),         \
                                              PLACE(gemm->c), &queue, bytes)
    return TL_CLBLAST("GemmTempBufferSize", TL_BY_LETTER(gemm->type, QUERY));
}

/* CLBlast would otherwise allocate its padded copies at each call, outside the pool. Where they do
 * not fit, Tiller's own kernel, which needs none, takes the call. */
static tl_status multiply_in_scratch(const tl_run *run, const tl_blas_gemm *gemm) {
    size_t bytes = 0;
    TL_TRY(workspace_bytes(run->native.stream, gemm, &bytes));
    if (bytes == 0)
        return multiply(run->native.stream, gemm, NULL);
    if (bytes > tl_queue_of(run->dev)->device->largest_allocation)
        return TL_DECLINED;
    const tl_tile scratch = tl_new(TL_U8, 1, (int64_t)bytes);
    tl_array workspace;
    tl_status status = tl_locate(scratch, &workspace);
    if (status == TL_OK)
        status = multiply(run->native.stream, gemm, workspace.buffer);
    else if (status == TL_NO_MEMORY)
        status = TL_DECLINED;
    tl_free(scratch);
    return status;
}

static bool within_reach(const tl_blas_gemm *gemm) {
    return tl_clblast_copies(gemm->m, gemm->n, gemm->k) < INT_MAX &&
           tl_clblast_reaches(gemm->a.array) && tl_clblast_reaches(gemm->b.array) &&
           tl_clblast_reaches(gemm->c.array);
}

/* The matrices of a batch lie along the slowest axis of one grid. */
static bool takes_batch(const tl_run *run, const tl_blas_gemm *gemm) {
    return gemm->batch <= tl_queue_of(run->dev)->device->most_blocks[0];
}

static tl_status clblast_gemm(const tl_run *run) {
    tl_blas_gemm gemm;
    if (!tl_clblast_serves(run, run->arrays[TL_GEMM_C].type) ||
        !tl_as_blas_gemm(run->arrays, &gemm) || !within_reach(&gemm))
        return TL_DECLINED;
    if (gemm.alpha->buffer || gemm.beta->buffer) /* CLBlast takes scalars only from the host */
        return TL_DECLINED;
    if (gemm.batch > 1)
        return takes_batch(run, &gemm) ? multiply_batch(run->native.stream, &gemm) : TL_DECLINED;
    if ((double)gemm.m * (double)gemm.n * (double)gemm.k < SMALL_PRODUCT)
        return multiply(run->native.stream, &gemm, NULL);
    TL_TRY(multiply_in_scratch(run, &gemm));
    /* Some drivers start nothing until asked, and the host could work meanwhile. */
    return TL_CL(clFlush, run->native.stream);
}

TL_BUILTIN_VARIANT(tl_op_gemm, "opencl", "clblast", clblast_gemm, 0, TL_CONJUGATES)
