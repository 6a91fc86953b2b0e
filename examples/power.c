/* A * B^k on any device: power [DEVICE [N [K]]] */
#include <stdio.h>
#include <stdlib.h>
#include <tiller/tiller.h>

static tl_status power(const char *device, int n, int k, float *a, float *b) {
    tl_ctrl *dev = tl_open(device);
    tl_tile A = tl_wrap(TL_F32, n, n, a); /* the caller's row-major arrays */
    tl_tile B = tl_wrap(TL_F32, n, n, b);
    tl_tile C = tl_new(TL_F32, n, n); /* takes host memory only if the host reads it */
    for (int i = 0; i < k; i++) {
        tl_gemm(dev, 1, A, B, 0, C); /* queued; A and B go up once */
        tl_copy(dev, C, A);
    }
    tl_free(C);
    const tl_status status = tl_close(dev); /* a now holds A * B^k; B was never copied back */
    if (status != TL_OK)
        fprintf(stderr, "%s\n", tl_error());
    tl_free(A), tl_free(B);
    return status;
}

int main(int argc, char **argv) {
    const int n = argc > 2 ? atoi(argv[2]) : 500, k = argc > 3 ? atoi(argv[3]) : 3;
    float *a = n > 0 && k >= 0 ? calloc(2 * (size_t)n * n, sizeof *a) : NULL;
    if (!a) {
        fprintf(stderr,
                "usage: power [DEVICE [N [K]]], with N > 0 that fits in memory and K >= 0\n");
        return 2;
    }
    /* B moves each column one place to the right, so the answer is known. */
    float *b = a + (size_t)n * n;
    for (size_t i = 0; i < (size_t)n; i++) {
        for (size_t j = 0; j < (size_t)n; j++)
            a[i * n + j] = (float)((i + 3 * j) % 101);
        b[i * n + (i + 1) % n] = 1;
    }
    bool right = power(argc > 1 ? argv[1] : NULL, n, k, a, b) == TL_OK;
    for (size_t i = 0; i < (size_t)n && right; i++)
        for (size_t j = 0; j < (size_t)n; j++)
            right &= a[i * n + (j + k) % n] == (float)((i + 3 * j) % 101);
    const tl_counts counts = tl_count();
    printf("A * B^%d of order %d is %s, after %d uploads and %d downloads\n", k, n,
           right ? "right" : "missing or wrong", (int)counts.uploads, (int)counts.downloads);
    free(a);
    return !right;
}
