#include "io/listing.h"
#include "io/body.h"
#include "io/chars.h"
#include "io/readers.h"
#include "io/store.h"
#include <inttypes.h>

typedef struct {
    tl_source *source;
    tl_dense *matrix;
    tl_listing listing;
    int64_t taken;    /* entries */
    int64_t row, col; /* of the next entry, where there are no positions */
    bool closed, saw_upper, saw_lower;
} reader;

bool tl_take_count(tl_span *line, int64_t *count) {
    const tl_span word = tl_take_word(line);
    return tl_scan_integer(word.start, word.end, count) == word.end && *count >= 0;
}

static int values_on_a_line(const tl_listing *listing) {
    return listing->field == TL_PATTERN_FIELD ? 0 : listing->field == TL_COMPLEX_FIELD ? 2 : 1;
}

static int64_t first_stored_row(const tl_listing *listing, int64_t col) {
    return listing->symmetry == TL_GENERAL ? 0 : col + (listing->symmetry == TL_SKEW);
}

static tl_status add(reader *in, int64_t row, int64_t col, const tl_number *number) {
    tl_dense *matrix = in->matrix;
    const int64_t index = tl_index_of(matrix, row, col);
    if (matrix->type == TL_F64 && !number->too_large) { /* most files, so kept short */
        double *entry = (double *)matrix->data + index;
        *entry = *entry == 0 ? number->parts[0] : *entry + number->parts[0];
        return TL_OK;
    }
    const tl_status status = tl_add_number(matrix, index, number);
    return status == TL_OK ? TL_OK : tl_explain(status, "line %" PRId64, in->source->line);
}

static tl_status add_with_mirror(reader *in, int64_t row, int64_t col, tl_number *number) {
    const tl_symmetry symmetry = in->listing.symmetry;
    TL_TRY(add(in, row, col, number));
    if (symmetry == TL_GENERAL)
        return TL_OK;
    if (row == col) {
        if (symmetry == TL_SKEW && (number->parts[0] != 0 || number->parts[1] != 0))
            return tl_bad_line(in->source, "a skew-symmetric matrix has only 0 on its diagonal");
        return TL_OK;
    }
    *(row < col ? &in->saw_upper : &in->saw_lower) = true;
    if (symmetry == TL_SKEW) {
        number->negative = !number->negative;
        number->integer = number->kind == TL_SHORT_INTEGER ? -number->integer : 0;
        number->parts[0] = -number->parts[0];
    }
    if (symmetry != TL_SYMMETRIC)
        number->parts[1] = -number->parts[1];
    return add(in, col, row, number);
}

/* position counts from 1, and is used only if the listing has positions. */
static tl_status take_entry(reader *in, const tl_field *position, tl_number *number) {
    const tl_listing *listing = &in->listing;
    if (in->closed)
        return tl_bad_line(in->source, "there is more after the closing \"0 0 0\"");
    if (!listing->terminated && in->taken == listing->count)
        return tl_bad_line(in->source, "there are more entries than the %" PRId64 " declared",
                           listing->count);
    in->taken++;
    if (!listing->positions) {
        const int64_t row = in->row++, col = in->col;
        if (in->row == listing->rows)
            in->row = first_stored_row(listing, ++in->col);
        return add_with_mirror(in, row, col, number);
    }
    const int64_t row = position[0].integer, col = position[1].integer;
    in->closed = listing->terminated && row == 0 && col == 0 && number->parts[0] == 0;
    if (in->closed)
        return TL_OK;
    if (row < 1 || row > listing->rows || col < 1 || col > listing->cols)
        return tl_bad_line(in->source,
                           "the index (%" PRId64 ", %" PRId64 ") is outside the %" PRId64
                           " x %" PRId64 " matrix%s",
                           row, col, listing->rows, listing->cols,
                           row && col ? "" : "; indices count from 1");
    return add_with_mirror(in, row - 1, col - 1, number);
}

static tl_status take_word(reader *in, tl_span *line, tl_span *word) {
    *word = tl_take_word(line);
    if (word->start == word->end)
        return tl_bad_line(in->source, "the entry is truncated: it needs %d numbers",
                           2 * in->listing.positions + values_on_a_line(&in->listing));
    return TL_OK;
}

static tl_status take_value(reader *in, tl_span *line, tl_number *number) {
    tl_span word;
    TL_TRY(take_word(in, line, &word));
    *number = tl_parse_number(word, tl_real_type(in->matrix->type) == TL_F32);
    const bool integer = in->listing.field == TL_INTEGER_FIELD;
    if (tl_is_whole(number) || (!integer && number->kind == TL_REAL_NUMBER))
        return TL_OK;
    return tl_bad_line(in->source, "\"%s\" is not %s%s", tl_excerpt_of(word).text,
                       integer ? "an integer, which the header promises" : "a real number",
                       tl_span_has(word, ',') ? "; this format has no commas" : "");
}

static tl_status read_line(void *context, tl_span line) {
    reader *in = context;
    tl_field position[2] = {{0}, {0}};
    for (int k = 0; in->listing.positions && k < 2; k++) {
        tl_span word;
        TL_TRY(take_word(in, &line, &word));
        if (tl_scan_integer(word.start, word.end, &position[k].integer) != word.end)
            return tl_bad_line(in->source, "\"%s\" is not an index", tl_excerpt_of(word).text);
    }
    tl_number number = {.kind = TL_SHORT_INTEGER, .integer = 1, .parts = {1, 0}};
    if (in->listing.field != TL_PATTERN_FIELD)
        TL_TRY(take_value(in, &line, &number));
    if (in->listing.field == TL_COMPLEX_FIELD) {
        tl_number imaginary;
        TL_TRY(take_value(in, &line, &imaginary));
        number.parts[1] = imaginary.parts[0];
        number.too_large |= imaginary.too_large;
    }
    if (!tl_is_filler(line))
        return tl_bad_line(in->source, "\"%s\" follows the entry, which the header does not allow",
                           tl_excerpt_of(tl_trimmed(line)).text);
    return take_entry(in, position, &number);
}

static tl_line_form plain_form(const void *context) {
    const reader *in = context;
    return (tl_line_form){.type = tl_real_type(in->matrix->type),
                          .indices = 2 * in->listing.positions,
                          .values = values_on_a_line(&in->listing),
                          .separator = ' ',
                          .mark = in->listing.field == TL_INTEGER_FIELD ? 0 : '.'};
}

static tl_status read_plain(void *context, const tl_field *fields, int64_t count) {
    reader *in = context;
    const tl_line_form form = plain_form(in);
    if (in->matrix->type == TL_F64 && !form.indices && in->listing.symmetry == TL_GENERAL &&
        count <= in->listing.count - in->taken) { /* They are in the matrix's own order. */
        memcpy(tl_entry_at(in->matrix, in->taken), fields, count * sizeof *fields);
        in->source->line += count;
        in->taken += count;
        in->row = in->taken % in->listing.rows;
        in->col = in->taken / in->listing.rows;
        return TL_OK;
    }
    for (; count > 0; count--, fields += form.indices + form.values) {
        const tl_field *values = fields + form.indices;
        tl_number number = {.kind = TL_SHORT_INTEGER, .integer = 1, .parts = {1, 0}};
        if (form.values && form.type == TL_I64) {
            number.integer = values[0].integer;
            number.parts[0] = (double)number.integer;
        } else {
            for (int k = 0; k < form.values; k++)
                number.parts[k] = values[k].real;
        }
        in->source->line++;
        TL_TRY(take_entry(in, fields, &number));
    }
    return TL_OK;
}

static tl_type type_of(const tl_source *source, tl_field_kind field) {
    if (field == TL_COMPLEX_FIELD)
        return tl_reading_type(source, TL_F64) == TL_F32 ? TL_C64 : TL_C128;
    return tl_reading_type(source, field == TL_REAL_FIELD ? TL_F64 : TL_I64);
}

/* Refuses what the file or the memory cannot hold, before any memory is taken. */
static tl_status allocate(reader *in) {
    tl_listing *listing = &in->listing;
    const tl_type type = type_of(in->source, listing->field);
    const int64_t rows = listing->rows, cols = listing->cols;
    TL_TRY(tl_check_size(type, rows, cols, in->source->options->max_bytes));
    if (!listing->positions) {
        const int64_t side = rows - first_stored_row(listing, 0);
        listing->count = listing->symmetry == TL_GENERAL ? rows * cols : side * (side + 1) / 2;
    }
    const int64_t left = tl_source_left(in->source);
    if (listing->count > left / 2 + 1)
        return tl_fail(TL_BAD_FILE,
                       "the file is truncated: %" PRId64 " entries are declared, but only %" PRId64
                       " bytes follow",
                       listing->count, left);
    TL_TRY(tl_dense_new(type, rows, cols, in->matrix));
    in->matrix->order = listing->positions ? TL_ROW_MAJOR : TL_COL_MAJOR;
    return TL_OK;
}

tl_status tl_read_listing(tl_source *source, const tl_listing *listing, tl_dense *matrix) {
    reader in = {source, matrix, *listing, .row = first_stored_row(listing, 0)};
    TL_TRY(allocate(&in));
    TL_TRY(tl_read_body(&(tl_body){source, &in, plain_form, read_line, read_plain, NULL}));
    if (listing->terminated && !in.closed)
        return tl_fail(TL_BAD_FILE, "the file is truncated: the closing \"0 0 0\" is missing");
    if (!listing->terminated && in.taken < in.listing.count)
        return tl_bad_line(
            source, "the file is truncated: it ends after %" PRId64 " of %" PRId64 " entries",
            in.taken, in.listing.count);
    if (in.saw_upper && in.saw_lower)
        tl_note(source, "the header promises one triangle, but there are entries in both; "
                        "each was mirrored, and those that meet were added");
    return TL_OK;
}
