/* Copies of three matrices whose rows are so far apart that offsets pass 2^31. The pages between
 * the rows are never touched, so they cost nothing. */
#ifndef TILLER_TESTS_BLAS3_SPREAD_H
#define TILLER_TESTS_BLAS3_SPREAD_H

#include "support/test.h"

typedef struct {
    tl_tile tiles[3];
    void *memory[3];
    size_t bytes[3];
} spread;

/* With huge_ld, the leading dimension itself is past 2^31; otherwise it takes 5 rows. */
spread spread_out(tl_ctrl *dev, const test_matrix *const given[3], bool huge_ld);
/* Copies the third to C, and frees all three. */
void gather_result(tl_ctrl *dev, const spread *wide, const test_matrix *C);

#endif
