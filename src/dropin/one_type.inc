/* One round of each_type.inc. EITHER picks the real or the complex name of a routine. */
#if IS_COMPLEX
#define T                     REAL _Complex
#define SCALAR                const void *
#define ADDRESS(scalar)       (scalar)
#define EITHER(real, complex) complex
#else
#define T                     REAL
#define SCALAR                REAL
#define ADDRESS(scalar)       (&(scalar))
#define EITHER(real, complex) real
#endif

#pragma GCC visibility push(default)
#include TYPED_CODE
#pragma GCC visibility pop

#undef T
#undef SCALAR
#undef ADDRESS
#undef EITHER
#undef LETTER
#undef REAL_LETTER
#undef TYPE
#undef REAL
#undef IS_COMPLEX
