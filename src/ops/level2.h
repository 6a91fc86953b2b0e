/* The one descriptor of level 2, and its translation into the terms of a column-major BLAS. */
#ifndef TILLER_OPS_LEVEL2_H
#define TILLER_OPS_LEVEL2_H

#include "core/call.h"
#include <string.h>

/* Every routine has its variants, under a name of its own. No tile is empty, and any may be
 * conjugated. Vectors are rows, and so is a packed A. An immediate alpha is not 0. An operand that
 * a routine lacks is an immediate: alpha is then 1, and beta 0. */
extern tl_kernel tl_op_level2;
enum { TL_L2_ALPHA, TL_L2_BETA, TL_L2_Y, TL_L2_X, TL_L2_A, TL_L2_OPERANDS };

typedef enum {
    TL_MULTIPLY,          /* y = alpha * A * x + beta * y */
    TL_MULTIPLY_IN_PLACE, /* x = A * x */
    TL_SOLVE,             /* x = A^-1 * x */
    TL_UPDATE,            /* A += alpha * x * x^T, or x^H */
    TL_UPDATE_BY_PAIR     /* A += alpha * x * y^T, or y^H, and its mirror image if A has one */
} tl_level2_action;

typedef enum { TL_FULL_STORAGE, TL_BAND_STORAGE, TL_PACKED_STORAGE } tl_level2_storage;

typedef enum {
    TL_GENERAL_MATRIX,
    TL_SYMMETRIC_MATRIX,
    TL_HERMITIAN_MATRIX, /* only in a complex type */
    TL_TRIANGULAR_MATRIX
} tl_level2_structure;

/* The call's options. A full A has been turned so that its columns lie along memory. */
typedef struct {
    uint8_t action, storage, structure;
    bool lower, unit;
    bool transposed; /* A counts as its transpose; never in an update, or with a mirror image */
    int64_t kl, ku;  /* diagonals that are stored below and above the main one, in any storage */
} tl_level2_form;

static inline tl_level2_form tl_form_of(const tl_call *call) {
    tl_level2_form form;
    _Static_assert(sizeof form <= sizeof call->options, "the options hold the form");
    memcpy(&form, call->options, sizeof form);
    return form;
}

static inline bool tl_is_update(const tl_level2_form *form) {
    return form->action == TL_UPDATE || form->action == TL_UPDATE_BY_PAIR;
}

static inline bool tl_has_mirror_image(const tl_level2_form *form) {
    return form->structure == TL_SYMMETRIC_MATRIX || form->structure == TL_HERMITIAN_MATRIX;
}

/* The arguments of the BLAS routine that the form names. y is x where the routine has none. */
typedef struct {
    tl_level2_form form;
    tl_type type;
    char op;           /* 'N', 'T' or 'C' */
    bool conjugates_y; /* only in a general update */
    int64_t m, n, k;   /* k is the one of kl and ku that a triangle has */
    void *a, *x, *y;
    int64_t lda, incx, incy;
} tl_blas_level2;

/* False if the call has no such form, or alpha may be 0. */
bool tl_as_blas_level2(const tl_run *run, tl_blas_level2 *blas);

#endif
