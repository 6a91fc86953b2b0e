/* Level 1 in the type T. */

#define PAIR(name, X)                                                                              \
    cublasStatus_t CUBLAS(name)(cublasHandle_t handle, int64_t n, X * x, int64_t incx, T * y,      \
                                int64_t incy) {                                                    \
        return defer(handle, [=] { CBLAS(name)(n, VECTOR(x, n), VECTOR(y, n)); });                 \
    }
PAIR(copy, const T)
PAIR(swap, T)

cublasStatus_t CUBLAS(axpy)(cublasHandle_t handle, int64_t n, const T *alpha, const T *x,
                            int64_t incx, T *y, int64_t incy) {
    return defer(handle, [=, SCALAR(alpha)] { CBLAS(axpy)(n, alpha, VECTOR(x, n), VECTOR(y, n)); });
}

#define SCALE(vendor, reference, Factor)                                                           \
    cublasStatus_t vendor(cublasHandle_t handle, int64_t n, const Factor *alpha, T *x,             \
                          int64_t incx) {                                                          \
        REQUIRE(incx > 0);                                                                         \
        return defer(handle, [=, SCALAR(alpha)] { reference(n, alpha, VECTOR(x, n)); });           \
    }
#define REDUCE(vendor, reference, Result, first_index)                                             \
    cublasStatus_t vendor(cublasHandle_t handle, int64_t n, const T *x, int64_t incx,              \
                          Result *result) {                                                        \
        REQUIRE(incx > 0);                                                                         \
        return defer_result(handle, result,                                                        \
                            [=] { return reference(n, VECTOR(x, n)) + first_index; });             \
    }
#define ROTATE(vendor, reference)                                                                  \
    cublasStatus_t vendor(cublasHandle_t handle, int64_t n, T *x, int64_t incx, T *y,              \
                          int64_t incy, const REAL *c, const REAL *s) {                            \
        return defer(handle, [=, SCALAR(c), SCALAR(s)] {                                           \
            reference(n, VECTOR(x, n), VECTOR(y, n), c, s);                                        \
        });                                                                                        \
    }
#define DOT(name, value)                                                                           \
    cublasStatus_t CUBLAS(name)(cublasHandle_t handle, int64_t n, const T *x, int64_t incx,        \
                                const T *y, int64_t incy, T *result) {                             \
        return defer_result(handle, result, [=] {                                                  \
            T sum;                                                                                 \
            value;                                                                                 \
            return sum;                                                                            \
        });                                                                                        \
    }

SCALE(CUBLAS(scal), CBLAS(scal), T)
REDUCE(JOIN(cublasI, LOWER, amax, _v2_64), JOIN(cblas_i, LOWER, amax, ), int64_t, 1)
#if COMPLEX
SCALE(JOIN(cublas, UPPER, REAL_LOWER, scal_v2_64), JOIN(cblas_, LOWER, REAL_LOWER, scal), REAL)
REDUCE(JOIN(cublas, REAL_UPPER, LOWER, asum_v2_64), JOIN(cblas_, REAL_LOWER, LOWER, asum), REAL, 0)
REDUCE(JOIN(cublas, REAL_UPPER, LOWER, nrm2_v2_64), JOIN(cblas_, REAL_LOWER, LOWER, nrm2), REAL, 0)
DOT(dotu, CBLAS(dotu_sub)(n, VECTOR(x, n), VECTOR(y, n), &sum))
DOT(dotc, CBLAS(dotc_sub)(n, VECTOR(x, n), VECTOR(y, n), &sum))
ROTATE(JOIN(cublas, UPPER, REAL_LOWER, rot_v2_64), JOIN(cblas_, LOWER, REAL_LOWER, rot))
#else
REDUCE(CUBLAS(asum), CBLAS(asum), T, 0)
REDUCE(CUBLAS(nrm2), CBLAS(nrm2), T, 0)
DOT(dot, sum = CBLAS(dot)(n, VECTOR(x, n), VECTOR(y, n)))
ROTATE(CUBLAS(rot), CBLAS(rot))
#endif
