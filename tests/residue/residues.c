#include "residues.h"

typedef unsigned __int128 wide;

const uint64_t boundary_moduli[] = {2,
                                    3,
                                    127,
                                    128,
                                    251,
                                    255,
                                    256,
                                    257,
                                    1021,
                                    4093,
                                    8192,
                                    8193,
                                    32639,
                                    32640,
                                    32641,
                                    65279,
                                    65521,
                                    65535,
                                    65536,
                                    65537,
                                    4194301,
                                    4194304,
                                    67108859,
                                    0x7fffffff,
                                    0x80000000,
                                    0xfffffffb,
                                    0xffffffff,
                                    0x100000000,
                                    0x100000001,
                                    0xfffffffffff,
                                    0x1fffffffffffffff,
                                    0x4000000000000000,
                                    0x7fffffffffffffe7,
                                    0x7fffffffffffffff};
const int boundary_count = COUNT_OF(boundary_moduli);

tl_type random_storage(uint64_t p) {
    return tl_mod(p >> 32 || random_one_in(3) ? TL_U64 : TL_U32, p);
}

tl_type random_modular_type(void) {
    const uint64_t least = (uint64_t)1 << random_between(1, 62);
    return random_storage(random_one_in(2) ? least + random_bits() % least
                                           : RANDOM_ITEM(boundary_moduli));
}

uint64_t random_residue(uint64_t p) {
    const uint64_t special[] = {0, 1, p - 1, p / 2, (p / 2 + 1) % p};
    return random_one_in(2) ? RANDOM_ITEM(special) : random_bits() % p;
}

test_matrix residues_random(tl_type type, int64_t batch, int64_t rows, int64_t cols,
                            unsigned form) {
    test_matrix matrix = matrix_random(type, batch, rows, cols, form & ~MATRIX_CONJUGATED);
    const int unreduced_one_in = random_one_in(4) ? (random_one_in(2) ? 1 : 100) : 0;
    for (int64_t k = 0; k < matrix_size(&matrix); k++)
        if (!unreduced_one_in || !random_one_in(unreduced_one_in))
            matrix.model[k] = random_residue(tl_type_modulus(type));
    matrix_store(&matrix);
    return matrix;
}

uint64_t residue_at(const test_matrix *matrix, int64_t b, int64_t i, int64_t j) {
    return (uint64_t)creall(MODEL(matrix, matrix->batch > 1 ? b : 0, i, j)) %
           tl_type_modulus(matrix->type);
}

uint64_t times_modulo(uint64_t a, uint64_t b, uint64_t p) {
    return (wide)a * b % p;
}

/* The rows of a matrix, or its columns, one after another. */
static uint64_t *lines_of(const test_matrix *matrix, int64_t b, bool columns) {
    uint64_t *lines = test_allocate(matrix->rows * matrix->cols, sizeof *lines);
    for (int64_t i = 0; i < matrix->rows; i++)
        for (int64_t j = 0; j < matrix->cols; j++)
            lines[columns ? j * matrix->rows + i : i * matrix->cols + j] =
                residue_at(matrix, b, i, j);
    return lines;
}

static uint64_t dot_modulo(const uint64_t *x, const uint64_t *y, int64_t length, uint64_t p) {
    wide sum = 0;
    for (int64_t k = 0; k < length; k++)
        sum = (sum >> 127 ? sum % p : sum) + (wide)x[k] * y[k];
    return sum % p;
}

void residues_gemm(uint64_t alpha, const test_matrix *A, const test_matrix *B, uint64_t beta,
                   test_matrix *C) {
    const uint64_t p = tl_type_modulus(C->type);
    const int64_t terms = A->cols;
    for (int64_t b = 0; b < C->batch; b++) {
        uint64_t *rows = lines_of(A, b, false), *cols = lines_of(B, b, true);
        for (int64_t i = 0; i < C->rows; i++)
            for (int64_t j = 0; j < C->cols; j++)
                MODEL(C, b, i, j) =
                    (times_modulo(alpha, dot_modulo(rows + i * terms, cols + j * terms, terms, p),
                                  p) +
                     times_modulo(beta, residue_at(C, b, i, j), p)) %
                    p;
        free(rows);
        free(cols);
    }
}

int rounds_here(int usual) {
    return device_is("cpu") || environment_number("TL_TEST_FULL", 0) ? usual : (usual + 9) / 10;
}

uint64_t common_factor(uint64_t a, uint64_t b) {
    while (b) {
        const uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

bool takes_every_form(void) {
    return device_is("cpu") || device_is("sim") || environment_number("TL_TEST_FULL", 0);
}

unsigned forms_here(void) {
    return takes_every_form() ? MATRIX_ANY_VIEW : MATRIX_GAPS | MATRIX_BLOCK;
}
