/* The echelon form, with the order of its rows. */
#ifndef TILLER_EXACT_ECHELON_H
#define TILLER_EXACT_ECHELON_H

#include "exact/scope.h"

/* Row i of E comes from row order[i] of A. order may be null. */
tl_status tl_echelon_in_order(tl_ctrl *dev, fmpz_mat_t E, const fmpz_mat_t A, slong *order,
                              tl_elimination *found);

/* The same in place on the host, by Bareiss's method. FLINT's own chooses other pivots in other
 * versions. */
tl_elimination tl_bareiss(fmpz_mat_t E, slong *order);

#endif
