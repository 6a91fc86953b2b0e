/* Rational solutions of square systems, from their expansions in base p. */
#ifndef TILLER_EXACT_LIFT_H
#define TILLER_EXACT_LIFT_H

#include "exact/bounds.h"

/* What to do if A is singular modulo the first prime. */
typedef enum {
    TL_MAY_BE_SINGULAR, /* give TL_SINGULAR, which proves nothing */
    TL_IS_REGULAR       /* try the next */
} tl_regularity;

/* A X = den B, with den the least positive one. Neither A nor B is empty. */
tl_status tl_lift(tl_ctrl *dev, fmpz_mat_t X, fmpz_t den, const fmpz_mat_t A, const fmpz_mat_t B,
                  tl_regularity regularity);

/* A positive divisor of det A, and usually most of it. */
tl_status tl_lift_divisor(tl_ctrl *dev, fmpz_t divisor, const fmpz_mat_t A, tl_hadamard bound,
                          tl_regularity regularity);

#endif
