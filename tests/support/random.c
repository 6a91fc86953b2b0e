#include "support/random.h"
#include "support/system.h"

static _Thread_local uint64_t state;

uint64_t random_seed(void) {
    return environment_number("TL_TEST_SEED", 1);
}

void random_restart(uint64_t stream) {
    state = random_seed();
    state = random_bits() + stream;
    state = random_bits();
}

/* SplitMix64. */
uint64_t random_bits(void) {
    uint64_t bits = state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

int64_t random_between(int64_t least, int64_t most) {
    return least + (int64_t)(random_bits() % (uint64_t)(most - least + 1));
}

bool random_one_in(int chances) {
    return random_between(1, chances) == 1;
}

double random_real(void) {
    return (double)(random_bits() >> 11) * 0x1p-52 - 1;
}
