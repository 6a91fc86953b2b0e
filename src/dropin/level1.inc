/* The entry points of level 1, for one type. A "sub" is a Fortran function as a subroutine. */
#include "dropin/vectors.inc"

/* The first letters of a name with a real result or scalar: sc in scnrm2, cs in csrot. */
#define TO_REAL EITHER(LETTER, PASTE(REAL_LETTER, LETTER, ))
#define BY_REAL EITHER(LETTER, PASTE(LETTER, REAL_LETTER, ))
#define X_AND_Y const int *n, const T *x, const int *incx, const T *y, const int *incy
#define JUST_X  const int *n, const T *x, const int *incx

void FORTRAN(swap)(const int *n, T *x, const int *incx, T *y, const int *incy) {
    TYPED(swap)(*n, x, *incx, y, *incy);
}

void CBLAS(swap)(int n, T *x, int incx, T *y, int incy) {
    TYPED(swap)(n, x, incx, y, incy);
}

void FORTRAN(copy)(JUST_X, T *y, const int *incy) {
    TYPED(copy)(*n, x, *incx, y, *incy);
}

void CBLAS(copy)(int n, const T *x, int incx, T *y, int incy) {
    TYPED(copy)(n, x, incx, y, incy);
}

void FORTRAN(axpy)(const int *n, const T *alpha, const T *x, const int *incx, T *y,
                   const int *incy) {
    TYPED(axpy)(*n, alpha, x, *incx, y, *incy);
}

void CBLAS(axpy)(int n, SCALAR alpha, const T *x, int incx, T *y, int incy) {
    TYPED(axpy)(n, ADDRESS(alpha), x, incx, y, incy);
}

void FORTRAN(scal)(const int *n, const T *alpha, T *x, const int *incx) {
    TYPED(scal)(*n, alpha, x, *incx);
}

void CBLAS(scal)(int n, SCALAR alpha, T *x, int incx) {
    TYPED(scal)(n, ADDRESS(alpha), x, incx);
}

T FORTRAN(EITHER(dot, dotu))(X_AND_Y) {
    return TYPED(dot)(DOT, *n, x, *incx, y, *incy);
}

void FORTRAN(EITHER(dotsub, dotusub))(X_AND_Y, T *result) {
    *result = TYPED(dot)(DOT, *n, x, *incx, y, *incy);
}

REAL PASTE(TO_REAL, nrm2, _)(JUST_X) {
    return TYPED(nrm2)(*n, x, *incx);
}

void PASTE(TO_REAL, nrm2sub, _)(JUST_X, REAL *result) {
    *result = TYPED(nrm2)(*n, x, *incx);
}

REAL PASTE(cblas_, TO_REAL, nrm2)(int n, const T *x, int incx) {
    return TYPED(nrm2)(n, x, incx);
}

REAL PASTE(TO_REAL, asum, _)(JUST_X) {
    return TYPED(asum)(*n, x, *incx);
}

void PASTE(TO_REAL, asumsub, _)(JUST_X, REAL *result) {
    *result = TYPED(asum)(*n, x, *incx);
}

REAL PASTE(cblas_, TO_REAL, asum)(int n, const T *x, int incx) {
    return TYPED(asum)(n, x, incx);
}

int PASTE(i, LETTER, amax_)(JUST_X) {
    return TYPED(iamax)(*n, x, *incx);
}

void PASTE(i, LETTER, amaxsub_)(JUST_X, int *result) {
    *result = TYPED(iamax)(*n, x, *incx);
}

size_t PASTE(cblas_i, LETTER, amax)(int n, const T *x, int incx) {
    const int place = TYPED(iamax)(n, x, incx);
    return place ? place - 1 : 0;
}

void PASTE(BY_REAL, rot, _)(const int *n, T *x, const int *incx, T *y, const int *incy,
                            const REAL *c, const REAL *s) {
    TYPED(rot)(*n, x, *incx, y, *incy, *c, *s);
}

void PASTE(cblas_, BY_REAL, rot)(int n, T *x, int incx, T *y, int incy, REAL c, REAL s) {
    TYPED(rot)(n, x, incx, y, incy, c, s);
}

void FORTRAN(rotg)(T *a, T *b, REAL *c, T *s) {
    run_scalar_kernel(&tl_op_rotg, TYPE, 4, (void *[]){a, b, c, s});
}

void CBLAS(rotg)(T *a, T *b, REAL *c, T *s) {
    run_scalar_kernel(&tl_op_rotg, TYPE, 4, (void *[]){a, b, c, s});
}

#if IS_COMPLEX

void PASTE(BY_REAL, scal, _)(const int *n, const REAL *alpha, T *x, const int *incx) {
    TYPED(rscal)(*n, *alpha, x, *incx);
}

void PASTE(cblas_, BY_REAL, scal)(int n, REAL alpha, T *x, int incx) {
    TYPED(rscal)(n, alpha, x, incx);
}

T FORTRAN(dotc)(X_AND_Y) {
    return TYPED(dot)(DOTC, *n, x, *incx, y, *incy);
}

void FORTRAN(dotcsub)(X_AND_Y, T *result) {
    *result = TYPED(dot)(DOTC, *n, x, *incx, y, *incy);
}

void CBLAS(dotc_sub)(int n, const T *x, int incx, const T *y, int incy, T *result) {
    *result = TYPED(dot)(DOTC, n, x, incx, y, incy);
}

void CBLAS(dotu_sub)(int n, const T *x, int incx, const T *y, int incy, T *result) {
    *result = TYPED(dot)(DOT, n, x, incx, y, incy);
}

REAL PASTE(REAL_LETTER, cabs1, _)(const T *number) {
    return TYPED(magnitude)(number);
}

void PASTE(REAL_LETTER, cabs1sub, _)(const T *number, REAL *result) {
    *result = TYPED(magnitude)(number);
}

REAL PASTE(cblas_, REAL_LETTER, cabs1)(const T *number) {
    return TYPED(magnitude)(number);
}

#else

T CBLAS(dot)(int n, const T *x, int incx, const T *y, int incy) {
    return TYPED(dot)(DOT, n, x, incx, y, incy);
}

void FORTRAN(rotm)(const int *n, T *x, const int *incx, T *y, const int *incy, const T *param) {
    TYPED(rotm)(*n, x, *incx, y, *incy, param);
}

void CBLAS(rotm)(int n, T *x, int incx, T *y, int incy, const T *param) {
    TYPED(rotm)(n, x, incx, y, incy, param);
}

void FORTRAN(rotmg)(T *d1, T *d2, T *x1, const T *y1, T *param) {
    run_scalar_kernel(&tl_op_find_rotm, TYPE, 5, (void *[]){d1, d2, x1, (T *)y1, param});
}

void CBLAS(rotmg)(T *d1, T *d2, T *x1, T y1, T *param) {
    run_scalar_kernel(&tl_op_find_rotm, TYPE, 5, (void *[]){d1, d2, x1, &y1, param});
}

#endif
