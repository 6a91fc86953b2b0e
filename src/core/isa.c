#include "core/isa.h"
#include <stdlib.h>
#include <string.h>

const char *tl_isa_name(tl_isa isa) {
    return (const char *[]){"base", "avx2", "avx512"}[isa];
}

tl_isa tl_hardware_isa(void) {
#ifdef __x86_64__
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return TL_ISA_BASE;
    return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                   __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw")
               ? TL_ISA_AVX512
               : TL_ISA_AVX2;
#else
    return TL_ISA_BASE;
#endif
}

tl_status tl_choose_isa(tl_isa *isa) {
    const char *most = getenv("TILLER_ISA");
    *isa = tl_hardware_isa();
    if (!most || !*most)
        return TL_OK;
    for (tl_isa named = 0; named < TL_ISA_COUNT; named++)
        if (strcmp(most, tl_isa_name(named)) == 0) {
            *isa = named < *isa ? named : *isa;
            return TL_OK;
        }
    return tl_fail(TL_BAD_ARGUMENT, "TILLER_ISA is \"%s\", not base, avx2 or avx512", most);
}
