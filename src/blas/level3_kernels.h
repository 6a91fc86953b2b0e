/* The numbers on which level 3's kernels and their callers agree. */
#ifndef TILLER_BLAS_LEVEL3_KERNELS_H
#define TILLER_BLAS_LEVEL3_KERNELS_H

#define TL_LEAF_ORDER 32

/* What tl_op_add_product does. */
#define TL_ADD_UPPER     1 /* it writes the diagonal, and these triangles */
#define TL_ADD_LOWER     2
#define TL_ADD_MIRROR    4 /* it adds the transpose of alpha * W too */
#define TL_ADD_HERMITIAN 8 /* that transpose is conjugated, and the diagonal is real */

/* A block of the tiled product is a square of threads, and each thread has a square of C. */
#define TL_TILED_THREADS             16
#define TL_TILED_SIDE(element_bytes) ((element_bytes) == 4 ? 8 : 4)

#endif
