#include "backend/cpu/micro/kernels.h"

const tl_micro_kernels *tl_micro_kernels_for(tl_isa isa, bool single) {
#ifdef __x86_64__
    if (isa == TL_ISA_AVX512)
        return single ? &tl_micro_avx512_f32 : &tl_micro_avx512_f64;
    if (isa == TL_ISA_AVX2)
        return single ? &tl_micro_avx2_f32 : &tl_micro_avx2_f64;
#endif
    (void)isa;
    return single ? &tl_micro_base_f32 : &tl_micro_base_f64;
}
