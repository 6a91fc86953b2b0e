/* syrk and syr2k by CLBlast. The recursion onto gemm has the rest of level 3: CLBlast's symm and
 * trmm are no faster, its trsm loses accuracy, and its herk and her2k multiply the imaginary part
 * of the diagonal, which may be NaN. */
#include "ops/level3.h"
#include "backend/opencl/blas.h"
#include <limits.h>

/* Below these, its padded copies cost more than they save. */
enum { LEAST_ORDER = 128, LEAST_DEPTH = 64 };

/* It allocates its copies outside the pool, so they must be a small part of the memory. */
static bool takes(const tl_run *run, const tl_blas_level3 *call) {
    const double copies = tl_clblast_copies(call->n, call->n, call->k);
    const double room = (double)tl_queue_of(run->dev)->device->largest_allocation / 4;
    return call->n >= LEAST_ORDER && call->k >= LEAST_DEPTH && !call->alpha->buffer &&
           !call->beta->buffer && copies < INT_MAX &&
           copies * (double)tl_element_size(call->type) < room &&
           tl_clblast_reaches(call->a.array) && tl_clblast_reaches(call->b.array) &&
           tl_clblast_reaches(call->c.array);
}

static tl_status by_clblast(const tl_run *run) {
    tl_blas_level3 call;
    if (!tl_clblast_serves(run, run->arrays[TL_GEMM_C].type) || !tl_as_blas_level3(run, &call) ||
        !takes(run, &call))
        return TL_DECLINED;
    cl_command_queue queue = run->native.stream;
    const tl_clblast_number alpha = tl_clblast_scalar(call.alpha),
                            beta = tl_clblast_scalar(call.beta);
#define SHAPE                                                                                      \
    CLBlastLayoutColMajor, call.uplo == 'U' ? CLBlastTriangleUpper : CLBlastTriangleLower,         \
        tl_clblast_transpose(call.a.op), call.n, call.k
#define AT(x)   call.x.array->buffer, call.x.array->offset, call.x.ld
#define SYRK(T) tl_clblast.CLBlast##T##syrk(SHAPE, alpha.T, AT(a), beta.T, AT(c), &queue, NULL)
#define SYR2K(T)                                                                                   \
    tl_clblast.CLBlast##T##syr2k(SHAPE, alpha.T, AT(a), AT(b), beta.T, AT(c), &queue, NULL)
    TL_TRY(call.routine == TL_SYRK ? TL_CLBLAST("syrk", TL_BY_LETTER(call.type, SYRK))
                                   : TL_CLBLAST("syr2k", TL_BY_LETTER(call.type, SYR2K)));
    return TL_CL(clFlush, queue);
}

TL_BUILTIN_VARIANT(tl_op_syrk, "opencl", "clblast", by_clblast, 0, TL_CONJUGATES)
TL_BUILTIN_VARIANT(tl_op_syr2k, "opencl", "clblast", by_clblast, 0, TL_CONJUGATES)
