/* Where the numbers are in a table, worked out from its first lines. */
#ifndef TILLER_IO_LAYOUT_H
#define TILLER_IO_LAYOUT_H

#include "io/cells.h"
#include "io/source.h"

enum { TL_MOST_TEXT_COLUMNS = 8 };

typedef struct {
    int64_t margin;                             /* columns on the left that are empty */
    bool row_names;                             /* in the column after those */
    int64_t columns;                            /* of numbers */
    int64_t text_columns[TL_MOST_TEXT_COLUMNS]; /* further right, in order */
    int text_count;
    int64_t first_line;
    int64_t count_from; /* k, if the first row is k, k + 1... and may be a header; otherwise -1 */
    int hidden_rows;    /* see tl_note_hidden_row */
} tl_table_layout;

/* Sets the separator and, if it shows, the decimal mark of cells. It takes titles and the header
 * from the source, with a note for each. */
tl_status tl_find_layout(tl_source *source, tl_cells *cells, tl_table_layout *layout);

/* Notes a comment that may be a row with a name such as "% growth". number is its line's. */
void tl_note_hidden_row(tl_source *source, tl_cells *cells, tl_table_layout *layout,
                        tl_span comment, int64_t number);

#endif
