#include "support/oracle.h"
#include <math.h>

long double rounding_bound(tl_type type, int64_t steps, long double magnitude) {
    /* A complex product errs by up to 2 sqrt(2) u; 4 also covers sums kept in real parts. */
    const long double first_order = (type_is_complex(type) ? 4 : 1) * steps * unit_roundoff(type);
    return first_order / (1 - first_order) * magnitude;
}

/* At least the modulus, and much quicker. */
static long double magnitude_of(test_value value) {
    return fabsl(creall(value)) + fabsl(cimagl(value));
}

void oracle_gemm(test_value alpha, const test_matrix *A, const test_matrix *B, test_value beta,
                 test_matrix *C) {
    const int64_t depth = alpha == 0 ? 0 : A->cols;
    for (int64_t k = 0; k < matrix_size(C); k++) {
        const int64_t j = k % C->cols, i = k / C->cols % C->rows, b = k / C->cols / C->rows;
        test_value sum = 0;
        long double magnitude = 0;
        for (int64_t l = 0; l < depth; l++) {
            const test_value term =
                MODEL(A, A->batch == 1 ? 0 : b, i, l) * MODEL(B, B->batch == 1 ? 0 : b, l, j);
            sum += term;
            magnitude += magnitude_of(term);
        }
        const test_value kept = beta == 0 ? 0 : beta * C->model[k];
        C->model[k] = depth ? alpha * sum + kept : kept;
        C->tolerance[k] =
            rounding_bound(C->type, depth + 2, cabsl(alpha) * magnitude + cabsl(kept));
    }
}

void oracle_copy(const test_matrix *from, test_matrix *to) {
    for (int64_t k = 0; k < matrix_size(to); k++) {
        to->model[k] = from->model[k];
        to->tolerance[k] = from->tolerance[k];
    }
}

void oracle_fill(test_value value, test_matrix *x) {
    for (int64_t k = 0; k < matrix_size(x); k++) {
        x->model[k] = value;
        x->tolerance[k] = 0;
    }
}

static test_value wrapped_product(tl_type type, test_value a, test_value b) {
    uint64_t left, right;
    store_value(TL_U64, &left, a);
    store_value(TL_U64, &right, b);
    const uint64_t product = left * right;
    return load_value(type, &product);
}

void oracle_scal(test_value alpha, test_matrix *x) {
    for (int64_t k = 0; k < matrix_size(x); k++) {
        x->model[k] = type_is_float(x->type) ? alpha * x->model[k]
                                             : wrapped_product(x->type, alpha, x->model[k]);
        x->tolerance[k] = rounding_bound(x->type, 1, cabsl(x->model[k]));
    }
}
