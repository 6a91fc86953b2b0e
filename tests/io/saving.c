/* Writing, and changing a matrix in memory. */
#include "io/files.h"

static tl_dense load_text(const char *text) {
    tl_dense matrix;
    assert_ok(tl_load(write_bytes("in.txt", text, strlen(text)), NULL, &matrix));
    return matrix;
}

static void assert_saved_as(const tl_dense *matrix, const char *name, const char *text) {
    assert_ok(tl_save(scratch_path(name), NULL, matrix));
    assert_string_equal(read_text(scratch_path(name)), text);
}

static void writes_each_text_format(void **state) {
    (void)state;
    tl_dense matrix = load_text("1 0\n-3 99999999999999999999\n");
    assert_saved_as(&matrix, "a.CSV", "1,0\n-3,99999999999999999999\n");
    assert_saved_as(&matrix, "a.sms", "2 2 M\n1 1 1\n2 1 -3\n2 2 99999999999999999999\n0 0 0\n");
    assert_saved_as(
        &matrix, "a.mtx",
        "%%MatrixMarket matrix array integer general\n2 2\n1\n-3\n0\n99999999999999999999\n");
    assert_error(tl_save(scratch_path("a.npy"), NULL, &matrix), TL_BAD_TYPE, ".csv");
    assert_error(tl_dense_crop(&matrix, 1, 0, 2, 1), TL_BAD_SHAPE, "2 x 2");
    assert_ok(tl_dense_crop(&matrix, 0, 0, 2, 1));
    assert_ok(tl_dense_convert(&matrix, TL_C64));
    assert_saved_as(&matrix, "a.mtx",
                    "%%MatrixMarket matrix array complex general\n2 1\n1.0 0.0\n-3.0 0.0\n");
    assert_error(tl_save(scratch_path("a.sms"), NULL, &matrix), TL_BAD_TYPE, ".mtx");
    tl_dense_free(&matrix);

    matrix = load_text("1/3 2\n");
    assert_saved_as(&matrix, "a.tsv", "1/3\t2\n");
    assert_error(tl_save(scratch_path("a.mtx"), NULL, &matrix), TL_BAD_TYPE, "fractions", ".csv");
    tl_dense_free(&matrix);
}

static void prints_floats_as_python_does(void **state) {
    (void)state;
    tl_dense matrix =
        load_text("1e5 -0.0 .0001 .00001 9999999999999998 1e16 1087733221202718097408 5e-324");
    assert_string_equal(
        entries_of(&matrix),
        "100000.0 -0.0 0.0001 1e-05 9999999999999998.0 1e+16 1.0877332212027181e+21 5e-324");
    tl_dense_free(&matrix);
}

/* Any bits but those of a NaN, whose payload text cannot hold. */
static tl_dense random_bits_matrix(tl_type type, int64_t rows, int64_t cols) {
    tl_dense matrix;
    assert_ok(tl_dense_new(type, rows, cols, &matrix));
    matrix.order = random_one_in(2) ? TL_ROW_MAJOR : TL_COL_MAJOR;
    uint32_t *words = matrix.data;
    for (size_t k = 0; k < rows * cols * tl_type_size(type) / sizeof *words; k++)
        do
            words[k] = random_one_in(20) ? 0x80000000 : (uint32_t)random_bits();
        while ((words[k] & 0x7f800000) == 0x7f800000);
    return matrix;
}

static const void *entry(const tl_dense *matrix, int64_t i, int64_t j) {
    const int64_t index =
        matrix->order == TL_ROW_MAJOR ? i * matrix->cols + j : j * matrix->rows + i;
    return (const char *)matrix->data + index * tl_type_size(matrix->type);
}

static void reads_back_the_same_bits(void **state) {
    (void)state;
    static const tl_type types[] = {TL_F32, TL_F64, TL_C64, TL_C128, TL_I64};
    static const char *const names[] = {"a.mtx", "a.npy", "a.csv", "a.txt.gz", "a.tsv"};
    for (int t = 0; t < COUNT_OF(types); t++)
        for (int n = 0; n < COUNT_OF(names); n++) {
            test_case("%s in %s", tl_type_name(types[t]), names[n]);
            tl_dense out = random_bits_matrix(types[t], random_between(200, 400), 200), in;
            const tl_load_options options = {.type = types[t] == TL_I64 ? 0 : types[t]};
            assert_ok(tl_save(scratch_path(names[n]), NULL, &out));
            assert_ok(tl_load(scratch_path(names[n]), &options, &in));
            assert_true(in.type == out.type && in.rows == out.rows && in.cols == out.cols);
            for (int64_t i = 0; i < in.rows; i++)
                for (int64_t j = 0; j < in.cols; j++)
                    assert_memory_equal(entry(&in, i, j), entry(&out, i, j), tl_type_size(in.type));
            tl_dense_free(&in);
            tl_dense_free(&out);
        }
}

static bool stop_halfway(void *context, const char *call, double fraction) {
    (void)context, (void)call;
    return fraction < 0.5;
}

static void replaces_a_file_only_when_complete(void **state) {
    (void)state;
    const char *folder = scratch_path("out"), *path = scratch_path("out/link.csv");
    assert_shell("mkdir %s && cd %s && echo old > a.csv && chmod 600 a.csv && ln -s a.csv link.csv",
                 folder, folder);
    tl_dense matrix = random_bits_matrix(TL_F64, 400, 400);
    assert_status(tl_save(path, &(tl_save_options){stop_halfway}, &matrix), TL_CANCELLED);
    assert_ok(tl_can_save(path, TL_F64));
    assert_string_equal(read_text(path), "old\n");
    assert_ok(tl_save(path, NULL, &matrix));
    assert_string_equal(
        assert_shell("cd %s; LC_ALL=C ls -AF; stat -c %%a a.csv; wc -l < a.csv", folder),
        "a.csv\nlink.csv@\n600\n400\n");
    assert_error(tl_can_save(scratch_path("absent/a.csv"), 0), TL_BAD_FILE, "No such");
    assert_error(tl_can_save(scratch_path("a.xlsx"), 0), TL_BAD_ARGUMENT, ".npy");
    tl_dense_free(&matrix);
}

static void a_refused_conversion_changes_nothing(void **state) {
    (void)state;
    tl_dense matrix = load_text("1 2\n1e300 0.5\n");
    assert_error(tl_dense_convert(&matrix, TL_F32), TL_BAD_TYPE, "row 2, column 1", "single");
    assert_error(tl_dense_convert(&matrix, TL_I64), TL_BAD_TYPE, "no 64-bit integer");
    assert_string_equal(entries_of(&matrix), "1.0 2.0; 1e+300 0.5");
    tl_dense_free(&matrix);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PLAIN_TEST(writes_each_text_format), PLAIN_TEST(prints_floats_as_python_does),
        PLAIN_TEST(reads_back_the_same_bits), PLAIN_TEST(replaces_a_file_only_when_complete),
        PLAIN_TEST(a_refused_conversion_changes_nothing)};
    return RUN_TESTS(tests);
}
