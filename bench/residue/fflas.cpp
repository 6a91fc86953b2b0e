/* FFLAS-FFPACK, over the field that is fastest for each p. */
#include "peer.h"
#include <fflas-ffpack/fflas/fflas.h>
#include <givaro/modular-balanced.h>
#include <vector>

namespace {

struct product {
    virtual ~product() = default;
    virtual void multiply() = 0;
    virtual uint64_t entry(int64_t i, int64_t j) const = 0;
};

template <class Element> class product_over : public product {
  public:
    explicit product_over(const modular_case &given)
        : size(given), field(given.p), a(copy_of(given.a, given.m * given.k)),
          b(copy_of(given.b, given.k * given.n)), c(given.m * given.n) {
    }
    void multiply() override {
        FFLAS::fgemm(field, FFLAS::FflasNoTrans, FFLAS::FflasNoTrans, size.m, size.n, size.k,
                     field.one, a.data(), size.k, b.data(), size.n, field.zero, c.data(), size.n);
    }
    uint64_t entry(int64_t i, int64_t j) const override {
        const auto balanced = static_cast<int64_t>(c[i * size.n + j]);
        return balanced + (balanced < 0 ? size.p : 0);
    }

  private:
    std::vector<Element> copy_of(const uint64_t *entries, int64_t count) const {
        std::vector<Element> copy(count);
        for (int64_t at = 0; at < count; at++)
            field.init(copy[at], static_cast<int64_t>(entries[at]));
        return copy;
    }
    modular_case size;
    Givaro::ModularBalanced<Element> field;
    std::vector<Element> a, b, c;
};

product *start(const modular_case &given) {
    if (given.p < 3 || given.p >> 31) /* beyond that it needs big integers, and FLINT is faster */
        return nullptr;
    if (given.p < 1 << 9)
        return new product_over<float>(given);
    if (given.p < 1 << 24)
        return new product_over<double>(given);
    return new product_over<int64_t>(given);
}

} // namespace

const modular_peer fflas_peer = {
    "FFLAS-FFPACK", [](const modular_case *given) -> void * { return start(*given); },
    [](void *state) { static_cast<product *>(state)->multiply(); },
    [](void *state, int64_t i, int64_t j) { return static_cast<product *>(state)->entry(i, j); },
    [](void *state) { delete static_cast<product *>(state); }};
