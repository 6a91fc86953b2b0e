/* Level 2 in the type T. A scheme has the parameters of a square matrix, and the arguments that
 * CBLAS takes for it. */

#define FULL_PARAMS(Cell)   Cell *A, int64_t lda
#define FULL                matrix(A, n, n, lda), lda
#define BAND_PARAMS(Cell)   Cell *A, int64_t lda
#define BAND                matrix(A, k + 1, n, lda), lda
#define PACKED_PARAMS(Cell) Cell *A
#define PACKED              cells(A, n *(n + 1) / 2)
#define FULL_SIZES          int64_t n
#define BAND_SIZES          int64_t n, int64_t k
#define PACKED_SIZES        int64_t n
#define FULL_EXTENTS        n
#define BAND_EXTENTS        n, k
#define PACKED_EXTENTS      n

cublasStatus_t CUBLAS(gemv)(cublasHandle_t handle, cublasOperation_t trans, int64_t m, int64_t n,
                            const T *alpha, const T *A, int64_t lda, const T *x, int64_t incx,
                            const T *beta, T *y, int64_t incy) {
    return defer(handle, [=, SCALAR(alpha), SCALAR(beta)] {
        CBLAS(gemv)
        (CblasColMajor, to_cblas(trans), m, n, alpha, matrix(A, m, n, lda), lda,
         VECTOR(x, trans == CUBLAS_OP_N ? n : m), beta, VECTOR(y, trans == CUBLAS_OP_N ? m : n));
    });
}

cublasStatus_t CUBLAS(gbmv)(cublasHandle_t handle, cublasOperation_t trans, int64_t m, int64_t n,
                            int64_t kl, int64_t ku, const T *alpha, const T *A, int64_t lda,
                            const T *x, int64_t incx, const T *beta, T *y, int64_t incy) {
    return defer(handle, [=, SCALAR(alpha), SCALAR(beta)] {
        CBLAS(gbmv)
        (CblasColMajor, to_cblas(trans), m, n, kl, ku, alpha, matrix(A, kl + ku + 1, n, lda), lda,
         VECTOR(x, trans == CUBLAS_OP_N ? n : m), beta, VECTOR(y, trans == CUBLAS_OP_N ? m : n));
    });
}

#define SYMMETRIC_PRODUCT(name, scheme)                                                            \
    cublasStatus_t CUBLAS(name)(cublasHandle_t handle, cublasFillMode_t uplo, scheme##_SIZES,      \
                                const T *alpha, scheme##_PARAMS(const T), const T *x,              \
                                int64_t incx, const T *beta, T *y, int64_t incy) {                 \
        return defer(handle, [=, SCALAR(alpha), SCALAR(beta)] {                                    \
            CBLAS(name)                                                                            \
            (CblasColMajor, to_cblas(uplo), scheme##_EXTENTS, alpha, scheme, VECTOR(x, n), beta,   \
             VECTOR(y, n));                                                                        \
        });                                                                                        \
    }
#define TRIANGULAR(name, scheme)                                                                   \
    cublasStatus_t CUBLAS(name)(cublasHandle_t handle, cublasFillMode_t uplo,                      \
                                cublasOperation_t trans, cublasDiagType_t diag, scheme##_SIZES,    \
                                scheme##_PARAMS(const T), T * x, int64_t incx) {                   \
        return defer(handle, [=] {                                                                 \
            CBLAS(name)                                                                            \
            (CblasColMajor, to_cblas(uplo), to_cblas(trans), to_cblas(diag), scheme##_EXTENTS,     \
             scheme, VECTOR(x, n));                                                                \
        });                                                                                        \
    }
#define OUTER_PRODUCT(name)                                                                        \
    cublasStatus_t CUBLAS(name)(cublasHandle_t handle, int64_t m, int64_t n, const T *alpha,       \
                                const T *x, int64_t incx, const T *y, int64_t incy, T *A,          \
                                int64_t lda) {                                                     \
        return defer(handle, [=, SCALAR(alpha)] {                                                  \
            CBLAS(name)                                                                            \
            (CblasColMajor, m, n, alpha, VECTOR(x, m), VECTOR(y, n), matrix(A, m, n, lda), lda);   \
        });                                                                                        \
    }
#define RANK_1(name, scheme)                                                                       \
    cublasStatus_t CUBLAS(name)(cublasHandle_t handle, cublasFillMode_t uplo, int64_t n,           \
                                const REAL *alpha, const T *x, int64_t incx, scheme##_PARAMS(T)) { \
        return defer(handle, [=, SCALAR(alpha)] {                                                  \
            CBLAS(name)(CblasColMajor, to_cblas(uplo), n, alpha, VECTOR(x, n), scheme);            \
        });                                                                                        \
    }
#define RANK_2(name, scheme)                                                                       \
    cublasStatus_t CUBLAS(name)(cublasHandle_t handle, cublasFillMode_t uplo, int64_t n,           \
                                const T *alpha, const T *x, int64_t incx, const T *y,              \
                                int64_t incy, scheme##_PARAMS(T)) {                                \
        return defer(handle, [=, SCALAR(alpha)] {                                                  \
            CBLAS(name)                                                                            \
            (CblasColMajor, to_cblas(uplo), n, alpha, VECTOR(x, n), VECTOR(y, n), scheme);         \
        });                                                                                        \
    }

TRIANGULAR(trmv, FULL)
TRIANGULAR(tbmv, BAND)
TRIANGULAR(tpmv, PACKED)
TRIANGULAR(trsv, FULL)
TRIANGULAR(tbsv, BAND)
TRIANGULAR(tpsv, PACKED)
#if COMPLEX
SYMMETRIC_PRODUCT(hemv, FULL)
SYMMETRIC_PRODUCT(hbmv, BAND)
SYMMETRIC_PRODUCT(hpmv, PACKED)
OUTER_PRODUCT(geru)
OUTER_PRODUCT(gerc)
RANK_1(her, FULL)
RANK_1(hpr, PACKED)
RANK_2(her2, FULL)
RANK_2(hpr2, PACKED)
#else
SYMMETRIC_PRODUCT(symv, FULL)
SYMMETRIC_PRODUCT(sbmv, BAND)
SYMMETRIC_PRODUCT(spmv, PACKED)
OUTER_PRODUCT(ger)
RANK_1(syr, FULL)
RANK_1(spr, PACKED)
RANK_2(syr2, FULL)
RANK_2(spr2, PACKED)
#endif
