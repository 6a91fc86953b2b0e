/* The float route on published matrices: the first rows of A, times their transpose. */
#include "hostile.h"
#include "traced.h"
#include <glob.h>
#include <tiller/io.h>

enum { MOST_ROWS = 36 };

/* Returns whether the guard proved the bound. */
static bool check_file(tl_ctrl *dev, const tl_dense *file, tl_type type) {
    const int64_t rows = file->rows < MOST_ROWS ? file->rows : MOST_ROWS;
    test_matrix A = matrix_make(type, 1, rows, file->cols, MATRIX_PLAIN),
                B = matrix_make(type, 1, file->cols, rows, MATRIX_TRANSPOSED);
    test_matrix C = matrix_make(type, 1, rows, rows, MATRIX_PLAIN);
    for (int64_t i = 0; i < rows; i++)
        for (int64_t k = 0; k < file->cols; k++) {
            double parts[2];
            tl_dense_value(file, i, k, parts);
            MODEL(&A, 0, i, k) = MODEL(&B, 0, k, i) = parts[0] + parts[1] * I;
        }
    matrix_store(&A);
    matrix_store(&B);
    start_trace();
    assert_ok(tl_gemm(dev, 1, A.tile, B.tile, 0, C.tile));
    const bool proved = was_proved(end_trace(dev));
    assert_int_equal(count_broken_entries(&A, &B, &C, proved), 0);
    matrix_free(&A);
    matrix_free(&B);
    matrix_free(&C);
    return proved;
}

static void published_matrices_keep_the_bound(void **state) {
    glob_t found;
    assert_int_equal(glob(text_of("%s/*", shared_path("data/matrices")), 0, NULL, &found), 0);
    assert_ok(tl_set_gemm_route(*state, TL_ROUTE_RESIDUE));
    size_t proved = 0;
    for (size_t k = 0; k < found.gl_pathc; k++) {
        tl_dense file;
        test_case("%s", found.gl_pathv[k]);
        assert_ok(tl_load(found.gl_pathv[k], NULL, &file));
        proved += check_file(*state, &file, file.type == TL_C128 ? TL_C64 : TL_F32);
        proved += check_file(*state, &file, file.type == TL_C128 ? TL_C128 : TL_F64);
        tl_dense_free(&file);
    }
    assert_in_range(proved, 1, 2 * found.gl_pathc - 1);
    globfree(&found);
}

int main(void) {
    const struct CMUnitTest tests[] = {DEVICE_TEST(published_matrices_keep_the_bound)};
    shared_path("data/matrices");
    return RUN_ON_DEVICE(tests);
}
