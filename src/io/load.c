/* tl_load: picks the reader by a file's first bytes, and otherwise by its name. */
#include "io/format.h"
#include "io/readers.h"
#include "io/store.h"

static tl_status refuse_foreign(tl_span start) {
    static const struct {
        const char *magic, *advice;
    } kinds[] = {
        {"PK\3\4", "a spreadsheet or a zip archive (.xlsx, .ods, .npz); save it as CSV or .npy"},
        {"\xd0\xcf\x11\xe0", "an Excel workbook; save it as CSV"},
        {"\xff\xfe", "UTF-16 text; save it as CSV in UTF-8"},
        {"\xfe\xff", "UTF-16 text; save it as CSV in UTF-8"},
        {"\x89HDF", "an HDF5 file; save the matrix as .npy or .mtx"},
        {"MATLAB 5.0 MAT", "a MATLAB file; save the matrix as CSV or .mtx"},
        {"BZh9", "packed with bzip2; unpack it first"},
        {"\xfd\x37zXZ", "packed with xz; unpack it first"},
        {"\x28\xb5\x2f\xfd", "packed with zstd; unpack it first"}};
    for (size_t i = 0; i < TL_LENGTH(kinds); i++)
        if (tl_span_skip(&start, kinds[i].magic))
            return tl_fail(TL_BAD_FILE, "this is %s", kinds[i].advice);
    if (memchr(start.start, 0, TL_MIN(tl_span_size(start), 512)))
        return tl_fail(TL_BAD_FILE, "this is binary data, an archive or UTF-16 text; "
                                    "save the matrix as .mtx, .npy or CSV in UTF-8");
    return TL_OK;
}

/* Looks at every comment on top, since a listing that is read as a table would be misread. */
static tl_format_kind format_of_text(tl_span text, char line_end) {
    while (text.start < text.end) {
        const tl_span line = tl_take_line(&text, line_end);
        if (!tl_is_filler(line))
            return tl_is_sms_header(line) ? TL_SMS : TL_NO_FORMAT;
        tl_span word = tl_take_word(&(tl_span){line.start, line.end});
        while (tl_span_skip(&word, "%"))
            if (tl_span_is(word, "matrixmarket"))
                return TL_MARKET;
    }
    return TL_NO_FORMAT;
}

static tl_status read_matrix(tl_source *source, const char *path, tl_dense *matrix) {
    tl_span start = source->unread;
    if (start.start == start.end)
        return tl_fail(TL_BAD_FILE, "the file is empty");
    if (tl_span_skip(&start, TL_NPY_MAGIC))
        return tl_read_npy(source, matrix);
    TL_TRY(refuse_foreign(start));
    while (tl_span_skip(&source->unread, "\xef\xbb\xbf")) /* byte-order marks */
        ;
    const tl_format_kind seen = format_of_text(source->unread, source->line_end);
    switch (seen != TL_NO_FORMAT ? seen : tl_format_of(path).kind) {
    case TL_MARKET:
        return tl_read_market(source, matrix);
    case TL_SMS:
        return tl_read_sms(source, matrix);
    case TL_NPY:
        return tl_read_npy(source, matrix);
    default:
        return tl_read_table(source, matrix);
    }
}

static tl_status read_file(const char *path, tl_load_options options, tl_dense *matrix) {
    tl_source source;
    tl_status status = tl_source_open(&source, path, &options);
    if (status == TL_OK)
        status = read_matrix(&source, path, matrix);
    const bool again =
        source.has_rounded_too_soon && source.file_bytes > 0 && strcmp(path, "-") != 0;
    tl_source_close(&source);
    if (again) {
        tl_dense_free(matrix);
        options.type = TL_TEXT;
        return read_file(path, options, matrix);
    }
    TL_TRY(status);
    return options.type == TL_TEXT && tl_is_float(matrix->type) ? tl_make_exact(matrix) : TL_OK;
}

tl_status tl_load(const char *path, const tl_load_options *options, tl_dense *matrix) {
    static const tl_load_options defaults;
    if (!path || !matrix)
        return tl_fail(TL_BAD_ARGUMENT, "tl_load: the path or the matrix is null");
    *matrix = (tl_dense){0};
    options = options ? options : &defaults;
    tl_load_options reading = *options; /* residues come from the exact entries */
    if (tl_is_modular(reading.type))
        reading.type = 0;
    if (reading.type && reading.type != TL_TEXT && !tl_is_float(reading.type))
        return tl_fail(
            TL_BAD_TYPE,
            "tl_load: the type to read as must be a float type, from tl_mod, TL_TEXT or 0");

    tl_status status = read_file(path, reading, matrix);
    if (status == TL_OK && options->type && options->type != TL_TEXT)
        status = tl_dense_convert(matrix, options->type);
    if (status == TL_OK)
        return TL_OK;
    tl_dense_free(matrix);
    return tl_explain(status, "%s", strcmp(path, "-") == 0 ? "standard input" : path);
}
