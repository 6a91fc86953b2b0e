/* The headers of Matrix Market and SMS files. */
#include "io/listing.h"
#include "io/readers.h"

typedef struct {
    const char *word;
    int value;
} keyword;

static tl_status take_keyword(tl_source *source, tl_span *line, const char *choices,
                              const keyword *keywords, int *value) {
    const tl_span word = tl_take_word(line);
    for (; keywords->word; keywords++)
        if (tl_span_is(word, keywords->word)) {
            *value = keywords->value;
            return TL_OK;
        }
    return tl_bad_line(source, "the Matrix Market banner has \"%s\" where it needs %s",
                       tl_excerpt_of(word).text, choices);
}

static tl_status read_banner(tl_source *source, tl_listing *listing) {
    static const keyword starts[] = {{"%%matrixmarket", 0}, {"%matrixmarket", 0}, {0}};
    static const keyword objects[] = {{"matrix", 0}, {0}};
    static const keyword formats[] = {{"coordinate", true}, {"array", false}, {0}};
    static const keyword fields[] = {{"real", TL_REAL_FIELD},
                                     {"double", TL_REAL_FIELD},
                                     {"integer", TL_INTEGER_FIELD},
                                     {"unsigned-integer", TL_INTEGER_FIELD},
                                     {"complex", TL_COMPLEX_FIELD},
                                     {"pattern", TL_PATTERN_FIELD},
                                     {0}};
    static const keyword symmetries[] = {{"general", TL_GENERAL},
                                         {"symmetric", TL_SYMMETRIC},
                                         {"skew-symmetric", TL_SKEW},
                                         {"hermitian", TL_HERMITIAN},
                                         {0}};
    tl_span line;
    do
        TL_TRY(tl_source_line(source, &line));
    while (tl_span_size(tl_trimmed(line)) == 0 && tl_span_size(source->unread) > 0);

    int ignored, positions = 0, field = 0, symmetry = 0;
    TL_TRY(take_keyword(source, &line, "%%MatrixMarket", starts, &ignored));
    TL_TRY(take_keyword(source, &line, "matrix", objects, &ignored));
    TL_TRY(take_keyword(source, &line, "coordinate or array", formats, &positions));
    TL_TRY(take_keyword(source, &line, "real, integer, complex or pattern", fields, &field));
    TL_TRY(take_keyword(source, &line, "general, symmetric, skew-symmetric or hermitian",
                        symmetries, &symmetry));
    if (field == TL_PATTERN_FIELD && (!positions || symmetry > TL_SYMMETRIC))
        return tl_bad_line(source, "a pattern must be coordinate, and general or symmetric");
    if (symmetry == TL_HERMITIAN && field != TL_COMPLEX_FIELD)
        return tl_bad_line(source, "only a complex matrix can be hermitian");
    *listing = (tl_listing){.positions = positions, .field = field, .symmetry = symmetry};
    return TL_OK;
}

tl_status tl_read_market(tl_source *source, tl_dense *matrix) {
    tl_listing listing = {0};
    tl_span line;
    TL_TRY(read_banner(source, &listing));
    TL_TRY(tl_source_skip_filler(source));
    TL_TRY(tl_source_line(source, &line));
    tl_span rest = line;
    if (!tl_take_count(&rest, &listing.rows) || !tl_take_count(&rest, &listing.cols) ||
        (listing.positions && !tl_take_count(&rest, &listing.count)) || !tl_is_filler(rest))
        return tl_bad_line(source, "\"%s\" is not the sizes \"rows columns%s\"",
                           tl_excerpt_of(line).text, listing.positions ? " entries" : "");
    if (listing.symmetry != TL_GENERAL && listing.rows != listing.cols)
        return tl_bad_line(source, "a matrix with a symmetry must be square");
    return tl_read_listing(source, &listing, matrix);
}

static bool parse_sms_header(tl_span line, tl_listing *listing) {
    if (!tl_take_count(&line, &listing->rows) || !tl_take_count(&line, &listing->cols))
        return false;
    const tl_span letter = tl_trimmed(line);
    return tl_span_size(letter) == 1 && tl_is_letter(*letter.start);
}

bool tl_is_sms_header(tl_span line) {
    return parse_sms_header(line, &(tl_listing){0});
}

tl_status tl_read_sms(tl_source *source, tl_dense *matrix) {
    tl_listing listing = {.positions = true, .terminated = true, .field = TL_INTEGER_FIELD};
    tl_span line;
    TL_TRY(tl_source_skip_filler(source));
    TL_TRY(tl_source_line(source, &line));
    if (!parse_sms_header(line, &listing))
        return tl_bad_line(source, "\"%s\" is not an SMS header, \"rows columns M\"",
                           tl_excerpt_of(line).text);
    return tl_read_listing(source, &listing, matrix);
}
