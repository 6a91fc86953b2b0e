/* The storage scheme: how the kernels of level 2 see full, banded and packed matrices alike.
 *
 * A stored matrix is a number of lines, its columns, each with elements at a stretch of positions.
 * Kernels get the transpose of its tile, so that lines lie along rows. */
#ifndef TILLER_BLAS_LEVEL2_SCHEME_H
#define TILLER_BLAS_LEVEL2_SCHEME_H

#include <stdint.h>

enum { TL_LINES_FULL, TL_LINES_BANDED, TL_LINES_PACKED_UPPER, TL_LINES_PACKED_LOWER };

enum {
    TL_GATHERS = 1,      /* in a product, line j times x goes to output j */
    TL_SPREADS = 2,      /* line j times x[j] goes to the outputs at its positions */
    TL_HAS_DIAGONAL = 4, /* apart from the stretches, which then lie on one side of it */
    TL_UNIT_DIAGONAL = 8,
    TL_IS_HERMITIAN = 16,
    TL_FORWARDS = 32,   /* substitution starts at the first unknown */
    TL_ADDS_MIRROR = 64 /* an update has a second term, with the vectors exchanged */
};

typedef struct {
    int64_t lines, length;
    int64_t before, after; /* line j runs from j - before to j + after, within the length */
    int64_t first_line, first_position; /* of this block in the stored matrix */
    int64_t anchor; /* banded: where a line has its diagonal; packed: the matrix's order */
    int32_t storage, flags;
} tl_scheme;

/* Work is shared out in patches. The lines are cut into bundles, and the window of positions that a
 * bundle reaches is cut into pieces. */
typedef struct {
    int64_t lines, positions; /* in a patch */
    int64_t pieces, window;   /* the most that a bundle has */
    int64_t spread_sums;      /* where these start among a product's partial sums */
} tl_patches;

/* A group has rows of threads that lie along the lines. It covers a patch in steps. */
enum {
    TL_GROUP_ROWS = 8,
    TL_GROUP_COLS = 32,
    TL_GROUP_THREADS = TL_GROUP_ROWS * TL_GROUP_COLS,
    TL_STEP_LINES = 64,
    TL_STEP_POSITIONS = 128,
    TL_GROUP_SOLVES = 128 /* unknowns, one for each of its threads */
};

#endif
