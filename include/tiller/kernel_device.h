/* <tiller/kernel.h> for CUDA and OpenCL. Only bodies are here: the library writes each entry
 * function when it compiles one. The build expands the macros, since some OpenCL compilers have no
 * variadic ones. */
#ifndef TILLER_KERNEL_DEVICE_H
#define TILLER_KERNEL_DEVICE_H

#ifdef TL_FOR_CUDA
#define TL_FUNCTION static __device__ __forceinline__
#define TL_CONSTANT static __device__ const
#define TL_GLOBAL
#define TL_SHARED
#define BARRIER() __syncthreads()
#define restrict __restrict__
#define INFINITY __int_as_float(0x7f800000)
#define NAN      __int_as_float(0x7fc00000)
#define M_PI     3.14159265358979323846
#define M_E      2.71828182845904523536
#else
#define TL_FUNCTION static inline __attribute__((always_inline))
#define TL_CONSTANT __constant
#define TL_GLOBAL   __global
#define TL_SHARED   __local
#define BARRIER()   barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
/* OpenCL has only the overloaded names. */
#define acosf       acos
#define acoshf      acosh
#define asinf       asin
#define asinhf      asinh
#define atanf       atan
#define atan2f      atan2
#define atanhf      atanh
#define cbrtf       cbrt
#define ceilf       ceil
#define copysignf   copysign
#define cosf        cos
#define coshf       cosh
#define erff        erf
#define erfcf       erfc
#define expf        exp
#define exp2f       exp2
#define expm1f      expm1
#define fabsf       fabs
#define floorf      floor
#define fmaf        fma
#define fmaxf       fmax
#define fminf       fmin
#define fmodf       fmod
#define hypotf      hypot
#define ldexpf      ldexp
#define lgammaf     lgamma
#define logf        log
#define log10f      log10
#define log1pf      log1p
#define log2f       log2
#define powf        pow
#define rintf       rint
#define roundf      round
#define sinf        sin
#define sinhf       sinh
#define sqrtf       sqrt
#define tanf        tan
#define tanhf       tanh
#define tgammaf     tgamma
#define truncf      trunc
#endif

#define TL_UNROLL _Pragma("unroll")
#define TL_NAME_OF(x)
#define TL_NAME_PARAM
#define TL_PASS_NAME

#include <tiller/kernel_body.h>

#define TL_DEFINE_INDEX_VARIANT(name, target, id, indices, ...) TL_BODY(id, indices, __VA_ARGS__)
#define TL_DEFINE_GROUP_VARIANT(name, target, id, indices, ...) TL_BODY(id, indices, __VA_ARGS__)

#endif
