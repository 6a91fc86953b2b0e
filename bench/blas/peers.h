/* The vendor's routine for a problem, called directly on the same memory and stream: OpenBLAS with
 * its own threads, cuBLAS or CLBlast. */
#ifndef TILLER_BENCH_BLAS_PEERS_H
#define TILLER_BENCH_BLAS_PEERS_H

#include "problem.h"

enum { MOST_WORDS = 19 };

typedef struct contest {
    problem job;
    bool (*run)(const struct contest *self, long times);
    fortran_call fortran;
    void *address, *result;
    tl_native native;
    uintptr_t words[MOST_WORDS];
} contest;

/* For a contest whose job is made. False if the vendor has no such routine. */
bool find_peer(contest *self);
/* A bench_side. */
void peer_run(void *self, long times);

#endif
