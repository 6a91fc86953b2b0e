/* Matrix Market and SMS. */
#include "io/files.h"

#define ARRAY      "%%MatrixMarket matrix array "
#define COORDINATE "%%MatrixMarket matrix coordinate "
#define LONG       "123456789012345678901234567890"

static void reads_every_form(void **state) {
    (void)state;
    static const file_case cases[] = {
        {ARRAY "real general\n2 3\n1\n2\n3\n4\n5\n-0\n", "1.0 3.0 5.0; 2.0 4.0 -0.0"},
        {ARRAY "integer symmetric\n2 2\n1\n2\n3\n", "1 2; 2 3"},
        {ARRAY "integer skew-symmetric\n3 3\n1\n2\n3\n", "0 -1 -2; 1 0 -3; 2 3 0"},
        {ARRAY "complex hermitian\n2 2\n1 0\n2 3\n4 0\n", "1.0+0.0j 2.0-3.0j; 2.0+3.0j 4.0+0.0j"},
        {ARRAY "real general\n0 3\n", ""},
        {ARRAY "real general\n5 1\n1.5D+02\n0.1000-119\n+2\n1e-999\n-Inf\n",
         "150.0; 1e-120; 2.0; 0.0; -inf"},
        {COORDINATE "pattern symmetric\n2 2 2\n2 1\n2 2\n", "0 1; 1 1"},
        {COORDINATE "real symmetric\n2 2 1\n1 2 5\n", "0.0 5.0; 5.0 0.0"},
        {COORDINATE "real symmetric\n2 2 2\n1 2 5\n2 1 5\n", "0.0 10.0; 10.0 0.0", "in both"},
        {COORDINATE "real general\n1 2 3\n1 2 1.5\n1 1 -0.0\n1 2 2\n", "-0.0 3.5"},
        {COORDINATE "complex skew-symmetric\n2 2 1\n2 1 1 2\n",
         "0.0+0.0j -1.0-2.0j; 1.0+2.0j 0.0+0.0j"},
        {"\xef\xbb\xbf%%matrixmarket MATRIX\tArray Real General\r\n%\r\n\r\n 1 1 \r\n\t7", "7.0"},
        {ARRAY "real general\r1 2\r1\r2\r", "1.0 2.0"},
        {"2 2 M\n2 1 -4\n1 2 3\n2 1 1\n0 0 0\n", "0 3; -3 0"},
    };
    check_cases("a.mtx", cases, COUNT_OF(cases));
    check_cases("no-extension", cases, COUNT_OF(cases));
}

static void keeps_integers_exact(void **state) {
    (void)state;
    static const file_case cases[] = {
        {ARRAY "integer general\n3 1\n9007199254740993\n-00" LONG "\n0\n",
         "9007199254740993; -" LONG "; 0"},
        {ARRAY "integer skew-symmetric\n2 2\n-9223372036854775808\n",
         "0 9223372036854775808; -9223372036854775808 0"},
        {COORDINATE "integer general\n1 2 3\n1 1 2\n1 2 " LONG "\n1 1 3\n", "5 " LONG},
        {COORDINATE "integer general\n1 1 2\n1 1 9223372036854775807\n1 1 1\n", "!overflows"},
        {ARRAY "integer general\n1 1\n" LONG "\n", "1.2345678901234568e+29", NULL, {TL_F64}},
        /* Just above the midpoint of two floats, where rounding to double first would err. */
        {ARRAY "real general\n1 1\n16777217.0000000001\n", "16777218.0", NULL, {TL_F32}},
    };
    check_cases("a.mtx", cases, COUNT_OF(cases));
}

static void names_what_is_wrong(void **state) {
    (void)state;
    static const file_case cases[] = {
        {"", "!empty"},
        {"2 2 1\n1 1 5\n", "!needs %%MatrixMarket"},
        {ARRAY "pattern general\n1 1\n", "!pattern"},
        {ARRAY "real hermitian\n1 1\n1\n", "!only a complex"},
        {ARRAY "real symmetric\n1 2\n1\n2\n", "!square"},
        {ARRAY "real general\n-1 2\n", "!line 2"},
        {ARRAY "real general\n2 1\n1.25\n", "!after 1 of 2"},
        {ARRAY "real general\n1 1\n1\n2\n", "!line 4: there are more"},
        {ARRAY "real general\n1 1\n1,5\n", "!no commas"},
        {ARRAY "real general\n1 1\n1 2\n", "!follows the entry"},
        {ARRAY "real general\n1 1\n1e999\n", "!line 3: the number is too large"},
        {ARRAY "real general\n1 1\n1e99\n", "!single precision", NULL, {TL_F32}},
        {ARRAY "integer general\n1 1\n1.5\n", "!not an integer", NULL, {TL_F64}},
        {ARRAY "complex general\n1 1\n1 2\n", "!is complex", NULL, {TL_F64}},
        {ARRAY "real general\n3000 3000\n1\n", "!9000000 entries are declared"},
        {COORDINATE "real general\n2 2 1\n0 1 5\n", "!count from 1"},
        {COORDINATE "real general\n2 2 1\n4294967297 1 5\n", "!outside the 2 x 2"},
        {COORDINATE "real general\n2 2 1\n1 1\n", "!needs 3 numbers"},
        {COORDINATE "real skew-symmetric\n2 2 1\n1 1 5\n", "!diagonal"},
        {COORDINATE "real general\n10000000 10000000 0\n", "!need 8e+05 GB"},
        {COORDINATE "real general\n4294967296 4294967296 0\n", "!GB of memory"},
        {COORDINATE "real general\n9223372036854775807 0 0\n", "!cannot be"},
        {"2 2 M\n1 1 1\n", "!\"0 0 0\" is missing"},
        {"2 2 M\n0 0 0\n1 1 1\n", "!more after"},
    };
    check_cases("a.mtx", cases, COUNT_OF(cases));
}

/* Many blocks, and so several threads. */
static void counts_lines_across_blocks(void **state) {
    (void)state;
    const char *path = scratch_path("long.mtx");
    assert_shell(
        "(echo '%sinteger general'; echo 400000 1; seq 300000; echo; seq 300001 400000) > %s",
        ARRAY, path);
    tl_dense matrix;
    assert_ok(tl_load(path, NULL, &matrix));
    for (int64_t i = 0; i < 400000; i++)
        assert_int_equal(((const int64_t *)matrix.data)[i], i + 1);
    tl_dense_free(&matrix);
    assert_shell("sed -i 's/^350000$/x/; s/^399999$/y/' %s", path);
    assert_error(tl_load(path, NULL, &matrix), TL_BAD_FILE, "long.mtx: line 350003: \"x\"");
}

static void refuses_damaged_and_endless_input(void **state) {
    (void)state;
    const char *path = scratch_path("a.gz");
    tl_dense matrix;
    assert_shell("seq 100000 | gzip | head -c 100000 > %s", path);
    assert_error(tl_load(path, NULL, &matrix), TL_BAD_FILE, "gzip data are truncated");
    assert_shell("yes 1 | tr -d '\\n' | head -c 70000000 | gzip -1 > %s", path);
    assert_error(tl_load(path, NULL, &matrix), TL_TOO_LARGE, "a line is longer");
    assert_shell("(seq 3; yes '# and so on' | head -c 20000000) | gzip -1 > %s", path);
    assert_error(tl_load(path, NULL, &matrix), TL_TOO_LARGE, "comments");
    assert_shell("yes \"$(printf '%%999s' 1)\" | head -c 3000000 | gzip > %s.part;"
                 "for i in $(seq 100); do cat %s.part; done > %s",
                 path, path, path);
    assert_error(tl_load(path, NULL, &matrix), TL_TOO_LARGE, "unpack the file first");
    assert_error(tl_load(scratch_path("absent"), NULL, &matrix), TL_BAD_FILE, "absent: No such");
    assert_error(tl_load(scratch_path("."), NULL, &matrix), TL_BAD_FILE, "directory");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PLAIN_TEST(reads_every_form), PLAIN_TEST(keeps_integers_exact),
        PLAIN_TEST(names_what_is_wrong), PLAIN_TEST(counts_lines_across_blocks),
        PLAIN_TEST(refuses_damaged_and_endless_input)};
    return RUN_TESTS(tests);
}
