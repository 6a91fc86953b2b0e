#include "support/reference.h"
#include "support/check.h"
#include "support/system.h"
#include <dlfcn.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_WORDS = 16 }; /* gemm has 13 arguments and 2 lengths, trsm 11 and 4 */

char type_letter(tl_type type) {
    return "sdcz"[type - TL_F32];
}

static void *open_reference(const char *variable, const char *usual, const char *missing) {
    const char *named = getenv(variable);
    void *handle = NULL;
    glob_t found = {0};
    glob(named ? named : usual, 0, NULL, &found);
    for (size_t k = 0; k < found.gl_pathc && !handle; k++)
        handle = dlopen(found.gl_pathv[k], RTLD_NOW | RTLD_LOCAL);
    globfree(&found);
    if (!handle)
        skip_program(missing);
    return handle;
}

void *reference_symbol(const char *name) {
    static void *blas, *lapack;
    if (!blas)
        blas = open_reference("TL_TEST_REFERENCE_BLAS", "/usr/lib/*/blas/libblas.so.3",
                              "the reference BLAS (libblas3) is not installed");
    void *symbol = dlsym(blas, name);
    if (!symbol && !lapack)
        lapack = open_reference("TL_TEST_REFERENCE_LAPACK", "/usr/lib/*/lapack/liblapack.so.3",
                                "the reference LAPACK (liblapack3) is not installed");
    if (!symbol && !(symbol = dlsym(lapack, name)))
        fail_test("the reference BLAS and LAPACK have no %s", name);
    return symbol;
}

void reference_call(tl_type type, const char *family, const void *const *arguments, int count) {
    typedef uintptr_t word;
    void (*routine)(word, word, word, word, word, word, word, word, word, word, word, word, word,
                    word, word, word);
    char name[32];
    snprintf(name, sizeof name, "%c%s_", type_letter(type), family);
    *(void **)&routine = reference_symbol(name);
    word w[MOST_WORDS];
    for (int k = 0; k < MOST_WORDS; k++)
        w[k] = k < count ? (word)arguments[k] : 1;
    routine(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12], w[13],
            w[14], w[15]);
}

void *reference_element(tl_type type, test_value value, void *room) {
    store_value(type, room, value);
    return room;
}

/* In bytes, of the element that is at this index in the model. */
static size_t offset_by_columns(const test_matrix *matrix, int64_t index) {
    const int64_t j = index % matrix->cols, i = index / matrix->cols % matrix->rows;
    const int64_t b = index / matrix->cols / matrix->rows;
    return ((b * matrix->cols + j) * matrix->rows + i) * tl_type_size(matrix->type);
}

void *reference_array(const test_matrix *matrix) {
    char *array = test_allocate(matrix_size(matrix) + 1, tl_type_size(matrix->type));
    for (int64_t k = 0; k < matrix_size(matrix); k++)
        store_value(matrix->type, array + offset_by_columns(matrix, k), matrix->model[k]);
    return array;
}

void reference_to_model(const void *array, test_matrix *matrix) {
    for (int64_t k = 0; k < matrix_size(matrix); k++)
        matrix->model[k] =
            load_value(matrix->type, (const char *)array + offset_by_columns(matrix, k));
}
