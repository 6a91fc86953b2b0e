#include "peer.h"
#include <flint/nmod_mat.h>
#include <flint/nmod_poly.h>
#include <flint/nmod_vec.h>

static void *start(const field_case *given) {
    nmod_mat_struct *A = flint_malloc(sizeof *A);
    nmod_mat_init(A, given->m, given->n, given->p);
    for (int64_t i = 0; i < given->m; i++)
        _nmod_vec_set(&nmod_mat_entry(A, i, 0), given->a + i * given->n, given->n);
    return A;
}

static uint64_t run(void *state, job_kind job) {
    const nmod_mat_struct *A = state;
    if (job == DET || job == RANK)
        return job == DET ? nmod_mat_det(A) : (uint64_t)nmod_mat_rank(A);
    nmod_poly_t x, ones;
    nmod_poly_init2(x, A->mod.n, A->r);
    nmod_poly_init(ones, A->mod.n);
    for (slong i = 0; i < A->r; i++)
        nmod_poly_set_coeff_ui(ones, i, 1);
    if (job == SOLVE)
        nmod_mat_solve_vec(x->coeffs, A, ones->coeffs);
    else
        nmod_mat_charpoly(x, A);
    const uint64_t answer = x->coeffs[job == CHARPOLY];
    nmod_poly_clear(x);
    nmod_poly_clear(ones);
    return answer;
}

static void end(void *state) {
    nmod_mat_clear(state);
    flint_free(state);
}

const field_peer flint_peer = {"FLINT " FLINT_VERSION, start, run, end};
