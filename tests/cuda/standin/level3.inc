/* Level 3 in the type T. */

cublasStatus_t JOIN(cublas, UPPER, gemmStridedBatched,
                    _64)(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb,
                         int64_t m, int64_t n, int64_t k, const T *alpha, const T *A, int64_t lda,
                         long long strideA, const T *B, int64_t ldb, long long strideB,
                         const T *beta, T *C, int64_t ldc, long long strideC, int64_t batchCount) {
    REQUIRE(batchCount > 0 && strideA >= 0 && strideB >= 0 && (strideC > 0 || batchCount == 1));
    const bool loses_bits = std::is_same_v<REAL, float> && uses_tf32(handle);
    return defer(handle, [=, SCALAR(alpha), SCALAR(beta)] {
        for (int64_t b = 0; b < batchCount; b++) {
            T *result = matrix(C + b * strideC, m, n, ldc);
            CBLAS(gemm)
            (CblasColMajor, to_cblas(transa), to_cblas(transb), m, n, k, alpha,
             matrix(A + b * strideA, m, k, lda, transa), lda,
             matrix(B + b * strideB, k, n, ldb, transb), ldb, beta, result, ldc);
            for (int64_t j = 0; loses_bits && j < n; j++)
                round_to_tf32(result + j * ldc, m << COMPLEX);
        }
    });
}

cublasStatus_t CUBLAS(gemm)(cublasHandle_t handle, cublasOperation_t transa,
                            cublasOperation_t transb, int64_t m, int64_t n, int64_t k,
                            const T *alpha, const T *A, int64_t lda, const T *B, int64_t ldb,
                            const T *beta, T *C, int64_t ldc) {
    return JOIN(cublas, UPPER, gemmStridedBatched, _64)(handle, transa, transb, m, n, k, alpha, A,
                                                        lda, 0, B, ldb, 0, beta, C, ldc, 0, 1);
}

#define SIDE_PRODUCT(name)                                                                         \
    cublasStatus_t CUBLAS(name)(cublasHandle_t handle, cublasSideMode_t side,                      \
                                cublasFillMode_t uplo, int64_t m, int64_t n, const T *alpha,       \
                                const T *A, int64_t lda, const T *B, int64_t ldb, const T *beta,   \
                                T *C, int64_t ldc) {                                               \
        return defer(handle, [=, SCALAR(alpha), SCALAR(beta)] {                                    \
            CBLAS(name)                                                                            \
            (CblasColMajor, to_cblas(side), to_cblas(uplo), m, n, alpha,                           \
             square(A, side, m, n, lda), lda, matrix(B, m, n, ldb), ldb, beta,                     \
             matrix(C, m, n, ldc), ldc);                                                           \
        });                                                                                        \
    }

#define RANK_K(name, Factor)                                                                       \
    cublasStatus_t CUBLAS(name)(cublasHandle_t handle, cublasFillMode_t uplo,                      \
                                cublasOperation_t trans, int64_t n, int64_t k,                     \
                                const Factor *alpha, const T *A, int64_t lda, const Factor *beta,  \
                                T *C, int64_t ldc) {                                               \
        return defer(handle, [=, SCALAR(alpha), SCALAR(beta)] {                                    \
            CBLAS(name)                                                                            \
            (CblasColMajor, to_cblas(uplo), to_cblas(trans), n, k, alpha,                          \
             matrix(A, n, k, lda, trans), lda, beta, matrix(C, n, n, ldc), ldc);                   \
        });                                                                                        \
    }

#define RANK_2K(name, Factor)                                                                      \
    cublasStatus_t CUBLAS(name)(cublasHandle_t handle, cublasFillMode_t uplo,                      \
                                cublasOperation_t trans, int64_t n, int64_t k, const T *alpha,     \
                                const T *A, int64_t lda, const T *B, int64_t ldb,                  \
                                const Factor *beta, T *C, int64_t ldc) {                           \
        return defer(handle, [=, SCALAR(alpha), SCALAR(beta)] {                                    \
            CBLAS(name)                                                                            \
            (CblasColMajor, to_cblas(uplo), to_cblas(trans), n, k, alpha,                          \
             matrix(A, n, k, lda, trans), lda, matrix(B, n, k, ldb, trans), ldb, beta,             \
             matrix(C, n, n, ldc), ldc);                                                           \
        });                                                                                        \
    }

SIDE_PRODUCT(symm)
RANK_K(syrk, T)
RANK_2K(syr2k, T)
#if COMPLEX
SIDE_PRODUCT(hemm)
RANK_K(herk, REAL)
RANK_2K(her2k, REAL)
#endif

cublasStatus_t CUBLAS(trmm)(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo,
                            cublasOperation_t trans, cublasDiagType_t diag, int64_t m, int64_t n,
                            const T *alpha, const T *A, int64_t lda, const T *B, int64_t ldb, T *C,
                            int64_t ldc) {
    REQUIRE(B == C && ldb == ldc); /* the form with a third matrix is not modelled */
    return defer(handle, [=, SCALAR(alpha)] {
        CBLAS(trmm)
        (CblasColMajor, to_cblas(side), to_cblas(uplo), to_cblas(trans), to_cblas(diag), m, n,
         alpha, square(A, side, m, n, lda), lda, matrix(C, m, n, ldc), ldc);
    });
}

cublasStatus_t CUBLAS(trsm)(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo,
                            cublasOperation_t trans, cublasDiagType_t diag, int64_t m, int64_t n,
                            const T *alpha, const T *A, int64_t lda, T *B, int64_t ldb) {
    return defer(handle, [=, SCALAR(alpha)] {
        CBLAS(trsm)
        (CblasColMajor, to_cblas(side), to_cblas(uplo), to_cblas(trans), to_cblas(diag), m, n,
         alpha, square(A, side, m, n, lda), lda, matrix(B, m, n, ldb), ldb);
    });
}
