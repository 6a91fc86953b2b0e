#include <tiller/kernel.h>

TL_TYPES(f32, f64, c64, c128, i8, i16, i32, i64, u8, u16, u32, u64)

TL_KERNEL(tl_op_copy, (b, i, j), IN(T, from), OUT(T, to), HINT(TL_ELEMENTWISE | TL_CONJUGATES)) {
    AT(to, b, i, j) = tl_conj_if(CONJUGATED(from) != CONJUGATED(to), AT(from, b, i, j));
}
