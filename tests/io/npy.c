/* .npy files, put together byte by byte. */
#include "io/files.h"

#define BYTES(text) text, sizeof(text) - 1

static const char *write_npy(int version, const char *header, const char *data, size_t size) {
    char file[512] = "\x93NUMPY";
    file[6] = (char)version;
    file[8] = (char)strlen(header);
    char *end = mempcpy(stpcpy(file + (version == 1 ? 10 : 12), header), data, size);
    return write_bytes("a.npy", file, end - file);
}

static const char *header_of(const char *type, const char *by_columns, const char *shape) {
    return text_of("{'descr': %s, 'fortran_order': %s, 'shape': %s, }\n", type, by_columns, shape);
}

static void assert_reads(const char *path, tl_type type, const char *entries) {
    tl_dense matrix;
    assert_ok(tl_load(path, NULL, &matrix));
    assert_int_equal(matrix.type, type);
    assert_string_equal(entries_of(&matrix), entries);
    tl_dense_free(&matrix);
}

static void reads_every_version_and_order(void **state) {
    (void)state;
    for (int version = 1; version <= 3; version++) {
        assert_reads(
            write_npy(version, header_of("'|i1'", "False", "(2, 3)"), BYTES("\1\2\3\4\5\xff")),
            TL_I8, "1 2 3; 4 5 -1");
        assert_reads(
            write_npy(version, header_of("'|u1'", "True", "(2L, 3L)"), BYTES("\1\2\3\4\5\xff")),
            TL_U8, "1 3 5; 2 4 255");
    }
    assert_reads(
        write_npy(1, "{\"shape\":(),\"fortran_order\":False,\"descr\":\"<i2\"}", BYTES("\1\2")),
        TL_I16, "513");
}

static void reads_every_kind_of_element(void **state) {
    (void)state;
    static const struct {
        const char *name, *shape, *data;
        size_t size;
        tl_type type;
        const char *entries;
    } cases[] = {
        {"'>i2'", "(1,)", BYTES("\1\2"), TL_I16, "258"},
        {"'>u8'", "()", BYTES("\xff\xff\xff\xff\xff\xff\xff\xfe"), TL_U64, "18446744073709551614"},
        {"'>c8'", "()", BYTES("\x3f\x80\0\0\xc0\0\0\0"), TL_C64, "1.0-2.0j"},
        {"'|b1'", "(2,)", BYTES("\1\0"), TL_U8, "1; 0"},
        {"'<f2'", "(3,)", BYTES("\0\xbe\0\x7c\0\2"), TL_F32, "-1.5; inf; 3.0517578125e-05"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_reads(write_npy(1, header_of(cases[i].name, "False", cases[i].shape), cases[i].data,
                               cases[i].size),
                     cases[i].type, cases[i].entries);
}

static void refuses_what_is_no_matrix(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"'|O'", "(1,)", "dtype \"|O\""},       {"[('a', '<f8')]", "(1,)", "structured"},
        {"'<f8'", "(1, 1, 1)", "3 dimensions"}, {"'<f8'", "(-1, 1)", "malformed"},
        {"'<f8'", "(2,)", "truncated"},         {"'<f8'", "(4294967296, 4294967296)", "truncated"}};
    tl_dense matrix;
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const char *path =
            write_npy(1, header_of(cases[i][0], "False", cases[i][1]), BYTES("12345678"));
        assert_error(tl_load(path, NULL, &matrix), TL_BAD_FILE, cases[i][2]);
    }
    assert_error(tl_load(write_npy(4, "{}", BYTES("")), NULL, &matrix), TL_BAD_FILE, "version 4");
}

int main(void) {
    const struct CMUnitTest tests[] = {PLAIN_TEST(reads_every_version_and_order),
                                       PLAIN_TEST(reads_every_kind_of_element),
                                       PLAIN_TEST(refuses_what_is_no_matrix)};
    return RUN_TESTS(tests);
}
