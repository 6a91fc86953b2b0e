#include "backend/cpu/vnni.h"

#ifdef __x86_64__
#define MULTIPLY tl_multiply_avx512_vnni
#define TARGET   __attribute__((target("avx512f,avx512vnni")))
#define REGISTER "v"
#define ENCODING ""
#define LANES    16
#define VECTORS  4
#include "backend/cpu/vnni.inc"
#endif
