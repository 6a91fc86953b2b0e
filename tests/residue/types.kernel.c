#include <tiller/kernel.h>
#include <tiller/modular.h>

/* Each row of x holds two arguments, and the same row of out gets what each function gives. */
TL_KERNEL(every_function, (i), IN(uint64_t, x), OUT(uint64_t, out)) {
    const tl_modulus m = tl_modulus_of(MODULUS(x));
    const uint64_t a = AT(x, i, 0), b = AT(x, i, 1);
    const uint64_t reduced_a = tl_mod_reduce(a, m), reduced_b = tl_mod_reduce(b, m);
    tl_mod_sum sum = {0, 0, 0};
    for (int k = 0; k < 5; k++)
        sum = tl_mod_accumulate(sum, a, b);
    AT(out, i, 0) = tl_mod_add(reduced_a, reduced_b, m);
    AT(out, i, 1) = tl_mod_sub(reduced_a, reduced_b, m);
    AT(out, i, 2) = tl_mod_mul(reduced_a, b, m);
    AT(out, i, 3) = tl_mod_times(a, tl_mod_factor_of(b, m), m);
    AT(out, i, 4) = tl_mod_total(sum, m);
    AT(out, i, 5) = tl_mod_inverse(a, m);
    AT(out, i, 6) = tl_mod_pow(a, 5, m);
    AT(out, i, 7) = tl_mod_reduce_signed((int64_t)a, m);
    AT(out, i, 8) = m.p >> 32 ? 0 : tl_mod_times32((uint32_t)a, tl_mod_factor_of(b, m), m);
}
