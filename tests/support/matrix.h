/* Random matrices behind any view, with guard cells around them and a plain model beside them. */
#ifndef TILLER_TESTS_MATRIX_H
#define TILLER_TESTS_MATRIX_H

#include <complex.h>
#include <tiller/controller.h>
#include <tiller/scalar.h>

/* It holds any element exactly, 64-bit integers too. */
typedef long double complex test_value;

enum {
    MATRIX_PLAIN = 0, /* the whole of a row-major wrap without gaps */
    MATRIX_COLUMN_MAJOR = 1,
    MATRIX_GAPS = 2,  /* between the wrap's lines and matrices */
    MATRIX_BLOCK = 4, /* of a larger wrap */
    MATRIX_TRANSPOSED = 8,
    MATRIX_STEPS = 16,    /* every second or third row or column */
    MATRIX_REVERSED = 32, /* negative steps */
    MATRIX_CONJUGATED = 64,
    MATRIX_BLAS_VIEW = 15, /* what a vendor's BLAS takes as it is */
    MATRIX_ANY_VIEW = 127,
    MATRIX_SMALL_INTEGERS = 128 /* from -3 to 3, so that arithmetic is exact */
};

typedef struct {
    tl_tile tile;
    tl_type type;
    int64_t batch, rows, cols;
    unsigned form;
    /* Row-major, as the view shows it: what each element should be, and how near. */
    test_value *model;
    long double *tolerance;

    /* The wrapped array with its guards, and where the view lies in it, in elements. */
    unsigned char *memory, *original;
    int64_t cells, first, strides[3];
} test_matrix;

extern const tl_type float_types[4], numeric_types[12];
bool type_is_complex(tl_type type);
bool type_is_float(tl_type type);
/* Half the distance from 1 to the next number; 0 for integers. */
long double unit_roundoff(tl_type type);
test_value load_value(tl_type type, const void *element);
/* Floats round, and integers wrap around. */
void store_value(tl_type type, void *element, test_value value);
/* Floats in [-1, 1), and integers over their whole range. */
test_value random_value(tl_type type);
tl_scalar scalar_of(tl_type type, test_value value);

/* With every feature of form. */
test_matrix matrix_make(tl_type type, int64_t batch, int64_t rows, int64_t cols, unsigned form);
/* With a random choice among the view features of form. */
test_matrix matrix_random(tl_type type, int64_t batch, int64_t rows, int64_t cols, unsigned form);
void matrix_free(test_matrix *matrix);

static inline int64_t matrix_size(const test_matrix *matrix) {
    return matrix->batch * matrix->rows * matrix->cols;
}
static inline int64_t matrix_index(const test_matrix *matrix, int64_t b, int64_t i, int64_t j) {
    return (b * matrix->rows + i) * matrix->cols + j;
}
#define MODEL(matrix, b, i, j) (matrix)->model[matrix_index(matrix, b, i, j)]

/* Writes the model, rounded to the type, into the tile from the host. */
void matrix_store(test_matrix *matrix);
/* Sets every element of the model and the tile. */
void matrix_set_all(test_matrix *matrix, test_value value);

/* After tl_read, the view agrees with the model, and every other cell is untouched. NaN agrees
 * with NaN. */
#define assert_matrix(matrix) check_matrix(matrix, true, __FILE__, __LINE__)
/* The same without tl_read, for when the host should already have access. */
#define assert_host_matrix(matrix)     check_matrix(matrix, false, __FILE__, __LINE__)
#define assert_matrix_and_free(matrix) (assert_matrix(matrix), matrix_free(matrix))
void check_matrix(const test_matrix *matrix, bool read, const char *file, int line);

/* Every element of a numeric tile has this value. */
#define assert_all(tile, value) check_all(tile, value, __FILE__, __LINE__)
void check_all(tl_tile tile, test_value value, const char *file, int line);

/* A new TL_F32 tile, with its tl_fill queued. */
tl_tile tile_filled(tl_ctrl *dev, int64_t rows, int64_t cols, float value);
#define FREE_TILES(...)                                                                            \
    free_tiles((const tl_tile[]){__VA_ARGS__}, sizeof((tl_tile[]){__VA_ARGS__}) / sizeof(tl_tile))
void free_tiles(const tl_tile *tiles, int count);

#endif
