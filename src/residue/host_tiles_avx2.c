#include "residue/host_product.h"

#ifdef __x86_64__
#define MULTIPLY tl_product_by_avx2_tiles
#define TARGET   TL_WITH_AVX2
#define LANES    4
#include "residue/host_tiles.inc"
#endif
