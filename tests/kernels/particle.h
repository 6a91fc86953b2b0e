/* A struct with padding, which the tests share with their kernels. */
#ifndef TILLER_TESTS_PARTICLE_H
#define TILLER_TESTS_PARTICLE_H

#include <tiller/prelude.h>

typedef struct {
    uint8_t kind;
    int64_t steps;
    float position[3];
} particle;

#endif
