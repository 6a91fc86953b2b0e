/* Includes the file TYPED_CODE once for each type, with:
 *
 *     TYPE, T, REAL            the tl_type, the element and its real part
 *     IS_COMPLEX               0 or 1
 *     LETTER, REAL_LETTER      as in "scnrm2"
 *     SCALAR, ADDRESS(scalar)  how CBLAS passes a T, and where that is
 *     FORTRAN(name), CBLAS(name), and TYPED(name) for the file's own functions */
#define PASTE(a, b, c)  PASTE_(a, b, c)
#define PASTE_(a, b, c) a##b##c
#define FORTRAN(name)   PASTE(LETTER, name, _)
#define CBLAS(name)     PASTE(cblas_, LETTER, name)
#define TYPED(name)     PASTE(name, _, LETTER)

#define LETTER      s
#define REAL_LETTER s
#define TYPE        TL_F32
#define REAL        float
#define IS_COMPLEX  0
#include "dropin/one_type.inc"

#define LETTER      d
#define REAL_LETTER d
#define TYPE        TL_F64
#define REAL        double
#define IS_COMPLEX  0
#include "dropin/one_type.inc"

#define LETTER      c
#define REAL_LETTER s
#define TYPE        TL_C64
#define REAL        float
#define IS_COMPLEX  1
#include "dropin/one_type.inc"

#define LETTER      z
#define REAL_LETTER d
#define TYPE        TL_C128
#define REAL        double
#define IS_COMPLEX  1
#include "dropin/one_type.inc"
