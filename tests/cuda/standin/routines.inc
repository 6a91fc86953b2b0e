/* The routines of the reference BLAS that run on a device, in the type T. */
#include "level1.inc"
#include "level2.inc"
#include "level3.inc"

#undef T
#undef REAL
#undef UPPER
#undef LOWER
#undef REAL_UPPER
#undef REAL_LOWER
#undef COMPLEX
