#include "peer.h"
#include <NTL/mat_lzz_p.h>
#include <NTL/version.h>

namespace {

void *start(const field_case *given) {
    if (given->p >= NTL_SP_BOUND || given->job == CHARPOLY)
        return nullptr;
    NTL::zz_p::init(static_cast<long>(given->p));
    auto *A = new NTL::mat_zz_p(NTL::INIT_SIZE, given->m, given->n);
    for (int64_t at = 0; at < given->m * given->n; at++)
        (*A)[at / given->n][at % given->n] = static_cast<long>(given->a[at]);
    return A;
}

uint64_t run(void *state, job_kind job) {
    const auto &A = *static_cast<NTL::mat_zz_p *>(state);
    if (job == DET)
        return rep(determinant(A));
    if (job == RANK) {
        NTL::mat_zz_p copy = A;
        return gauss(copy);
    }
    NTL::zz_p det;
    NTL::vec_zz_p x, ones;
    ones.SetLength(A.NumRows(), NTL::to_zz_p(1));
    solve(det, A, x, ones);
    return x.length() ? rep(x[0]) : 0;
}

} // namespace

const field_peer ntl_peer = {"NTL " NTL_VERSION, start, run,
                             [](void *state) { delete static_cast<NTL::mat_zz_p *>(state); }};
