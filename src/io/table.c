/* The rows of a table: CSV, TSV or aligned text. */
#include "io/body.h"
#include "io/layout.h"
#include "io/readers.h"
#include "io/store.h"
#include <inttypes.h>

typedef struct {
    tl_source *source;
    tl_dense *matrix; /* one long row, until the end */
    int64_t capacity;
    tl_cells cells;
    tl_table_layout layout;
    int64_t filled, first_gap; /* in the current line: numbers, and the first empty column or -1 */
    bool named;                /* the current line has a row name */
    int64_t empty_rows;
    bool has_fractions;
} reader;

static tl_status reserve(reader *in, int64_t more) {
    tl_dense *matrix = in->matrix;
    const int64_t needed = matrix->cols + more, columns = in->layout.columns;
    if (needed <= in->capacity)
        return TL_OK;
    TL_TRY(tl_check_size(matrix->type, (needed + columns - 1) / columns, columns,
                         in->source->options->max_bytes));
    in->capacity = needed + needed / 4 + 1024;
    return tl_dense_reserve(matrix, matrix->type, in->capacity);
}

static tl_status append(reader *in, const tl_number *number) {
    tl_dense *matrix = in->matrix;
    const tl_type asked = in->source->options->type;
    in->has_fractions |= number->kind == TL_FRACTION;
    const tl_type type = tl_type_for(matrix->type, number, asked == TL_TEXT || in->has_fractions);
    if (in->has_fractions && type != TL_TEXT && !asked) {
        in->source->has_rounded_too_soon = type == TL_F64;
        return tl_fail(TL_BAD_FILE, "the table has both exact fractions and floats; "
                                    "say --exact, or --type d to round them all");
    }
    if (type != matrix->type) {
        TL_TRY(tl_widen(matrix, type));
        in->capacity = matrix->cols;
    }
    TL_TRY(reserve(in, 1));
    return tl_put_number(matrix, matrix->cols++, number);
}

static tl_status refuse_cell(const reader *in, tl_span cell, bool under_other_mark) {
    const tl_excerpt text = tl_excerpt_of(cell);
    if (under_other_mark)
        return tl_fail(TL_BAD_FILE, "\"%s\" does not fit the table's decimal %s", text.text,
                       in->cells.mark == ',' ? "commas" : "points");
    const char *advice = tl_is_missing(cell) ? "; fill in the missing value, or write nan"
                         : in->source->line == in->layout.first_line
                             ? "; for names, say --header yes or --row-names yes"
                             : "";
    return tl_fail(TL_BAD_FILE, "\"%s\" is not a number%s", text.text, advice);
}

/* Reads a cell. The first one that shows a decimal mark fixes it for the table. */
static tl_status read_number(reader *in, tl_span cell, tl_number *number) {
    tl_cells *cells = &in->cells;
    if (!cells->mark && (tl_span_has(cell, ',') || tl_span_has(cell, '.'))) {
        const bool with_point = tl_cell_number(cells, cell, '.').kind != TL_NO_NUMBER;
        const bool with_comma = tl_cell_number(cells, cell, ',').kind != TL_NO_NUMBER;
        if (with_point && with_comma && (tl_span_has(cell, ',') || cells->separator == ';'))
            return tl_fail(TL_BAD_FILE,
                           "\"%s\" is ambiguous: it may have decimals or thousands; "
                           "say --decimal comma or --decimal point",
                           tl_excerpt_of(cell).text);
        cells->mark = with_comma && !with_point ? ',' : '.';
    }
    const char mark = cells->mark ? cells->mark : '.';
    *number = tl_cell_number(cells, cell, mark);
    if (number->kind != TL_NO_NUMBER)
        return TL_OK;
    return refuse_cell(in, cell,
                       tl_cell_number(cells, cell, mark == '.' ? ',' : '.').kind != TL_NO_NUMBER);
}

static tl_status take_number(reader *in, tl_span cell) {
    tl_number number = {.kind = TL_NO_NUMBER};
    TL_TRY(read_number(in, cell, &number));
    if (in->cells.separator == ',' && in->filled > 0 && !in->cells.mark && tl_is_whole(&number) &&
        *cell.start == '0' && tl_span_size(cell) > 1)
        return tl_fail(TL_BAD_FILE,
                       "\"%s\" is ambiguous: the comma before it may mark decimals or thousands; "
                       "say --decimal comma, or --decimal point if it separates cells",
                       tl_excerpt_of(cell).text);
    in->filled++;
    return append(in, &number);
}

static tl_status at_cell(const reader *in, int64_t column, tl_status status) {
    if (status == TL_OK)
        return TL_OK;
    return tl_explain(status, "line %" PRId64 ", column %" PRId64, in->source->line, column + 1);
}

static tl_status refuse_gap(const reader *in) {
    return at_cell(in, in->first_gap,
                   tl_fail(TL_BAD_FILE, "the cell is empty; write 0 or nan if that is meant"));
}

static tl_status read_cell(void *context, int64_t column, tl_span cell) {
    reader *in = context;
    const bool empty = cell.start == cell.end;
    if (column < in->layout.margin && !empty)
        return at_cell(in, column, tl_fail(TL_BAD_FILE, "this column is empty in the rows above"));
    if (column < in->layout.margin + in->layout.row_names) {
        in->named |= !empty;
        if (tl_names_a_total(cell))
            tl_note(in->source,
                    "read line %" PRId64 " as data, though it is named %s; --rows can leave it out",
                    in->source->line, tl_excerpt_of(cell).text);
        return TL_OK;
    }
    for (int k = 0; k < in->layout.text_count; k++)
        if (column == in->layout.text_columns[k])
            return TL_OK;
    if (empty) {
        in->first_gap = in->first_gap < 0 ? column : in->first_gap;
        return TL_OK;
    }
    return in->first_gap >= 0 ? refuse_gap(in) : at_cell(in, column, take_number(in, cell));
}

static tl_status read_line(void *context, tl_span line) {
    reader *in = context;
    in->filled = 0;
    in->first_gap = -1;
    in->named = false;
    TL_TRY(tl_each_cell(&in->cells, line, read_cell, in));
    if (in->filled == in->layout.columns)
        return TL_OK;
    if (in->filled == 0 && !in->named) {
        in->empty_rows++;
        in->source->filler += (int64_t)tl_span_size(line); /* It was counted as data. */
        return tl_count_filler(in->source, line);
    }
    if (in->first_gap >= 0 && in->filled < in->layout.columns)
        return refuse_gap(in);
    const int64_t column =
        in->layout.margin + in->layout.row_names + TL_MIN(in->filled, in->layout.columns);
    return at_cell(in, column,
                   tl_fail(TL_BAD_FILE,
                           "the rows are ragged: this one has %" PRId64
                           " numbers, but line %" PRId64 " has %" PRId64,
                           in->filled, in->layout.first_line, in->layout.columns));
}

static void read_filler(void *context, tl_span line) {
    reader *in = context;
    tl_note_hidden_row(in->source, &in->cells, &in->layout, line, in->source->line);
}

static tl_line_form plain_form(const void *context) {
    const reader *in = context;
    const bool irregular = in->layout.margin || in->layout.text_count;
    return (tl_line_form){.type = irregular ? 0 : in->matrix->type,
                          .names = in->layout.row_names,
                          .values = in->layout.columns,
                          .separator = in->cells.separator,
                          .mark = in->cells.mark};
}

static tl_status read_plain(void *context, const tl_field *fields, int64_t lines) {
    reader *in = context;
    const int64_t count = lines * in->layout.columns;
    TL_TRY(reserve(in, count));
    void *to = tl_entry_at(in->matrix, in->matrix->cols);
    if (in->matrix->type == TL_F32)
        for (int64_t k = 0; k < count; k++)
            ((float *)to)[k] = (float)fields[k].real;
    else
        memcpy(to, fields, count * sizeof *fields);
    in->matrix->cols += count;
    in->source->line += lines;
    return TL_OK;
}

/* A first row of 0, 1, 2 passes as data, with a note, only where that is much the likelier. */
static tl_status judge_counting_row(const reader *in) {
    const tl_dense *matrix = in->matrix;
    const int64_t from = in->layout.count_from;
    /* Years or numbers, after a word in the corner. */
    const bool like_headings = from > 0 && in->layout.row_names && matrix->cols > 1;
    if ((from != 0 && !like_headings) || matrix->rows == 1)
        return TL_OK;
    if (from == 0 && matrix->cols > 1 && matrix->rows != matrix->cols && in->cells.separator != ' ')
        return tl_fail(TL_BAD_FILE,
                       "line %" PRId64 ", column 1 is ambiguous: 0, 1, ... may be data or the "
                       "header that pandas writes; say --header yes or --header no",
                       in->layout.first_line);
    tl_note(in->source,
            "read line %" PRId64 " as data; if it numbers the columns, say --header yes",
            in->layout.first_line);
    return TL_OK;
}

static tl_status read_rows(reader *in) {
    tl_dense *matrix = in->matrix;
    TL_TRY(tl_find_layout(in->source, &in->cells, &in->layout));
    TL_TRY(tl_dense_new(tl_reading_type(in->source, TL_I64), 1, 0, matrix));
    in->cells.single = matrix->type == TL_F32;
    /* The first row usually settles the type, which the plain form depends on. */
    tl_span line;
    TL_TRY(tl_source_line(in->source, &line));
    TL_TRY(read_line(in, line));
    TL_TRY(
        tl_read_body(&(tl_body){in->source, in, plain_form, read_line, read_plain, read_filler}));

    matrix->rows = matrix->cols / in->layout.columns;
    matrix->cols = in->layout.columns;
    if (in->empty_rows)
        tl_note(in->source, "skipped %" PRId64 " row(s) of empty cells", in->empty_rows);
    TL_TRY(judge_counting_row(in));
    return tl_dense_reserve(matrix, matrix->type, tl_entries(matrix));
}

tl_status tl_read_table(tl_source *source, tl_dense *matrix) {
    reader in = {.source = source, .matrix = matrix};
    tl_cells_start(&in.cells);
    const tl_status status = read_rows(&in);
    tl_cells_end(&in.cells);
    return status;
}
