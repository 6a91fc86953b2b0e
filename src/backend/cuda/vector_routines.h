/* The prototypes of cuBLAS's levels 1 and 2, for the list in "backend/cuda/blas.h". */
#ifndef TILLER_BACKEND_CUDA_VECTOR_ROUTINES_H
#define TILLER_BACKEND_CUDA_VECTOR_ROUTINES_H

/* clang-format off */
#define TL_CUBLAS_64(X, name, ...) X(cublas##name##_v2_64, unsigned, cublasHandle_t, __VA_ARGS__)
/* A vector and its increment, or a matrix and its leading dimension. */
#define TL_READS(T)  const T *, int64_t
#define TL_WRITES(T) T *, int64_t

/* Those whose names follow one pattern in the four types. */
#define TL_CUBLAS_VECTORS_SDCZ(X, L, T) \
    TL_CUBLAS_64(X, L##copy, int64_t, TL_READS(T), TL_WRITES(T)) \
    TL_CUBLAS_64(X, L##swap, int64_t, TL_WRITES(T), TL_WRITES(T)) \
    TL_CUBLAS_64(X, L##scal, int64_t, const T *, TL_WRITES(T)) \
    TL_CUBLAS_64(X, L##axpy, int64_t, const T *, TL_READS(T), TL_WRITES(T)) \
    TL_CUBLAS_PRODUCT(X, L##gemv, T, int64_t, int64_t, const T *, TL_READS(T)) \
    TL_CUBLAS_PRODUCT(X, L##gbmv, T, int64_t, int64_t, int64_t, int64_t, const T *, TL_READS(T)) \
    TL_CUBLAS_TRIANGULAR(X, L##trmv, L##tbmv, L##tpmv, T) \
    TL_CUBLAS_TRIANGULAR(X, L##trsv, L##tbsv, L##tpsv, T)
#define TL_CUBLAS_PRODUCT(X, name, T, ...) \
    TL_CUBLAS_64(X, name, unsigned, __VA_ARGS__, TL_READS(T), const T *, TL_WRITES(T))
#define TL_CUBLAS_TRIANGULAR(X, full, band, packed, T) \
    TL_CUBLAS_64(X, full, unsigned, unsigned, unsigned, int64_t, TL_READS(T), TL_WRITES(T)) \
    TL_CUBLAS_64(X, band, unsigned, unsigned, unsigned, int64_t, int64_t, TL_READS(T), \
                 TL_WRITES(T)) \
    TL_CUBLAS_64(X, packed, unsigned, unsigned, unsigned, int64_t, const T *, TL_WRITES(T))

/* Those that start with Ssy or Che, and Ss or Ch. */
#define TL_CUBLAS_MIRRORED(X, Lsy, Ls, T, Real) \
    TL_CUBLAS_PRODUCT(X, Lsy##mv, T, int64_t, const T *, TL_READS(T)) \
    TL_CUBLAS_PRODUCT(X, Ls##bmv, T, int64_t, int64_t, const T *, TL_READS(T)) \
    TL_CUBLAS_PRODUCT(X, Ls##pmv, T, int64_t, const T *, const T *) \
    TL_CUBLAS_64(X, Lsy##r, unsigned, int64_t, const Real *, TL_READS(T), TL_WRITES(T)) \
    TL_CUBLAS_64(X, Ls##pr, unsigned, int64_t, const Real *, TL_READS(T), T *) \
    TL_CUBLAS_64(X, Lsy##r2, unsigned, int64_t, const T *, TL_READS(T), TL_READS(T), TL_WRITES(T)) \
    TL_CUBLAS_64(X, Ls##pr2, unsigned, int64_t, const T *, TL_READS(T), TL_READS(T), T *)

#define TL_CUBLAS_DOT_AND_GER(X, dot, ger, T) \
    TL_CUBLAS_64(X, dot, int64_t, TL_READS(T), TL_READS(T), T *) \
    TL_CUBLAS_64(X, ger, int64_t, int64_t, const T *, TL_READS(T), TL_READS(T), TL_WRITES(T))
#define TL_CUBLAS_ROT_AND_ASUM(X, rot, asum, T, Real) \
    TL_CUBLAS_64(X, rot, int64_t, TL_WRITES(T), TL_WRITES(T), const Real *, const Real *) \
    TL_CUBLAS_64(X, asum, int64_t, TL_READS(T), Real *)

#define TL_CUBLAS_VECTORS_REAL(X, L, T) \
    TL_CUBLAS_VECTORS_SDCZ(X, L, T) \
    TL_CUBLAS_MIRRORED(X, L##sy, L##s, T, T) \
    TL_CUBLAS_DOT_AND_GER(X, L##dot, L##ger, T) \
    TL_CUBLAS_ROT_AND_ASUM(X, L##rot, L##asum, T, T)
/* Lr and Rl are the two letters of a mixed name, such as Cs and Sc. */
#define TL_CUBLAS_VECTORS_COMPLEX(X, L, Lr, Rl, T, Real) \
    TL_CUBLAS_VECTORS_SDCZ(X, L, T) \
    TL_CUBLAS_MIRRORED(X, L##he, L##h, T, Real) \
    TL_CUBLAS_DOT_AND_GER(X, L##dotu, L##geru, T) \
    TL_CUBLAS_DOT_AND_GER(X, L##dotc, L##gerc, T) \
    TL_CUBLAS_ROT_AND_ASUM(X, Lr##rot, Rl##asum, T, Real) \
    TL_CUBLAS_64(X, Lr##scal, int64_t, const Real *, TL_WRITES(T))

#define TL_CUBLAS_VECTOR_ROUTINES(X) \
    TL_CUBLAS_VECTORS_REAL(X, S, float) \
    TL_CUBLAS_VECTORS_REAL(X, D, double) \
    TL_CUBLAS_VECTORS_COMPLEX(X, C, Cs, Sc, struct float2, float) \
    TL_CUBLAS_VECTORS_COMPLEX(X, Z, Zd, Dz, struct double2, double)

/* Calls the one of four routines, named without prefix and suffix, that is for the type. */
#define TL_CUBLAS_ONE_OF(type, s, d, c, z, ...) \
    ((type) == TL_F32   ? tl_cublas.cublas##s##_v2_64(__VA_ARGS__) \
     : (type) == TL_F64 ? tl_cublas.cublas##d##_v2_64(__VA_ARGS__) \
     : (type) == TL_C64 ? tl_cublas.cublas##c##_v2_64(__VA_ARGS__) \
                        : tl_cublas.cublas##z##_v2_64(__VA_ARGS__))
/* The same where the names are a letter and then real, or complex. */
#define TL_CUBLAS_CALL(type, real, complex, ...) \
    TL_CUBLAS_ONE_OF(type, S##real, D##real, C##complex, Z##complex, __VA_ARGS__)
/* clang-format on */

#endif
