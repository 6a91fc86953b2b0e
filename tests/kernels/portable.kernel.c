#include "particle.h"
#include <tiller/kernel.h>

TL_KERNEL(number1, (k), OUT(int64_t, x)) {
    AT(x, k) = k + (EXTENT(k) << 32);
}

TL_KERNEL(number2, (i, j), INOUT(int64_t, x)) {
    AT(x, i, j) += 1 + i * EXTENT(j) + j;
}

TL_KERNEL(number3, (b, i, j), OUT(int64_t, x)) {
    AT(x, b, i, j) = (b * ROWS(x) + i) * COLS(x) + j + (BATCH(x) << 32);
}

TL_KERNEL(laplace, (i, j), HINT(TL_SHARES_DATA), IN(float, u), INOUT(float, v)) {
    AT(v, i + 1, j + 1) = AT(u, i, j + 1) + AT(u, i + 2, j + 1) + AT(u, i + 1, j) +
                          AT(u, i + 1, j + 2) - 4 * AT(u, i + 1, j + 1);
}

TL_KERNEL(gather, (k), HINT(TL_SCATTERED), IN(int32_t, places), IN(float, from), OUT(float, to)) {
    AT(to, k) = AT(from, AT(places, k));
}

TL_CONSTANT float weights[] = {0.25f, 2};

TL_FUNCTION float bell(float x) {
    return weights[1] * expf(-x * x) + weights[0] * sqrt(fabs(x));
}

TL_KERNEL(ring, (i, j), HINT(TL_ELEMENTWISE), FLOPS_PER_BYTE(8), IN(float, x), OUT(float, y)) {
    AT(y, i, j) = bell(AT(x, i, j));
}

TL_KERNEL(drift, (k), VAL(particle, step), INOUT(particle, swarm)) {
    particle one = AT(swarm, k);
    one.kind ^= step.kind;
    one.steps += step.steps;
    for (int axis = 0; axis < 3; axis++)
        one.position[axis] += step.position[axis];
    AT(swarm, k) = one;
}

TL_KERNEL(last_index, (k), INOUT(int64_t, found)) {
    if (k == EXTENT(k) - 1)
        AT(found, 0) = k;
}
