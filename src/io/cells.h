/* The cells of a table, and the numbers that people write in them. */
#ifndef TILLER_IO_CELLS_H
#define TILLER_IO_CELLS_H

#include "io/number.h"
#include "io/pipeline.h"
#include <csv.h>

typedef struct {
    struct csv_parser parser;
    tl_buffer line, digits; /* scratch */
    char separator;         /* a space stands for any run of blanks */
    char mark;              /* the decimal mark; 0 until a cell shows it */
    bool single;            /* round to float */
} tl_cells;

void tl_cells_start(tl_cells *cells);
void tl_cells_end(tl_cells *cells);

/* Calls visit with each cell, unquoted and trimmed, until that fails. Columns count from 0. */
typedef tl_status tl_cell_fn(void *context, int64_t column, tl_span cell);
tl_status tl_each_cell(tl_cells *cells, tl_span line, tl_cell_fn *visit, void *context);

/* The cell's number under one decimal mark, where the other mark may group thousands. Its digits
 * last until the next call. */
tl_number tl_cell_number(tl_cells *cells, tl_span cell, char mark);

/* Whether the cell stands for a missing value, as NA and #DIV/0! do. */
bool tl_is_missing(tl_span cell);

#endif
