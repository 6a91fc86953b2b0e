/* Level 1 BLAS, and element-wise operations. See <tiller/blas.h>.
 *
 * A vector is a tile with one row or one column; the two are alike. Unless a call says otherwise,
 * its tiles share one type: TL_F32, TL_F64, TL_C64 or TL_C128. "The real type" is that of their
 * real part. A result goes to a 1 x 1 tile, so the call stays queued and can feed the next one as a
 * scalar. tl_value or tl_get reads it. */
#ifndef TILLER_BLAS1_H
#define TILLER_BLAS1_H

#include <tiller/controller.h>
#include <tiller/scalar.h>

/* ---- Element by element ---- */

/* to = from, for tiles of one type and shape, or two vectors of one length. */
TL_API tl_status tl_copy(tl_ctrl *dev, tl_tile from, tl_tile to);

/* Sets every element of x, of any type and shape. */
TL_API tl_status tl_fill(tl_ctrl *dev, tl_scalar value, tl_tile x);
#define tl_fill(dev, value, x) tl_fill(dev, TL_SCALAR(value), x)

/* x = alpha * x, for any numeric type and shape. As in the reference BLAS, 0 times NaN is NaN.
 * Integers wrap around. */
TL_API tl_status tl_scal(tl_ctrl *dev, tl_scalar alpha, tl_tile x);
#define tl_scal(dev, alpha, x) tl_scal(dev, TL_SCALAR(alpha), x)

/* tl_scal with an alpha of the real type, which scales each part of a complex element by itself
 * (csscal, zdscal). */
TL_API tl_status tl_rscal(tl_ctrl *dev, tl_scalar alpha, tl_tile x);
#define tl_rscal(dev, alpha, x) tl_rscal(dev, TL_SCALAR(alpha), x)

/* y += alpha * x, for tiles of one shape, or two vectors of one length. With alpha 0, x is not
 * read. */
TL_API tl_status tl_axpy(tl_ctrl *dev, tl_scalar alpha, tl_tile x, tl_tile y);
#define tl_axpy(dev, alpha, x, y) tl_axpy(dev, TL_SCALAR(alpha), x, y)

/* Exchanges two tiles of one shape, or two vectors of one length, which share no element. */
TL_API tl_status tl_swap(tl_ctrl *dev, tl_tile x, tl_tile y);

/* ---- Reductions of vectors. An empty vector gives 0. ---- */

/* result = the sum of x[i] * y[i]. Pass tl_conjugated(x) for cdotc and zdotc. */
TL_API tl_status tl_dot(tl_ctrl *dev, tl_tile x, tl_tile y, tl_tile result);

/* The dot product of TL_F32 vectors, summed in double precision, as TL_F64. */
TL_API tl_status tl_dsdot(tl_ctrl *dev, tl_tile x, tl_tile y, tl_tile result);

/* addend plus the dot product of TL_F32 vectors, summed in double precision, as TL_F32. */
TL_API tl_status tl_sdsdot(tl_ctrl *dev, tl_scalar addend, tl_tile x, tl_tile y, tl_tile result);
#define tl_sdsdot(dev, addend, x, y, result) tl_sdsdot(dev, TL_SCALAR(addend), x, y, result)

/* The Euclidean norm, of the real type. It overflows or underflows only if the norm itself does. */
TL_API tl_status tl_nrm2(tl_ctrl *dev, tl_tile x, tl_tile result);

/* The sum of |re| + |im|, of the real type. */
TL_API tl_status tl_asum(tl_ctrl *dev, tl_tile x, tl_tile result);

/* The index, from 0 and as TL_I64, of the first element with the largest |re| + |im|. As in the
 * reference BLAS, a NaN is chosen only if it is the first element. */
TL_API tl_status tl_iamax(tl_ctrl *dev, tl_tile x, tl_tile result);

/* ---- Plane rotations. x and y are as in tl_swap. ---- */

/* (x, y) = (c * x + s * y, c * y - s * x), with c and s of the real type. */
TL_API tl_status tl_rot(tl_ctrl *dev, tl_tile x, tl_tile y, tl_scalar c, tl_scalar s);
#define tl_rot(dev, x, y, c, s) tl_rot(dev, x, y, TL_SCALAR(c), TL_SCALAR(s))

/* Finds the rotation that takes (a, b) to (r, 0). All four are 1 x 1, and c has the real type.
 * a becomes r. A real b becomes the number from which c and s can be recovered; a complex b is only
 * read. */
TL_API tl_status tl_rotg(tl_ctrl *dev, tl_tile a, tl_tile b, tl_tile c, tl_tile s);

/* (x, y) = (h11 * x + h12 * y, h21 * x + h22 * y), in TL_F32 or TL_F64. param is the vector
 * (flag, h11, h21, h12, h22). With flag 0, h11 and h22 count as 1; with flag 1, h12 counts as 1 and
 * h21 as -1; with flag -1 all four are read; with flag -2 nothing changes. */
TL_API tl_status tl_rotm(tl_ctrl *dev, tl_tile x, tl_tile y, tl_tile param);

/* Finds the param of tl_rotm that clears the second element of (sqrt(d1) * x1, sqrt(d2) * y1), and
 * updates d1, d2 and x1. Those and y1 are 1 x 1. Elements of param that its flag implies keep their
 * values, which in a new tile are 0. */
TL_API tl_status tl_rotmg(tl_ctrl *dev, tl_tile d1, tl_tile d2, tl_tile x1, tl_tile y1,
                          tl_tile param);

#endif
