/* The entry points of level 2, for one type. */

void FORTRAN(gemv)(const char *trans, const int *m, const int *n, const void *alpha, const void *a,
                   const int *lda, const void *x, const int *incx, const void *beta, void *y,
                   const int *incy) {
    FROM_FORTRAN(GEMV, trans, m, n, alpha, a, lda, x, incx, beta, y, incy);
}

void CBLAS(gemv)(int layout, int trans, int m, int n, SCALAR alpha, const void *a, int lda,
                 const void *x, int incx, SCALAR beta, void *y, int incy) {
    FROM_CBLAS(GEMV, layout, &trans, &m, &n, ADDRESS(alpha), a, &lda, x, &incx, ADDRESS(beta), y,
               &incy);
}

void FORTRAN(gbmv)(const char *trans, const int *m, const int *n, const int *kl, const int *ku,
                   const void *alpha, const void *a, const int *lda, const void *x, const int *incx,
                   const void *beta, void *y, const int *incy) {
    FROM_FORTRAN(GBMV, trans, m, n, kl, ku, alpha, a, lda, x, incx, beta, y, incy);
}

void CBLAS(gbmv)(int layout, int trans, int m, int n, int kl, int ku, SCALAR alpha, const void *a,
                 int lda, const void *x, int incx, SCALAR beta, void *y, int incy) {
    FROM_CBLAS(GBMV, layout, &trans, &m, &n, &kl, &ku, ADDRESS(alpha), a, &lda, x, &incx,
               ADDRESS(beta), y, &incy);
}

void FORTRAN(EITHER(symv, hemv))(const char *uplo, const int *n, const void *alpha, const void *a,
                                 const int *lda, const void *x, const int *incx, const void *beta,
                                 void *y, const int *incy) {
    FROM_FORTRAN(HEMV, uplo, n, alpha, a, lda, x, incx, beta, y, incy);
}

void CBLAS(EITHER(symv, hemv))(int layout, int uplo, int n, SCALAR alpha, const void *a, int lda,
                               const void *x, int incx, SCALAR beta, void *y, int incy) {
    FROM_CBLAS(HEMV, layout, &uplo, &n, ADDRESS(alpha), a, &lda, x, &incx, ADDRESS(beta), y, &incy);
}

void FORTRAN(EITHER(sbmv, hbmv))(const char *uplo, const int *n, const int *k, const void *alpha,
                                 const void *a, const int *lda, const void *x, const int *incx,
                                 const void *beta, void *y, const int *incy) {
    FROM_FORTRAN(HBMV, uplo, n, k, alpha, a, lda, x, incx, beta, y, incy);
}

void CBLAS(EITHER(sbmv, hbmv))(int layout, int uplo, int n, int k, SCALAR alpha, const void *a,
                               int lda, const void *x, int incx, SCALAR beta, void *y, int incy) {
    FROM_CBLAS(HBMV, layout, &uplo, &n, &k, ADDRESS(alpha), a, &lda, x, &incx, ADDRESS(beta), y,
               &incy);
}

void FORTRAN(EITHER(spmv, hpmv))(const char *uplo, const int *n, const void *alpha, const void *a,
                                 const void *x, const int *incx, const void *beta, void *y,
                                 const int *incy) {
    FROM_FORTRAN(HPMV, uplo, n, alpha, a, x, incx, beta, y, incy);
}

void CBLAS(EITHER(spmv, hpmv))(int layout, int uplo, int n, SCALAR alpha, const void *a,
                               const void *x, int incx, SCALAR beta, void *y, int incy) {
    FROM_CBLAS(HPMV, layout, &uplo, &n, ADDRESS(alpha), a, x, &incx, ADDRESS(beta), y, &incy);
}

void FORTRAN(trmv)(const char *uplo, const char *trans, const char *diag, const int *n,
                   const void *a, const int *lda, void *x, const int *incx) {
    FROM_FORTRAN(TRMV, uplo, trans, diag, n, a, lda, x, incx);
}

void CBLAS(trmv)(int layout, int uplo, int trans, int diag, int n, const void *a, int lda, void *x,
                 int incx) {
    FROM_CBLAS(TRMV, layout, &uplo, &trans, &diag, &n, a, &lda, x, &incx);
}

void FORTRAN(tbmv)(const char *uplo, const char *trans, const char *diag, const int *n,
                   const int *k, const void *a, const int *lda, void *x, const int *incx) {
    FROM_FORTRAN(TBMV, uplo, trans, diag, n, k, a, lda, x, incx);
}

void CBLAS(tbmv)(int layout, int uplo, int trans, int diag, int n, int k, const void *a, int lda,
                 void *x, int incx) {
    FROM_CBLAS(TBMV, layout, &uplo, &trans, &diag, &n, &k, a, &lda, x, &incx);
}

void FORTRAN(tpmv)(const char *uplo, const char *trans, const char *diag, const int *n,
                   const void *a, void *x, const int *incx) {
    FROM_FORTRAN(TPMV, uplo, trans, diag, n, a, x, incx);
}

void CBLAS(tpmv)(int layout, int uplo, int trans, int diag, int n, const void *a, void *x,
                 int incx) {
    FROM_CBLAS(TPMV, layout, &uplo, &trans, &diag, &n, a, x, &incx);
}

void FORTRAN(trsv)(const char *uplo, const char *trans, const char *diag, const int *n,
                   const void *a, const int *lda, void *x, const int *incx) {
    FROM_FORTRAN(TRSV, uplo, trans, diag, n, a, lda, x, incx);
}

void CBLAS(trsv)(int layout, int uplo, int trans, int diag, int n, const void *a, int lda, void *x,
                 int incx) {
    FROM_CBLAS(TRSV, layout, &uplo, &trans, &diag, &n, a, &lda, x, &incx);
}

void FORTRAN(tbsv)(const char *uplo, const char *trans, const char *diag, const int *n,
                   const int *k, const void *a, const int *lda, void *x, const int *incx) {
    FROM_FORTRAN(TBSV, uplo, trans, diag, n, k, a, lda, x, incx);
}

void CBLAS(tbsv)(int layout, int uplo, int trans, int diag, int n, int k, const void *a, int lda,
                 void *x, int incx) {
    FROM_CBLAS(TBSV, layout, &uplo, &trans, &diag, &n, &k, a, &lda, x, &incx);
}

void FORTRAN(tpsv)(const char *uplo, const char *trans, const char *diag, const int *n,
                   const void *a, void *x, const int *incx) {
    FROM_FORTRAN(TPSV, uplo, trans, diag, n, a, x, incx);
}

void CBLAS(tpsv)(int layout, int uplo, int trans, int diag, int n, const void *a, void *x,
                 int incx) {
    FROM_CBLAS(TPSV, layout, &uplo, &trans, &diag, &n, a, x, &incx);
}

void FORTRAN(EITHER(ger, geru))(const int *m, const int *n, const void *alpha, const void *x,
                                const int *incx, const void *y, const int *incy, void *a,
                                const int *lda) {
    FROM_FORTRAN(GER, m, n, alpha, x, incx, y, incy, a, lda);
}

void CBLAS(EITHER(ger, geru))(int layout, int m, int n, SCALAR alpha, const void *x, int incx,
                              const void *y, int incy, void *a, int lda) {
    FROM_CBLAS(GER, layout, &m, &n, ADDRESS(alpha), x, &incx, y, &incy, a, &lda);
}

#if IS_COMPLEX
void FORTRAN(gerc)(const int *m, const int *n, const void *alpha, const void *x, const int *incx,
                   const void *y, const int *incy, void *a, const int *lda) {
    FROM_FORTRAN(GERC, m, n, alpha, x, incx, y, incy, a, lda);
}

void CBLAS(gerc)(int layout, int m, int n, SCALAR alpha, const void *x, int incx, const void *y,
                 int incy, void *a, int lda) {
    FROM_CBLAS(GERC, layout, &m, &n, ADDRESS(alpha), x, &incx, y, &incy, a, &lda);
}
#endif

void FORTRAN(EITHER(syr, her))(const char *uplo, const int *n, const void *alpha, const void *x,
                               const int *incx, void *a, const int *lda) {
    FROM_FORTRAN(HER, uplo, n, alpha, x, incx, a, lda);
}

void CBLAS(EITHER(syr, her))(int layout, int uplo, int n, REAL alpha, const void *x, int incx,
                             void *a, int lda) {
    FROM_CBLAS(HER, layout, &uplo, &n, &alpha, x, &incx, a, &lda);
}

void FORTRAN(EITHER(spr, hpr))(const char *uplo, const int *n, const void *alpha, const void *x,
                               const int *incx, void *a) {
    FROM_FORTRAN(HPR, uplo, n, alpha, x, incx, a);
}

void CBLAS(EITHER(spr, hpr))(int layout, int uplo, int n, REAL alpha, const void *x, int incx,
                             void *a) {
    FROM_CBLAS(HPR, layout, &uplo, &n, &alpha, x, &incx, a);
}

void FORTRAN(EITHER(syr2, her2))(const char *uplo, const int *n, const void *alpha, const void *x,
                                 const int *incx, const void *y, const int *incy, void *a,
                                 const int *lda) {
    FROM_FORTRAN(HER2, uplo, n, alpha, x, incx, y, incy, a, lda);
}

void CBLAS(EITHER(syr2, her2))(int layout, int uplo, int n, SCALAR alpha, const void *x, int incx,
                               const void *y, int incy, void *a, int lda) {
    FROM_CBLAS(HER2, layout, &uplo, &n, ADDRESS(alpha), x, &incx, y, &incy, a, &lda);
}

void FORTRAN(EITHER(spr2, hpr2))(const char *uplo, const int *n, const void *alpha, const void *x,
                                 const int *incx, const void *y, const int *incy, void *a) {
    FROM_FORTRAN(HPR2, uplo, n, alpha, x, incx, y, incy, a);
}

void CBLAS(EITHER(spr2, hpr2))(int layout, int uplo, int n, SCALAR alpha, const void *x, int incx,
                               const void *y, int incy, void *a) {
    FROM_CBLAS(HPR2, layout, &uplo, &n, ADDRESS(alpha), x, &incx, y, &incy, a);
}
