/* The entry points of level 3, for one type. */

void FORTRAN(gemm)(const char *transa, const char *transb, const int *m, const int *n, const int *k,
                   const void *alpha, const void *a, const int *lda, const void *b, const int *ldb,
                   const void *beta, void *c, const int *ldc) {
    FROM_FORTRAN(GEMM, transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
}

void CBLAS(gemm)(int layout, int transa, int transb, int m, int n, int k, SCALAR alpha,
                 const void *a, int lda, const void *b, int ldb, SCALAR beta, void *c, int ldc) {
    FROM_CBLAS(GEMM, layout, &transa, &transb, &m, &n, &k, ADDRESS(alpha), a, &lda, b, &ldb,
               ADDRESS(beta), c, &ldc);
}

void FORTRAN(gemmtr)(const char *uplo, const char *transa, const char *transb, const int *n,
                     const int *k, const void *alpha, const void *a, const int *lda, const void *b,
                     const int *ldb, const void *beta, void *c, const int *ldc) {
    FROM_FORTRAN(GEMMTR, uplo, transa, transb, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
}

void CBLAS(gemmtr)(int layout, int uplo, int transa, int transb, int n, int k, SCALAR alpha,
                   const void *a, int lda, const void *b, int ldb, SCALAR beta, void *c, int ldc) {
    FROM_CBLAS(GEMMTR, layout, &uplo, &transa, &transb, &n, &k, ADDRESS(alpha), a, &lda, b, &ldb,
               ADDRESS(beta), c, &ldc);
}

void FORTRAN(symm)(const char *side, const char *uplo, const int *m, const int *n,
                   const void *alpha, const void *a, const int *lda, const void *b, const int *ldb,
                   const void *beta, void *c, const int *ldc) {
    FROM_FORTRAN(SYMM, side, uplo, m, n, alpha, a, lda, b, ldb, beta, c, ldc);
}

void CBLAS(symm)(int layout, int side, int uplo, int m, int n, SCALAR alpha, const void *a, int lda,
                 const void *b, int ldb, SCALAR beta, void *c, int ldc) {
    FROM_CBLAS(SYMM, layout, &side, &uplo, &m, &n, ADDRESS(alpha), a, &lda, b, &ldb, ADDRESS(beta),
               c, &ldc);
}

void FORTRAN(syrk)(const char *uplo, const char *trans, const int *n, const int *k,
                   const void *alpha, const void *a, const int *lda, const void *beta, void *c,
                   const int *ldc) {
    FROM_FORTRAN(SYRK, uplo, trans, n, k, alpha, a, lda, beta, c, ldc);
}

void CBLAS(syrk)(int layout, int uplo, int trans, int n, int k, SCALAR alpha, const void *a,
                 int lda, SCALAR beta, void *c, int ldc) {
    FROM_CBLAS(SYRK, layout, &uplo, &trans, &n, &k, ADDRESS(alpha), a, &lda, ADDRESS(beta), c,
               &ldc);
}

void FORTRAN(syr2k)(const char *uplo, const char *trans, const int *n, const int *k,
                    const void *alpha, const void *a, const int *lda, const void *b, const int *ldb,
                    const void *beta, void *c, const int *ldc) {
    FROM_FORTRAN(SYR2K, uplo, trans, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
}

void CBLAS(syr2k)(int layout, int uplo, int trans, int n, int k, SCALAR alpha, const void *a,
                  int lda, const void *b, int ldb, SCALAR beta, void *c, int ldc) {
    FROM_CBLAS(SYR2K, layout, &uplo, &trans, &n, &k, ADDRESS(alpha), a, &lda, b, &ldb,
               ADDRESS(beta), c, &ldc);
}

void FORTRAN(trmm)(const char *side, const char *uplo, const char *trans, const char *diag,
                   const int *m, const int *n, const void *alpha, const void *a, const int *lda,
                   void *b, const int *ldb) {
    FROM_FORTRAN(TRMM, side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb);
}

void CBLAS(trmm)(int layout, int side, int uplo, int trans, int diag, int m, int n, SCALAR alpha,
                 const void *a, int lda, void *b, int ldb) {
    FROM_CBLAS(TRMM, layout, &side, &uplo, &trans, &diag, &m, &n, ADDRESS(alpha), a, &lda, b, &ldb);
}

void FORTRAN(trsm)(const char *side, const char *uplo, const char *trans, const char *diag,
                   const int *m, const int *n, const void *alpha, const void *a, const int *lda,
                   void *b, const int *ldb) {
    FROM_FORTRAN(TRSM, side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb);
}

void CBLAS(trsm)(int layout, int side, int uplo, int trans, int diag, int m, int n, SCALAR alpha,
                 const void *a, int lda, void *b, int ldb) {
    FROM_CBLAS(TRSM, layout, &side, &uplo, &trans, &diag, &m, &n, ADDRESS(alpha), a, &lda, b, &ldb);
}

#if IS_COMPLEX
void FORTRAN(hemm)(const char *side, const char *uplo, const int *m, const int *n,
                   const void *alpha, const void *a, const int *lda, const void *b, const int *ldb,
                   const void *beta, void *c, const int *ldc) {
    FROM_FORTRAN(HEMM, side, uplo, m, n, alpha, a, lda, b, ldb, beta, c, ldc);
}

void CBLAS(hemm)(int layout, int side, int uplo, int m, int n, SCALAR alpha, const void *a, int lda,
                 const void *b, int ldb, SCALAR beta, void *c, int ldc) {
    FROM_CBLAS(HEMM, layout, &side, &uplo, &m, &n, ADDRESS(alpha), a, &lda, b, &ldb, ADDRESS(beta),
               c, &ldc);
}

void FORTRAN(herk)(const char *uplo, const char *trans, const int *n, const int *k,
                   const void *alpha, const void *a, const int *lda, const void *beta, void *c,
                   const int *ldc) {
    FROM_FORTRAN(HERK, uplo, trans, n, k, alpha, a, lda, beta, c, ldc);
}

void CBLAS(herk)(int layout, int uplo, int trans, int n, int k, REAL alpha, const void *a, int lda,
                 REAL beta, void *c, int ldc) {
    FROM_CBLAS(HERK, layout, &uplo, &trans, &n, &k, &alpha, a, &lda, &beta, c, &ldc);
}

void FORTRAN(her2k)(const char *uplo, const char *trans, const int *n, const int *k,
                    const void *alpha, const void *a, const int *lda, const void *b, const int *ldb,
                    const void *beta, void *c, const int *ldc) {
    FROM_FORTRAN(HER2K, uplo, trans, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
}

void CBLAS(her2k)(int layout, int uplo, int trans, int n, int k, SCALAR alpha, const void *a,
                  int lda, const void *b, int ldb, REAL beta, void *c, int ldc) {
    FROM_CBLAS(HER2K, layout, &uplo, &trans, &n, &k, ADDRESS(alpha), a, &lda, b, &ldb, &beta, c,
               &ldc);
}
#endif
