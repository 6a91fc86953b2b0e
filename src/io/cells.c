#include "io/cells.h"
#include <stdlib.h>

typedef struct {
    const tl_cells *cells;
    tl_cell_fn *visit;
    void *context;
    int64_t column;
    tl_status status;
} visitor;

static int never(unsigned char c) {
    (void)c;
    return 0;
}

void tl_cells_start(tl_cells *cells) {
    *cells = (tl_cells){0};
    csv_init(&cells->parser, CSV_EMPTY_IS_NULL);
    csv_set_term_func(&cells->parser, never); /* It gets one line at a time. */
    csv_set_blk_size(&cells->parser, 64 << 10);
}

void tl_cells_end(tl_cells *cells) {
    csv_free(&cells->parser);
    free(cells->line.bytes);
    free(cells->digits.bytes);
}

static bool skip_wide_space(tl_span *text) {
    return tl_span_skip(text, "\xc2\xa0") || tl_span_skip(text, "\xe2\x80\xaf") ||
           tl_span_skip(text, "\xe2\x80\x89");
}

static void visit_cell(void *bytes, size_t size, void *context) {
    visitor *at = context;
    if (at->status != TL_OK || (!bytes && at->cells->separator == ' '))
        return;
    const char *start = bytes ? bytes : "";
    tl_span cell = tl_trimmed((tl_span){start, start + size});
    while (tl_span_skip(&cell, "\xc2\xa0")) /* no-break spaces, from a web page */
        ;
    while (tl_span_size(cell) >= 2 && memcmp(cell.end - 2, "\xc2\xa0", 2) == 0)
        cell.end -= 2;
    at->status = at->visit(at->context, at->column++, cell);
}

tl_status tl_each_cell(tl_cells *cells, tl_span line, tl_cell_fn *visit, void *context) {
    const size_t size = tl_span_size(line);
    TL_TRY(tl_buffer_reserve(&cells->digits, size + 1));
    const char *text = line.start;
    if (cells->separator == ' ' && tl_span_has(line, '\t')) {
        TL_TRY(tl_buffer_reserve(&cells->line, size));
        for (size_t k = 0; k < size; k++)
            cells->line.bytes[k] = text[k] == '\t' ? ' ' : text[k];
        text = cells->line.bytes;
    }
    visitor at = {cells, visit, context, 0, TL_OK};
    csv_set_delim(&cells->parser, cells->separator);
    const bool parsed = csv_parse(&cells->parser, text, size, visit_cell, NULL, &at) == size;
    csv_fini(&cells->parser, visit_cell, NULL, &at);
    return parsed ? at.status : tl_fail(TL_NO_MEMORY, "there is no memory for a cell");
}

static size_t leading_digits(tl_span text) {
    size_t count = 0;
    while (count < tl_span_size(text) && tl_is_digit(text.start[count]))
        count++;
    return count;
}

static bool skip_group_mark(const tl_cells *cells, tl_span *text, char mark) {
    return tl_span_skip(text, mark == '.' ? "," : ".") || tl_span_skip(text, "'") ||
           tl_span_skip(text, "\xe2\x80\x99") || skip_wide_space(text) ||
           (cells->separator == ';' && tl_span_skip(text, " "));
}

/* Copies the digits of a leading 1,234,567 and takes them from text. */
static char *copy_groups(const tl_cells *cells, tl_span *text, char mark, char *to) {
    size_t count = leading_digits(*text);
    if (count == 0 || count > 3 || *text->start == '0')
        return to;
    for (;; count = 3) {
        to = mempcpy(to, text->start, count);
        text->start += count;
        tl_span next = *text;
        if (!skip_group_mark(cells, &next, mark) || leading_digits(next) != 3 ||
            (tl_span_size(next) > 3 && (next.start[3] | 0x20) == 'e'))
            return to;
        *text = next;
    }
}

tl_number tl_cell_number(tl_cells *cells, tl_span cell, char mark) {
    static const char minus_sign[] = "\xe2\x88\x92";
    if (cell.start < cell.end && cell.end[-1] == ',') /* a separator, not a decimal mark */
        return (tl_number){.kind = TL_NO_NUMBER};
    char *const start = cells->digits.bytes, *to = start;
    if (tl_span_skip(&cell, "-") || tl_span_skip(&cell, minus_sign))
        *to++ = '-';
    else if (tl_span_skip(&cell, "+"))
        *to++ = '+';
    to = copy_groups(cells, &cell, mark, to);
    while (cell.start < cell.end) {
        const char c =
            *cell.start == *minus_sign && tl_span_skip(&cell, minus_sign) ? '-' : *cell.start++;
        *to++ = c == mark ? '.' : c == '.' ? '?' : c;
    }
    return tl_parse_number((tl_span){start, to}, cells->single);
}

bool tl_is_missing(tl_span cell) {
    static const char *const words[] = {"na", "n/a", "<na>", "null", "none", "missing",
                                        "-",  "--",  "?",    ".",    "#n/a", "#nv"};
    for (size_t i = 0; i < TL_LENGTH(words); i++)
        if (tl_span_is(cell, words[i]))
            return true;
    return tl_span_size(cell) > 2 && *cell.start == '#' &&
           (cell.end[-1] == '!' || cell.end[-1] == '?');
}
