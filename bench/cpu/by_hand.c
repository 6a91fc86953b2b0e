#include "by_hand.h"
#include <math.h>

void axpy_by_hand(long n, float alpha, const float *x, float *y) {
#pragma omp parallel for simd schedule(static)
    for (long i = 0; i < n; i++)
        y[i] += alpha * x[i];
}

void stencil_by_hand(long n, const float *old, float *inner) {
#pragma omp parallel for schedule(static)
    for (long i = 1; i < n - 1; i++)
#pragma omp simd
        for (long j = 1; j < n - 1; j++)
            inner[i * n + j] = 0.25f * (old[(i - 1) * n + j] + old[(i + 1) * n + j] +
                                        old[i * n + j - 1] + old[i * n + j + 1]);
}

void sigmoid_by_hand(long n, const float *x, float *y) {
#pragma omp parallel for simd schedule(static)
    for (long i = 0; i < n; i++)
        y[i] = 1.0f / (1.0f + expf(-x[i]));
}
