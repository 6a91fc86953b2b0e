#include "peer.h"
#include <flint/nmod_mat.h>

enum { A, B, C, MATRICES };

static void copy_in(nmod_mat_t matrix, int64_t rows, int64_t cols, uint64_t p,
                    const uint64_t *entries) {
    nmod_mat_init(matrix, rows, cols, p);
    for (int64_t at = 0; entries && at < rows * cols; at++)
        nmod_mat_entry(matrix, at / cols, at % cols) = entries[at];
}

static void *start(const modular_case *given) {
    nmod_mat_struct *matrices = flint_malloc(MATRICES * sizeof *matrices);
    copy_in(&matrices[A], given->m, given->k, given->p, given->a);
    copy_in(&matrices[B], given->k, given->n, given->p, given->b);
    copy_in(&matrices[C], given->m, given->n, given->p, NULL);
    return matrices;
}

static void multiply(void *state) {
    nmod_mat_struct *matrices = state;
    nmod_mat_mul(&matrices[C], &matrices[A], &matrices[B]);
}

static uint64_t entry(void *state, int64_t i, int64_t j) {
    return nmod_mat_entry((nmod_mat_struct *)state + C, i, j);
}

static void end(void *state) {
    for (int k = 0; k < MATRICES; k++)
        nmod_mat_clear((nmod_mat_struct *)state + k);
    flint_free(state);
}

const modular_peer flint_peer = {"FLINT " FLINT_VERSION, start, multiply, entry, end};
