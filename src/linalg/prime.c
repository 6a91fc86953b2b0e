#include "core/error.h"
#include <tiller/linalg.h>

static uint64_t times(uint64_t a, uint64_t b, uint64_t n) {
    return (uint64_t)((unsigned __int128)a * b % n);
}

/* Miller and Rabin's test. */
static bool proves_composite(uint64_t base, uint64_t n) {
    const int twos = __builtin_ctzll(n - 1);
    uint64_t power = 1;
    for (uint64_t bits = (n - 1) >> twos; bits; bits >>= 1, base = times(base, base, n))
        if (bits & 1)
            power = times(power, base, n);
    if (power == 1)
        return false;
    for (int k = 0; k < twos; k++, power = times(power, power, n))
        if (power == n - 1)
            return false;
    return true;
}

bool tl_is_prime(uint64_t number) {
    /* No composite below 3 * 10^23 passes for all of these. */
    static const uint64_t bases[] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37};
    static _Thread_local uint64_t last_prime = 2;
    if (number == last_prime)
        return true;
    if (number < 2)
        return false;
    for (size_t k = 0; k < TL_LENGTH(bases); k++)
        if (number != bases[k] && (number % bases[k] == 0 || proves_composite(bases[k], number)))
            return false;
    last_prime = number;
    return true;
}
