/* Ordinary C that CUDA and OpenCL do not take as it stands. The host's compiler is the oracle. */
#ifndef TESTS_KERNELS_PLAIN_C_H
#define TESTS_KERNELS_PLAIN_C_H

#include <float.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <tiller/kernel.h>

enum { PLAIN_C_CASES = 11 };

TL_FUNCTION float min(float a, float b) {
    return a < b ? a : b;
}

TL_FUNCTION
float clamp(float x, float low, float high) {
    return x < low ? low : min(x, high);
}

TL_FUNCTION double plain_c(int64_t k, float x) {
    const float half = 0.5F, kernel = 3, new = x;
    const unsigned long long hash = 0x9E3779B97F4A7C15ULL * (k + 2);
    const bool positive = x > 0;
    const double cases[PLAIN_C_CASES] = {
        half * kernel * new + positive,
        clamp(x, 0, 1),
        (double)(hash >> 40) + (double)((0xD1B54A32D192ED03ULL * k) >> 40),
        fmax(x, 0) + fmin(x, 0.1) + pow(2.0, x) + pow(x, 2),
        sqrt(k) + log(2),
        (double)(sizeof(sqrt(x)) + 10 * sizeof(pow(x, x))),
        sqrtf(k - 2) + powf(x, 2) + (double)lround(x) + nearbyintf(x),
        M_SQRT2 + M_LN2 + M_PI_2 + M_PI + M_E,
        (double)FLT_MAX *FLT_MIN *FLT_EPSILON + DBL_MAX *DBL_MIN *DBL_EPSILON,
        (double)INT32_MAX + INT16_MIN + (double)(UINT64_MAX >> 40) + (double)(UINT64_C(1) << 40),
        (double)(abs((int)-k) - 50) + (double)(llabs(-k) - 70)};
    return cases[k];
}

#endif
