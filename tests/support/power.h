/* The main program, A = A * B^k, on matrices for which it is exact at any k. */
#ifndef TILLER_TESTS_POWER_H
#define TILLER_TESTS_POWER_H

#include "support/matrix.h"
#include <tiller/controller.h>

typedef struct {
    test_matrix A, B; /* B permutes columns and changes signs */
    tl_tile C;
} power_problem;

power_problem power_make(int64_t n, unsigned form);
/* Queues k steps, ignoring statuses as the main program does. */
void power_queue(tl_ctrl *dev, const power_problem *problem, int k);
/* Takes A's model k steps on. */
void power_expect(power_problem *problem, int k);
void power_free(power_problem *problem);

#endif
