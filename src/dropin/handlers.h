/* The reference BLAS's error handlers and globals, which programs may define themselves. */
#ifndef TILLER_DROPIN_HANDLERS_H
#define TILLER_DROPIN_HANDLERS_H

#include <stddef.h>
#include <tiller/status.h>

TL_API int RowMajorStrg, CBLAS_CallFromC;

TL_API void xerbla_(const char *name, const int *place, size_t length);
TL_API void cblas_xerbla(int place, const char *name, const char *format, ...);

#endif
