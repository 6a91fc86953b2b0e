/* A seeded generator, one for each thread. */
#ifndef TILLER_TESTS_RANDOM_H
#define TILLER_TESTS_RANDOM_H

#include <stdbool.h>
#include <stdint.h>

/* $TL_TEST_SEED, or a fixed number. */
uint64_t random_seed(void);
/* Starts the thread's generator on one of the seed's streams. Each test starts on stream 0. */
void random_restart(uint64_t stream);

uint64_t random_bits(void);
/* Both ends are included. */
int64_t random_between(int64_t least, int64_t most);
bool random_one_in(int chances);
/* Uniform in [-1, 1). */
double random_real(void);

#define RANDOM_ITEM(array) (array)[random_between(0, sizeof(array) / sizeof((array)[0]) - 1)]

#endif
