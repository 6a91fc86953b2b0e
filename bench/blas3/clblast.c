/* CLBlast, on the controller's own queue. */
#include "blas3/vendor.h"
#define CL_TARGET_OPENCL_VERSION 120
#include <clblast_c.h>

const char vendor_device[] = "opencl:0";

typedef struct {
    float S;
    double D;
    cl_float2 C;
    cl_double2 Z;
} number;
static const number one = {1, 1, {{1, 0}}, {{1, 0}}}, zero;

#define BY_COMPLEX(CALL) (call->type == TL_C64 ? CALL(C, S) : CALL(Z, D))
#define BY_TYPE(CALL)                                                                              \
    (call->type == TL_F32 ? CALL(S, S) : call->type == TL_F64 ? CALL(D, D) : BY_COMPLEX(CALL))
#define MATRIX(x) call->x.buffer, call->x.offset, call->x.rows
#define RESULT    MATRIX(c), &queue, NULL
#define SIDED     CLBlastLayoutColMajor, CLBlastSideLeft, CLBlastTriangleLower
#define UPDATE    CLBlastLayoutColMajor, CLBlastTriangleLower, CLBlastTransposeNo, call->n, call->k
#define TRIANGLE  SIDED, CLBlastTransposeNo, CLBlastDiagonalNonUnit, call->m, call->n

#define CALL_GEMM(T, R)                                                                            \
    CLBlast##T##gemm(CLBlastLayoutColMajor, CLBlastTransposeNo, CLBlastTransposeNo, call->m,       \
                     call->n, call->k, one.T, MATRIX(a), MATRIX(b), zero.T, RESULT)
#define CALL_SYMM(T, R)                                                                            \
    CLBlast##T##symm(SIDED, call->m, call->n, one.T, MATRIX(a), MATRIX(b), zero.T, RESULT)
#define CALL_HEMM(T, R)                                                                            \
    CLBlast##T##hemm(SIDED, call->m, call->n, one.T, MATRIX(a), MATRIX(b), zero.T, RESULT)
#define CALL_SYRK(T, R)  CLBlast##T##syrk(UPDATE, one.T, MATRIX(a), zero.T, RESULT)
#define CALL_HERK(T, R)  CLBlast##T##herk(UPDATE, one.R, MATRIX(a), zero.R, RESULT)
#define CALL_SYR2K(T, R) CLBlast##T##syr2k(UPDATE, one.T, MATRIX(a), MATRIX(b), zero.T, RESULT)
#define CALL_HER2K(T, R) CLBlast##T##her2k(UPDATE, one.T, MATRIX(a), MATRIX(b), zero.R, RESULT)
#define CALL_TRMM(T, R)  CLBlast##T##trmm(TRIANGLE, one.T, MATRIX(a), RESULT)
#define CALL_TRSM(T, R)  CLBlast##T##trsm(TRIANGLE, one.T, MATRIX(a), RESULT)

static CLBlastStatusCode call_once(const vendor_call *call, cl_command_queue queue) {
    switch (call->routine) {
    case SYMM:
        return BY_TYPE(CALL_SYMM);
    case HEMM:
        return BY_COMPLEX(CALL_HEMM);
    case SYRK:
        return BY_TYPE(CALL_SYRK);
    case HERK:
        return BY_COMPLEX(CALL_HERK);
    case SYR2K:
        return BY_TYPE(CALL_SYR2K);
    case HER2K:
        return BY_COMPLEX(CALL_HER2K);
    case TRMM:
        return BY_TYPE(CALL_TRMM);
    case TRSM:
        return BY_TYPE(CALL_TRSM);
    default:
        return BY_TYPE(CALL_GEMM);
    }
}

void vendor_run(const vendor_call *call, long times) {
    int code = CLBlastSuccess;
    while (times-- && code == CLBlastSuccess)
        code = call_once(call, call->native.stream);
    if (code != CLBlastSuccess || (code = clFinish(call->native.stream)) != CL_SUCCESS)
        bench_must(
            tl_fail(TL_DEVICE_FAULT, "CLBlast's %s gave %d", routine_names[call->routine], code));
}
