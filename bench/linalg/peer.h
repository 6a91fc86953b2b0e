/* Another library's elimination modulo p, on its own copy of the matrix. */
#ifndef TILLER_BENCH_LINALG_PEER_H
#define TILLER_BENCH_LINALG_PEER_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Each leaves A as it is, and gives one number to compare: the determinant, the rank, the first
 * entry of x with A x = (1, 1, ...), and the coefficient of the first power. */
typedef enum { DET, RANK, SOLVE, CHARPOLY, JOBS } job_kind;

typedef struct {
    job_kind job;
    uint64_t p;
    int64_t m, n;
    const uint64_t *a; /* by rows */
} field_case;

typedef struct {
    const char *name;
    void *(*start)(const field_case *given); /* null if the library does not take the case */
    uint64_t (*run)(void *state, job_kind job);
    void (*end)(void *state);
} field_peer;

extern const field_peer flint_peer, ntl_peer, fflas_peer;

#ifdef __cplusplus
}
#endif

#endif
