/* How the BLAS routines read a matrix that is symmetric, Hermitian or triangular. */
#ifndef TILLER_STRUCTURE_H
#define TILLER_STRUCTURE_H

/* The triangle of the view, as it is passed, that holds the matrix. The other is neither read nor
 * written. So the lower triangle of A is TL_UPPER of tl_transposed(A). */
typedef enum { TL_UPPER, TL_LOWER } tl_uplo;

/* With TL_UNIT the diagonal counts as 1, and is not read. */
typedef enum { TL_NON_UNIT, TL_UNIT } tl_diag;

/* The side of the general operand on which the structured one stands. */
typedef enum { TL_LEFT, TL_RIGHT } tl_side;

/* For banded and packed storage, which no view can transpose. To conjugate, pass a conjugated view.
 */
typedef enum { TL_NO_TRANS, TL_TRANS } tl_trans;

#endif
