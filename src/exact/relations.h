/* The pivot columns of an integer matrix, and other columns expressed in them. The rank, the
 * reduced form, the null space and solutions of any shape are all read from this. */
#ifndef TILLER_EXACT_RELATIONS_H
#define TILLER_EXACT_RELATIONS_H

#include "exact/scope.h"

/* What must be proved. */
typedef enum {
    TL_FIND_ANY,    /* whether rank is full; if not, rank is only a lower bound */
    TL_FIND_RANK,   /* the rank */
    TL_FIND_PIVOTS, /* the pivots too, and the solution for B */
    TL_FIND_ALL     /* every column's expression */
} tl_goal;

/* The pivot columns times column k of W give den times column columns[rank + k] of A. The last
 * columns of W do the same for those of B. */
typedef struct {
    slong rank;
    slong *columns; /* the pivots, then the others, each rising */
    fmpz_mat_t W;
    fmpz_t den;
} tl_relations;

void tl_start_relations(tl_relations *found);
void tl_end_relations(tl_relations *found);
#define TL_RELATIONS(name)                                                                         \
    TL_UNTIL_END(tl_end_relations) tl_relations name;                                              \
    tl_start_relations(&name)

/* B is null except for TL_FIND_PIVOTS, which gives TL_INCONSISTENT if B is outside the span. */
tl_status tl_find_relations(tl_ctrl *dev, tl_relations *found, const fmpz_mat_t A,
                            const fmpz_mat_t B, tl_goal goal);

/* Moves W into a basis of the null space, times den, after TL_FIND_ALL. N is zero before. */
void tl_take_basis(fmpz_mat_t N, tl_relations *found);

#endif
