/* Types and arithmetic that kernels have on every device. Include <tiller/kernel.h> instead. */
#ifndef TILLER_PRELUDE_H
#define TILLER_PRELUDE_H

#if defined(TL_FOR_CUDA) || defined(TL_FOR_OPENCL)
#define TL_HOST 0
#define NULL    0
#ifdef TL_FOR_CUDA
typedef signed char int8_t;
#else
typedef char int8_t;
#endif
typedef short int16_t;
typedef int int32_t;
typedef long int64_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned int uint32_t;
typedef unsigned long uint64_t;
#else
#define TL_HOST 1
#include <stdbool.h>
#include <stdint.h>
/* In device text these become a test of whether the device has doubles. */
#define TL_IF_DOUBLE
#define TL_END_IF_DOUBLE
#endif

/* What HINT(...) takes, joined with |. */
#define TL_COALESCED   0 /* neighbouring threads touch neighbouring elements: the default */
#define TL_SCATTERED   1 /* they do not */
#define TL_SHARES_DATA 2 /* neighbouring threads read the same elements, as in a stencil */
#define TL_ELEMENTWISE                                                                             \
    4                   /* tiles have the space's shape, and the indices only go, as given, to AT */
#define TL_CONJUGATES 8 /* the body uses GET and PUT, so conjugated views need no copy */
#define TL_RAW_BYTES  16 /* tiles of any type are accepted; address them with INDEX */
#define TL_WAITS      32 /* a library variant that waits for the device: never part of a graph */

/* A tile as a kernel sees it. */
typedef struct {
    int64_t offset; /* in bytes, from a device's buffer */
    int64_t batch_stride, row_stride, col_stride;
    int64_t batch, rows, cols;
    int64_t step; /* between elements in row-major order; 0 if that varies */
    int32_t conjugated, checked;
    uint64_t modulus;
} tl_shape;

/* These have the layout of float complex and double complex. */
typedef struct {
    float re, im;
} tl_c64;
TL_IF_DOUBLE
typedef struct {
    double re, im;
} tl_c128;
TL_END_IF_DOUBLE

#endif
