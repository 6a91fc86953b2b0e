/* The operations that bench times. */
#ifndef TILLER_CLI_MEASURE_H
#define TILLER_CLI_MEASURE_H

#include "messages.h"
#include <tiller/linalg.h>

typedef struct {
    double seconds, gflops; /* of the fastest run, from host arrays to a host array */
    double checksum;        /* the sum of the result's real and imaginary parts */
    double worst;           /* the largest error of any run, as a fraction of its bound */

    /* For det, whose checksum is the residue or the logarithm, and whose test is that the devices
     * agree within the allowance. */
    bool has_det;
    tl_determinant det;
    double allowance;
    double kernel_seconds; /* with the matrix already on the device */
} measurement;

typedef struct {
    const char *name;
    /* Every controller gets the same seeded input, and every run's result is checked. */
    outcome (*measure)(tl_ctrl *dev, tl_type type, int64_t size, measurement *result);
} benchmark;

/* Ends with a null name. */
extern const benchmark benchmarks[];

#endif
