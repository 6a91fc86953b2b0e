/* Another library's product modulo p, on its own copies of the operands. */
#ifndef TILLER_BENCH_RESIDUE_PEER_H
#define TILLER_BENCH_RESIDUE_PEER_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    uint64_t p;
    int64_t m, n, k;
    const uint64_t *a, *b; /* by rows */
} modular_case;

typedef struct {
    const char *name;
    void *(*start)(const modular_case *given); /* null if the library does not take p */
    void (*multiply)(void *state);
    uint64_t (*entry)(void *state, int64_t i, int64_t j);
    void (*end)(void *state);
} modular_peer;

extern const modular_peer flint_peer, fflas_peer;

#ifdef __cplusplus
}
#endif

#endif
