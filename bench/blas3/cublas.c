/* cuBLAS, on the controller's own stream and handle. */
#include "blas3/vendor.h"
#include <cublas_v2.h>
#include <cuda.h>
#include <dlfcn.h>
#include <stdio.h>

const char vendor_device[] = "cuda:0";

/* Every parameter of the 64-bit interface is an integer or a pointer. */
typedef intptr_t word;
typedef cublasStatus_t any_routine(void *, word, word, word, word, word, word, word, word, word,
                                   word, word, word, word);

static void *symbol(const char *library, const char *name) {
    void *handle = dlopen(library, RTLD_NOW | RTLD_NOLOAD);
    void *found = handle ? dlsym(handle, name) : NULL;
    if (!found)
        bench_must(tl_fail(TL_NO_DEVICE, "%s has no %s", library, name));
    return found;
}

static void check(int code, const char *what) {
    if (code != 0)
        bench_must(tl_fail(TL_DEVICE_FAULT, "%s gave %d", what, code));
}

static cublasStatus_t call_once(any_routine *run, routine which, const vendor_call *call) {
    static const double nothing[2];
    const word one = (word)vendor_one(call->type), zero = (word)nothing;
    const word a = (word)call->a.data, b = (word)call->b.data, c = (word)call->c.data;
    const word m = call->m, n = call->n, k = call->k;
    const word plain = CUBLAS_OP_N, left = CUBLAS_SIDE_LEFT, lower = CUBLAS_FILL_MODE_LOWER;
    void *handle = call->native.handle;
    if (which == GEMM)
        return run(handle, plain, plain, m, n, k, one, a, m, b, k, zero, c, m);
    if (which <= HEMM)
        return run(handle, left, lower, m, n, one, a, m, b, m, zero, c, m, 0);
    if (which <= HERK)
        return run(handle, lower, plain, n, k, one, a, n, zero, c, n, 0, 0, 0);
    if (which <= HER2K)
        return run(handle, lower, plain, n, k, one, a, n, b, n, zero, c, n, 0);
    return run(handle, left, lower, plain, CUBLAS_DIAG_NON_UNIT, m, n, one, a, m, c, m, c, m);
}

void vendor_run(const vendor_call *call, long times) {
    static __typeof__(cuCtxPushCurrent) *push_context;
    static __typeof__(cuStreamSynchronize) *synchronize;
    if (!push_context) {
        *(void **)&push_context = symbol("libcuda.so.1", "cuCtxPushCurrent_v2");
        *(void **)&synchronize = symbol("libcuda.so.1", "cuStreamSynchronize");
        check(push_context(call->native.context), "cuCtxPushCurrent");
    }
    const routine which = call->routine == GEMMTR ? GEMM : call->routine;
    char name[32], library[32];
    snprintf(name, sizeof name, "cublas%c%s_v2_64", "SDCZ"[call->type - TL_F32],
             routine_names[which]);
    snprintf(library, sizeof library, "libcublas.so.%d", CUBLAS_VER_MAJOR);
    any_routine *run;
    *(void **)&run = symbol(library, name);
    while (times--)
        check(call_once(run, which, call), name);
    check(synchronize(call->native.stream), "cuStreamSynchronize");
}
