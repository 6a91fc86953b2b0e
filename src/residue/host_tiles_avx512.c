#include "residue/host_product.h"

#ifdef __x86_64__
#define MULTIPLY tl_product_by_avx512_tiles
#define TARGET   TL_WITH_AVX512
#define LANES    8
#include "residue/host_tiles.inc"
#endif
