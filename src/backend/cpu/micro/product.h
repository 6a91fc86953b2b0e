/* Tiller's own product on one core. */
#ifndef TILLER_BACKEND_CPU_MICRO_PRODUCT_H
#define TILLER_BACKEND_CPU_MICRO_PRODUCT_H

#include <tiller/variant.h>

/* Takes gemm's operands in host memory, with any views and an alpha that is not 0. It cannot fail:
 * without memory for its copies it works in smaller blocks. */
void tl_micro_gemm(tl_isa isa, const tl_array *operands);

#endif
