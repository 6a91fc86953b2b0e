/* When a float product goes to the residue engine, and what the trace says about it. */
#include "ops/level3.h"
#include "residue/float_gemm.h"
#include "residue/float_lines.h"
#include "residue/plan.h"
#include <inttypes.h>

enum { LEAST_FORCED_LEVEL3 = 32 };

/* 0 if the integer units never pay. */
static int64_t least_size(tl_ctrl *dev, tl_type type) {
    const tl_integer_units *units = &tl_queue_of(dev)->integer_units;
    return tl_real_type(type) == TL_F32 ? units->single_from : units->double_from;
}

static int64_t least_fast_gemm(tl_ctrl *dev, tl_type type) {
    const tl_gemm_route route = tl_current_gemm_route();
    const int64_t size = route == TL_ROUTE_RESIDUE ? LEAST_FORCED_LEVEL3 : least_size(dev, type);
    return size && route != TL_ROUTE_VENDOR && !tl_is_replaying() ? size : INT64_MAX;
}

__attribute__((constructor(101))) static void tell_level3(void) {
    tl_least_fast_gemm = least_fast_gemm;
}

/* Encoding and decoding cost mk + kn + mn beside the product's mnk, so a shape counts as the cube
 * of its harmonic mean. */
static bool pays(const tl_run *run, int64_t least) {
    const tl_array *A = &run->arrays[TL_GEMM_A], *C = &run->arrays[TL_GEMM_C];
    const double m = (double)C->rows, n = (double)C->cols, k = (double)A->cols;
    const double parts = tl_is_complex(C->type) ? 2 : 1;
    return 3 * parts * m * n * k >= (double)least * (m * k + m * n + parts * n * k);
}

/* Null if nothing keeps the product from the engine. */
static const char *obstacle(const tl_run *run) {
    const tl_array *A = &run->arrays[TL_GEMM_A];
    if (tl_is_replaying())
        return "it is in a recorded sequence";
    if (!tl_queue_of(run->dev)->device->info.has_double)
        return "the guard needs double precision";
    if (A->cols * (tl_is_complex(A->type) ? 2 : 1) > TL_BYTE_DEPTH)
        return "its sums would overflow 32 bits";
    return NULL;
}

static void note_verdict(const tl_run *run, const tl_float_product *work) {
    int refusals = 0;
    for (int64_t k = 0; k < work->block_count; k++)
        refusals |= work->blocks[k].refusal;
    if (!refusals)
        tl_trace_note(run, "residues: planes %d, the error bound is proved",
                      work->engine.scheme.planes);
    else
        tl_trace_note(run, "float units for %" PRId64 " of %" PRId64 " blocks: %s",
                      work->refused_count, work->block_count,
                      refusals & TL_OUT_OF_RANGE ? "a row or column is not finite, or out of range"
                      : refusals & TL_BOUND_UNPROVED ? "the error bound is not proved"
                                                     : "integers would not multiply exactly");
}

static tl_status judge_matrix(const tl_run *run, tl_float_product *work, int64_t matrix) {
    if (matrix == 0)
        TL_TRY(tl_start_float_product(work, run));
    TL_TRY(tl_scale_float_product(work, matrix));
    TL_TRY(tl_guard_float_product(work));
    note_verdict(run, work);
    return TL_OK;
}

/* The vendor's product needs neither a workspace nor a compiler. */
static bool is_want_of_means(tl_status status) {
    return status == TL_NO_MEMORY || status == TL_COMPILE_FAILED || status == TL_UNSUPPORTED ||
           status == TL_NO_DEVICE;
}

static tl_status multiply(const tl_run *run, tl_float_product *work) {
    const int64_t batch = run->arrays[TL_GEMM_C].batch;
    for (int64_t matrix = 0; matrix < batch; matrix++) {
        const tl_status status = judge_matrix(run, work, matrix);
        if (matrix == 0 && is_want_of_means(status)) {
            tl_trace_note(run, "float units: %s", tl_error());
            return TL_DECLINED;
        }
        TL_TRY(status);
        if (batch == 1 && work->refused_count == work->block_count)
            return TL_DECLINED;
        TL_TRY(tl_finish_float_product(work));
        TL_TRY(tl_progress(run, (matrix + 1.0) / batch));
    }
    return TL_OK;
}

static tl_status guarded_gemm(const tl_run *run) {
    const tl_gemm_route route = tl_current_gemm_route();
    const int64_t least = least_size(run->dev, run->arrays[TL_GEMM_C].type);
    if (route != TL_ROUTE_RESIDUE && !least)
        return TL_DECLINED;
    const char *reason = route == TL_ROUTE_VENDOR ? "the route is set to vendor"
                         : route == TL_ROUTE_AUTO && !pays(run, least) ? "it is too small to gain"
                                                                       : obstacle(run);
    if (reason) {
        tl_trace_note(run, "float units: %s", reason);
        return TL_DECLINED;
    }
    if (!tl_may_wait())
        return TL_WOULD_WAIT;
    tl_float_product work;
    const tl_status status = multiply(run, &work);
    tl_end_float_product(&work);
    return status;
}

TL_BUILTIN_VARIANT(tl_op_gemm, "any", "residue engine", guarded_gemm, 2500, TL_CONJUGATES)
