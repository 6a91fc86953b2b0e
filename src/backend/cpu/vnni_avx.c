#include "backend/cpu/vnni.h"

#ifdef __x86_64__
#define MULTIPLY tl_multiply_avx_vnni
#define TARGET   __attribute__((target("avx2,avxvnni")))
#define REGISTER "x"
#define ENCODING "%{vex%} "
#define LANES    8
#define VECTORS  2
#include "backend/cpu/vnni.inc"
#endif
