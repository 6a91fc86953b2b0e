/* Refusing arguments and sizes. The tests are inline, since a 2 x 2 job takes nanoseconds. */
#ifndef TILLER_EXACT_CHECK_H
#define TILLER_EXACT_CHECK_H

#include "exact/scope.h"

tl_status tl_refuse_shape(const char *call, const char *name, slong rows, slong cols,
                          slong wanted_rows, slong wanted_cols) __attribute__((cold));

/* These take any of FLINT's matrices, and return from the caller if it does not fit. */
#define TL_NEED_SHAPE(call, M, rows, cols)                                                         \
    do {                                                                                           \
        if (M->r != (rows) || M->c != (cols))                                                      \
            return tl_refuse_shape(call, #M, M->r, M->c, rows, cols);                              \
    } while (0)
#define TL_NEED_SQUARE(call, M) TL_NEED_SHAPE(call, M, M->r, M->r)
#define TL_NEED_PRODUCT(call, product, left, right)                                                \
    do {                                                                                           \
        TL_NEED_SHAPE(call, right, left->c, right->c);                                             \
        TL_NEED_SHAPE(call, product, left->r, right->c);                                           \
    } while (0)

tl_status tl_singular(void);
tl_status tl_inconsistent(void);

/* What FLINT takes for integers of this many bits. */
static inline double tl_bytes_of_integers(double count, double bits) {
    return count * (bits <= FLINT_BITS - 2 ? 8 : 48 + bits / 8);
}

/* TL_TOO_LARGE unless memory holds the result and the workspace. FLINT would abort instead. */
tl_status tl_need_memory(const char *result, double result_bytes, double work_bytes);

#endif
