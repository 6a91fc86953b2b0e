/* The host BLAS's gemm, for the blocks of other routines. */
#ifndef TILLER_BACKEND_CPU_GEMM_H
#define TILLER_BACKEND_CPU_GEMM_H

#include "ops/gemm.h"

bool tl_has_host_gemm(tl_type type);
/* On the calling thread, for sizes that fit an int. */
void tl_host_gemm(const tl_blas_gemm *gemm);

#endif
