#include "particle.h"
#include <tiller/kernel.h>

TL_KERNEL(shift, (i, j), VAL(int8_t, amount), IN(float, source), OUT(float, shifted)) {
    AT(shifted, i, j) = AT(source, i, j + amount);
}

TL_KERNEL(signs, (i, j), HINT(TL_ELEMENTWISE), OUT(float, plus), OUT(float, minus)) {
    AT(plus, i, j) = 1;
    AT(minus, i, j) = -1;
}

TL_KERNEL(age, (k), INOUT(particle, swarm)) {
    AT(swarm, k).steps++;
}

/* Its size differs between the host and a device. */
typedef struct {
    int32_t cells[1 + TL_HOST];
} lopsided;

TL_KERNEL(clear, (k), OUT(lopsided, things)) {
    AT(things, k).cells[0] = 0;
}
