/* FFLAS-FFPACK, over the field that is fastest for each p. */
#include "peer.h"
#include <fflas-ffpack/fflas-ffpack.h>
#include <functional>
#include <givaro/givpoly1.h>
#include <givaro/modular-balanced.h>
#include <vector>

namespace {

using runner = std::function<uint64_t(job_kind)>;

/* The routines overwrite their matrix, so each run has its own copy, as Tiller's has. */
template <class Field>
int64_t answer(const Field &field, std::vector<typename Field::Element> a, size_t m, size_t n,
               job_kind job) {
    typename Field::Element det;
    if (job == DET)
        return FFPACK::Det(field, det, n, a.data(), n);
    if (job == RANK)
        return FFPACK::Rank(field, m, n, a.data(), n);
    if (job == SOLVE) {
        std::vector<typename Field::Element> x(n, field.one);
        int info;
        FFPACK::fgesv(field, FFLAS::FflasLeft, n, 1, a.data(), n, x.data(), 1, &info);
        return x[0];
    }
    Givaro::Poly1Dom<Field> ring(field);
    typename Givaro::Poly1Dom<Field>::Element polynomial;
    typename Field::RandIter random(field);
    FFPACK::CharPoly(ring, polynomial, n, a.data(), n, random);
    return polynomial[1];
}

template <class Element> runner *over(const field_case &given) {
    const Givaro::ModularBalanced<Element> field(given.p);
    std::vector<Element> a(given.m * given.n);
    for (size_t at = 0; at < a.size(); at++)
        field.init(a[at], static_cast<int64_t>(given.a[at]));
    return new runner([=](job_kind job) {
        const int64_t balanced = answer(field, a, given.m, given.n, job);
        return balanced + (balanced < 0 ? given.p : 0);
    });
}

void *start(const field_case *given) {
    if (given->p < 3 || given->p >> 31) /* beyond that it needs big integers, and FLINT is faster */
        return nullptr;
    return given->p < 1 << 9    ? over<float>(*given)
           : given->p < 1 << 24 ? over<double>(*given)
                                : over<int64_t>(*given);
}

} // namespace

const field_peer fflas_peer = {
    "FFLAS-FFPACK", start,
    [](void *state, job_kind job) { return (*static_cast<runner *>(state))(job); },
    [](void *state) { delete static_cast<runner *>(state); }};
