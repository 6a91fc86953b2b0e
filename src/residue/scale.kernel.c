#include <tiller/kernel.h>
#include <tiller/modular.h>

TL_TYPES(u32, u64)

TL_KERNEL(tl_op_scal_modular, (b, i, j), VAL(T, alpha), INOUT(T, x), VAL(tl_modulus, m),
          HINT(TL_ELEMENTWISE | TL_CONJUGATES)) {
    AT(x, b, i, j) = (T)tl_mod_mul(tl_mod_reduce(alpha, m), AT(x, b, i, j), m);
}
