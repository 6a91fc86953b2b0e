/* What the kernels that measure a matrix and their callers agree on. */
#ifndef TILLER_LINALG_FOLD_H
#define TILLER_LINALG_FOLD_H

enum {
    TL_LARGEST = 0,   /* of the absolute real and imaginary parts */
    TL_SUM = 1,       /* of them */
    TL_UPPER_ONLY = 2 /* added to either: without what lies below the diagonal */
};

enum {
    TL_FOLD = 16,           /* rows that one pass makes into one */
    TL_EXPONENT_BIAS = 8192 /* makes any sum of two exponents positive */
};

#endif
