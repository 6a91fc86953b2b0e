#include "planted.h"

bool is_brief(void) {
    return (device_is("opencl") || device_is("cuda")) && !environment_number("TL_TEST_FULL", 0);
}

int rounds_of(int usual) {
    return is_brief() ? (usual + 3) / 4 : usual;
}

tl_type float_type_for(tl_ctrl *dev, int round) {
    const uint64_t index = (is_brief() ? random_seed() + device_is("cuda") : (uint64_t)round) % 4;
    return float_types[device_has_type(dev, float_types[index]) ? index : index - 1];
}

unsigned views(void) {
    return is_brief() ? MATRIX_BLOCK | MATRIX_GAPS : MATRIX_ANY_VIEW;
}

int64_t random_side(int64_t largest) {
    static const int64_t edges[] = {0, 1, 2, 3, 15, 16, 17, 33, 63, 64, 65, 129};
    const int64_t edge = RANDOM_ITEM(edges);
    return edge <= largest && random_one_in(2) ? edge : random_between(1, largest);
}

int64_t random_pivots(int64_t rows, int64_t cols, int64_t *pivots) {
    const int64_t most = rows < cols ? rows : cols;
    const int64_t rank = random_one_in(3) ? most : random_between(0, most);
    /* They lie anywhere, or all first, or all after a block of zeros. */
    const int64_t kind = random_between(0, 3);
    for (int64_t j = 0, k = 0; k < rank; j++)
        if (kind == 0 || cols - j == rank - k ||
            (kind > 1 && random_between(1, cols - j) <= rank - k))
            pivots[k++] = j;
    return rank;
}

int64_t *random_order(int64_t count) {
    int64_t *order = test_allocate(count + 1, sizeof *order);
    for (int64_t k = 0; k < count; k++) {
        const int64_t other = random_between(0, k);
        order[k] = order[other];
        order[other] = k;
    }
    return order;
}

test_matrix zeros(tl_type type, int64_t rows, int64_t cols) {
    test_matrix A = matrix_random(type, 1, rows, cols, views());
    matrix_set_all(&A, 0);
    return A;
}

test_matrix matrix_from(tl_type type, int64_t rows, int64_t cols,
                        test_value (*entry)(int64_t i, int64_t j, int64_t rows)) {
    test_matrix A = zeros(type, rows, cols);
    for (int64_t k = 0; k < rows * cols; k++)
        A.model[k] = entry(k / cols, k % cols, rows);
    matrix_store(&A);
    return A;
}

test_value wilkinson(int64_t i, int64_t j, int64_t n) {
    return i == j || j == n - 1 ? 1 : -(i > j);
}

test_value hilbert(int64_t i, int64_t j, int64_t n) {
    (void)n;
    return 1.0L / (long double)(i + j + 1);
}

test_matrix matrix_with(tl_type type, int64_t rows, int64_t cols, const double *entries) {
    test_matrix A = zeros(type, rows, cols);
    for (int64_t k = 0; k < rows * cols; k++)
        A.model[k] = entries[k];
    matrix_store(&A);
    return A;
}

test_matrix product_of(const test_matrix *A, const test_matrix *B) {
    test_matrix C = zeros(A->type, A->rows, B->cols);
    for (int64_t i = 0; i < A->rows; i++)
        for (int64_t k = 0; k < A->cols; k++)
            for (int64_t j = 0; j < B->cols && ENTRY(A, i, k) != 0; j++)
                ENTRY(&C, i, j) += ENTRY(A, i, k) * ENTRY(B, k, j);
    matrix_store(&C);
    return C;
}

test_matrix well_conditioned(tl_type type, int64_t rows, int64_t cols) {
    test_matrix A = matrix_random(type, 1, rows, cols, views());
    int64_t *order = random_order(rows);
    for (int64_t j = 0; j < cols; j++)
        ENTRY(&A, order[j], j) += 3 * sqrtl((long double)rows);
    free(order);
    matrix_store(&A);
    return A;
}

test_matrix reduced_form(tl_type type, int64_t rank, int64_t cols, const int64_t *pivots) {
    test_matrix R = zeros(type, rank, cols);
    for (int64_t j = 0, k = 0; j < cols; j++)
        if (k < rank && pivots[k] == j)
            ENTRY(&R, k++, j) = 1;
        else
            for (int64_t i = 0; i < k; i++)
                ENTRY(&R, i, j) = random_value(type);
    matrix_store(&R);
    return R;
}

void fetch(tl_tile tile, test_matrix *matrix) {
    const size_t size = tl_type_size(matrix->type);
    char *elements = test_allocate(matrix_size(matrix) + 1, size);
    assert_true(tile.type == matrix->type && tile.rows == matrix->rows &&
                tile.cols == matrix->cols);
    if (matrix_size(matrix))
        assert_ok(tl_get(tile, elements));
    for (int64_t k = 0; k < matrix_size(matrix); k++)
        matrix->model[k] = load_value(matrix->type, elements + k * size);
    free(elements);
}

long double largest_entry(const test_matrix *matrix) {
    long double largest = 0;
    for (int64_t k = 0; k < matrix_size(matrix); k++)
        largest = fmaxl(largest, cabsl(matrix->model[k]));
    return largest;
}

long double allowance(const test_matrix *A) {
    return 40 * (long double)(A->rows + A->cols) * unit_roundoff(A->type);
}

void assert_near(test_matrix *got, const test_matrix *wanted, long double tolerance) {
    assert_true(got->rows == wanted->rows && got->cols == wanted->cols);
    for (int64_t k = 0; k < matrix_size(got); k++) {
        got->model[k] = wanted->model[k];
        got->tolerance[k] = tolerance;
    }
    assert_matrix(got);
}

void free_matrices(test_matrix **matrices, int count) {
    for (int k = 0; k < count; k++)
        matrix_free(matrices[k]);
}
