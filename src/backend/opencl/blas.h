/* CLBlast, for library variants. To call another routine, add it to the list. */
#ifndef TILLER_BACKEND_OPENCL_BLAS_H
#define TILLER_BACKEND_OPENCL_BLAS_H

#include "backend/opencl/api.h"
#include "core/backend.h"
#include <clblast_c.h>

/* A routine in its four types. */
#define TL_CLBLAST_SDCZ(X, name)                                                                   \
    X(CLBlastS##name) X(CLBlastD##name) X(CLBlastC##name) X(CLBlastZ##name)

/* clang-format off */
#define TL_CLBLAST_FUNCTIONS(X) \
    TL_CLBLAST_SDCZ(X, syrk) \
    TL_CLBLAST_SDCZ(X, syr2k) \
    TL_CLBLAST_SDCZ(X, gemmStridedBatched) \
    TL_CLBLAST_SDCZ(X, GemmTempBufferSize) \
    TL_CLBLAST_SDCZ(X, gemmWithTempBuffer)
/* clang-format on */

extern struct tl_clblast_functions { TL_CLBLAST_FUNCTIONS(TL_POINTER_TO) } tl_clblast;

tl_status tl_load_clblast(void);

/* Whether CLBlast is loaded, and the device computes in type. */
bool tl_clblast_serves(const tl_run *run, tl_type type);
/* Whether CLBlast's int indices reach every element of array. */
bool tl_clblast_reaches(const tl_array *array);
/* A bound on the elements in CLBlast's padded copies for an m x n product of depth k. */
double tl_clblast_copies(int64_t m, int64_t n, int64_t k);

/* A scalar on the host, under the letter of its type. */
typedef union {
    float S;
    double D;
    cl_float2 C;
    cl_double2 Z;
} tl_clblast_number;
tl_clblast_number tl_clblast_scalar(const tl_array *scalar);

/* 'N', 'T' or 'C'. */
CLBlastTranspose tl_clblast_transpose(char op);

/* CLBlast's program cache is not thread-safe, so these bracket each call. The second also turns
 * its result into a status, which is TL_DECLINED for what CLBlast cannot do on this device. */
void tl_clblast_begin(void);
tl_status tl_clblast_end(CLBlastStatusCode code, const char *routine);
#define TL_CLBLAST(routine, call) (tl_clblast_begin(), tl_clblast_end(call, routine))

#endif
