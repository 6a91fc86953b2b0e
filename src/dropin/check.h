/* The reference BLAS's checks and quick returns, for levels 2 and 3. */
#ifndef TILLER_DROPIN_CHECK_H
#define TILLER_DROPIN_CHECK_H

#include "dropin/families.h"

DROPIN_INLINE bool dropin_is_bad_step(const dropin_call *call, int index, bool row_major) {
    const dropin_storage storage = dropin_family_of(call)->operands[index].storage;
    if (storage == VECTOR)
        return call->step[index] == 0;
    const dropin_shape shape = dropin_shape_of(call, index);
    return call->step[index] < 1 ||
           call->step[index] < (row_major && storage == FULL ? shape.cols : shape.rows);
}

DROPIN_INLINE bool dropin_is_bad_trans(const dropin_call *call, char letter) {
    if (dropin_has_trait(call, RANK_K))
        return letter != 'N' && letter != (dropin_has_trait(call, HERMITIAN) ? 'C' : 'T');
    return letter != 'N' && letter != 'T' && letter != 'C';
}

DROPIN_INLINE bool dropin_is_bad(const dropin_call *call, dropin_field field, bool row_major) {
    switch (field) {
    case SIDE:
        return call->side != 'L' && call->side != 'R';
    case UPLO:
        return call->uplo != 'U' && call->uplo != 'L';
    case DIAG:
        return call->diag != 'N' && call->diag != 'U';
    case TRANSA:
    case TRANSB:
        return dropin_is_bad_trans(call, dropin_letter(call, field));
    case LDA:
    case LDB:
    case LDC:
        return dropin_is_bad_step(call, (field - LDA) / sizeof(int), row_major);
    default:
        return field >= M && field <= KU && dropin_number(call, field) < 0;
    }
}

/* The place of the first bad argument in the Fortran call, from 1; or 0. A row-major call is
 * checked as its caller wrote it, before it is transposed. */
DROPIN_INLINE int dropin_first_bad(const dropin_call *call, bool row_major) {
#pragma GCC unroll MOST_ARGUMENTS
    for (int k = 0; k < MOST_ARGUMENTS; k++)
        if (__builtin_expect(dropin_is_bad(call, dropin_family_of(call)->arguments[k], row_major),
                             0))
            return k + 1;
    return 0;
}

DROPIN_INLINE bool dropin_is_empty(const dropin_call *call) {
    return !call->n || (dropin_takes(call, M) && !call->m);
}

/* Tells xerbla_ or cblas_xerbla, which the program may have replaced. */
void dropin_reject_fortran(const char *name, int place) __attribute__((cold));
void dropin_reject_cblas(const char *name, int place) __attribute__((cold));

#endif
