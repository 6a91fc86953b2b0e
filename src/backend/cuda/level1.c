/* Level 1 by cuBLAS. nrm2 and iamax are left to Tiller's kernels, since cuBLAS promises nothing
 * about Inf and NaN in them. */
#include "ops/level1.h"
#include "backend/cuda/blas.h"
#include "core/copy.h"

#define X v.x, v.incx
#define Y v.y, v.incy

/* The vectors are the operands after the scalars, and before the result, if any. */
static tl_status begin(const tl_run *run, int scalars, bool has_result, tl_blas_vectors *vectors,
                       tl_cublas_call *call) {
    const tl_array *arrays = run->arrays;
    if (!tl_as_blas_vectors(&arrays[scalars], &arrays[run->call->count - 1 - has_result], vectors))
        return TL_DECLINED;
    return tl_cublas_begin(call, run, vectors->type, scalars > 0 ? &arrays[0] : NULL,
                           scalars > 1 ? &arrays[1] : NULL, has_result);
}

static tl_status cublas_copy_or_swap(const tl_run *run) {
    tl_blas_vectors v;
    tl_cublas_call call;
    TL_TRY(begin(run, 0, false, &v, &call));
    const unsigned code = run->call->kernel == &tl_op_swap
                              ? TL_CUBLAS_CALL(v.type, swap, swap, call.handle, v.n, X, Y)
                              : TL_CUBLAS_CALL(v.type, copy, copy, call.handle, v.n, X, Y);
    return tl_cublas_end(&call, code, run->call->kernel->name);
}

static tl_status cublas_scaled(const tl_run *run) {
    const tl_kernel *operation = run->call->kernel;
    tl_blas_vectors v;
    tl_cublas_call call;
    if (!tl_is_known_nonzero(&run->arrays[0]))
        return TL_DECLINED;
    TL_TRY(begin(run, 1, false, &v, &call));
    const unsigned code = operation == &tl_op_axpy ? TL_CUBLAS_CALL(v.type, axpy, axpy, call.handle,
                                                                    v.n, call.alpha, X, Y)
                          : operation == &tl_op_scal
                              ? TL_CUBLAS_CALL(v.type, scal, scal, call.handle, v.n, call.alpha, X)
                              : TL_CUBLAS_ONE_OF(v.type, Sscal, Dscal, Csscal, Zdscal, call.handle,
                                                 v.n, call.alpha, X);
    return tl_cublas_end(&call, code, operation->name);
}

static tl_status cublas_rot(const tl_run *run) {
    tl_blas_vectors v;
    tl_cublas_call call;
    TL_TRY(begin(run, 2, false, &v, &call));
    const unsigned code = TL_CUBLAS_ONE_OF(v.type, Srot, Drot, Csrot, Zdrot, call.handle, v.n, X, Y,
                                           call.alpha, call.beta);
    return tl_cublas_end(&call, code, "rot");
}

static tl_status cublas_dot(const tl_run *run) {
    tl_blas_vectors v;
    tl_cublas_call call;
    if (!tl_as_blas_dot(run->arrays, &v))
        return TL_DECLINED;
    TL_TRY(tl_cublas_begin(&call, run, v.type, NULL, NULL, true));
    void *result = run->arrays[2].data;
    const unsigned code = v.conjugates_x
                              ? TL_CUBLAS_CALL(v.type, dot, dotc, call.handle, v.n, X, Y, result)
                              : TL_CUBLAS_CALL(v.type, dot, dotu, call.handle, v.n, X, Y, result);
    return tl_cublas_end(&call, code, "dot");
}

static tl_status cublas_asum(const tl_run *run) {
    tl_blas_vectors v;
    tl_cublas_call call;
    TL_TRY(begin(run, 0, true, &v, &call));
    const unsigned code = TL_CUBLAS_ONE_OF(v.type, Sasum, Dasum, Scasum, Dzasum, call.handle, v.n,
                                           X, run->arrays[1].data);
    return tl_cublas_end(&call, code, "asum");
}

#define EACH (TL_ELEMENTWISE | TL_CONJUGATES)
TL_BUILTIN_VARIANT(tl_op_copy, "cuda", "cublas", cublas_copy_or_swap, 0, EACH)
TL_BUILTIN_VARIANT(tl_op_swap, "cuda", "cublas", cublas_copy_or_swap, 0, EACH)
TL_BUILTIN_VARIANT(tl_op_scal, "cuda", "cublas", cublas_scaled, 0, EACH)
TL_BUILTIN_VARIANT(tl_op_rscal, "cuda", "cublas", cublas_scaled, 0, EACH)
TL_BUILTIN_VARIANT(tl_op_axpy, "cuda", "cublas", cublas_scaled, 0, EACH)
TL_BUILTIN_VARIANT(tl_op_rot, "cuda", "cublas", cublas_rot, 0, EACH)
TL_BUILTIN_VARIANT(tl_op_dot, "cuda", "cublas", cublas_dot, 0, TL_CONJUGATES)
TL_BUILTIN_VARIANT(tl_op_asum, "cuda", "cublas", cublas_asum, 0, TL_CONJUGATES)
