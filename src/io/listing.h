/* The body of a Matrix Market or SMS file: one entry on each line, with or without its position. */
#ifndef TILLER_IO_LISTING_H
#define TILLER_IO_LISTING_H

#include "io/source.h"

typedef enum { TL_REAL_FIELD, TL_INTEGER_FIELD, TL_COMPLEX_FIELD, TL_PATTERN_FIELD } tl_field_kind;
typedef enum { TL_GENERAL, TL_SYMMETRIC, TL_SKEW, TL_HERMITIAN } tl_symmetry;

typedef struct {
    int64_t rows, cols;
    bool positions;  /* otherwise the entries come by column */
    bool terminated; /* by "0 0 0", as in SMS */
    int64_t count;   /* of lines, where there are positions and no terminator */
    tl_field_kind field;
    tl_symmetry symmetry;
} tl_listing;

/* Takes a size or a count from a header line; false if there is none. */
bool tl_take_count(tl_span *line, int64_t *count);

tl_status tl_read_listing(tl_source *source, const tl_listing *listing, tl_dense *matrix);

#endif
