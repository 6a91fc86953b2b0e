/* What the kernels of reductions and the code that launches them agree on. */
#ifndef TILLER_BLAS_LEVEL1_GROUP_SIZE_H
#define TILLER_BLAS_LEVEL1_GROUP_SIZE_H

#define TL_REDUCING_THREADS 256 /* in a group */

#endif
