/* The exact product of matrices of small integers: all that the residue engine asks of a back end.
 *
 * A line of an operand is a row of A or a column of B. Its integers lie along the inner index, in
 * 32-bit words. The operands are batches of planes, and
 *
 *     sums[plane][i][j] = the dot product of line i of left and line j of right. */
#ifndef TILLER_OPS_EXACT_PRODUCT_H
#define TILLER_OPS_EXACT_PRODUCT_H

#include "core/backend.h"
#include "core/call.h"

/* left is planes x m x words, or has one plane; right is planes x n x words; sums is planes x m x
 * n, by rows. All are TL_U32. n is a multiple of TL_EXACT_GRAIN, and no sum overflows an int32_t.
 *
 * On TL_VECTOR_UNITS the lines of right are adjacent in memory, and the bytes of left are unsigned.
 * Elsewhere the words of a line are adjacent, their number is a multiple of TL_EXACT_GRAIN, and all
 * bytes are signed. The words of a line of left are always adjacent. */
extern tl_kernel tl_op_exact_product;
enum { TL_EXACT_LEFT, TL_EXACT_RIGHT, TL_EXACT_SUMS, TL_EXACT_OPERANDS };
/* The option: a word holds two signed halves, not four bytes. Only for TL_VECTOR_UNITS. */
enum { TL_EXACT_HALVES };
enum { TL_EXACT_GRAIN = 16 };

/* For a variant that is running. */
tl_status tl_exact_product(tl_ctrl *dev, const tl_tile *left, const tl_tile *right,
                           const tl_tile *sums, bool halves);

#endif
