#include "io/files.h"

const char *entries_of(const tl_dense *matrix) {
    const char *text = "";
    char buffer[TL_ENTRY_BYTES];
    for (int64_t i = 0; i < matrix->rows; i++)
        for (int64_t j = 0; j < matrix->cols; j++)
            text = text_of("%s%s%s", text,
                           j   ? " "
                           : i ? "; "
                               : "",
                           tl_dense_text(matrix, i, j, buffer));
    return text;
}

const char *write_bytes(const char *name, const void *bytes, size_t size) {
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
    return path;
}

static void keep_note(void *context, const char *sentence) {
    const char **notes = context;
    *notes = text_of("%s%s\n", *notes, sentence);
}

static void check_case(const char *name, const char *text, const file_case *given) {
    test_case("%s", text);
    const char *notes = "";
    tl_load_options options = given->options;
    options.note = keep_note;
    options.context = &notes;
    tl_dense matrix;
    const tl_status status = tl_load(write_bytes(name, text, strlen(text)), &options, &matrix);
    if (given->expected[0] == '!') {
        if (status == TL_OK)
            fail_test("it was read as %s", entries_of(&matrix));
        assert_contains(tl_error(), given->expected + 1);
        assert_null(matrix.data);
        return;
    }
    assert_ok(status);
    if (strcmp(entries_of(&matrix), given->expected) != 0 || (!given->note && *notes))
        fail_test("it was read as %s, with the notes \"%s\"", entries_of(&matrix), notes);
    assert_contains(notes, given->note ? given->note : "");
    tl_dense_free(&matrix);
}

void check_cases(const char *name, const file_case *cases, int count) {
    for (int i = 0; i < count; i++) {
        check_case(name, cases[i].text, &cases[i]);
        /* A comment sends a block through the line-by-line reader, which must agree. */
        if (cases[i].expected[0] != '!' && strchr(cases[i].text, '\n'))
            check_case(name, text_of("%s\n%% end\n", cases[i].text), &cases[i]);
    }
}
