#include "hostile.h"
#include <float.h>

#define ENTRY(name)                                                                                \
    static test_value name(                                                                        \
        test_value x, tl_type type __attribute__((unused)), bool is_right __attribute__((unused)), \
        int64_t line __attribute__((unused)), int64_t k __attribute__((unused)),                   \
        int64_t terms __attribute__((unused)))

static bool is_single(tl_type type) {
    return type == TL_F32 || type == TL_C64;
}

static test_value times_power(test_value x, int64_t exponent) {
    return x * ldexpl(1, (int)exponent);
}

static test_value rounded(test_value x) {
    return roundl(creall(x)) + roundl(cimagl(x)) * I;
}

ENTRY(uniform) {
    return x;
}
ENTRY(all_positive) {
    return fabsl(creall(x)) + fabsl(cimagl(x)) * I;
}
ENTRY(graded_lines) {
    return times_power(x, line % 41 - 20);
}
ENTRY(zero_lines) {
    return line % 3 ? x : 0;
}
ENTRY(graded_inner_index) {
    return times_power(x, (is_right ? -40 : 40) * k / terms);
}
ENTRY(one_huge_entry) {
    return k != 1 ? x : is_right ? 0 : line == 2 ? 0x1p60L : x;
}
ENTRY(triangular) {
    return k <= line ? x : 0;
}
ENTRY(nearly_diagonal) {
    return k == line ? 1 + x / 4 : times_power(x, -30);
}
ENTRY(disjoint_terms) {
    return k % 2 == is_right ? x : 0;
}
ENTRY(small_integers) {
    return rounded(200 * x);
}
ENTRY(sparse_integers) {
    return random_one_in(20) ? rounded(9 * x) : 0;
}
ENTRY(subnormals) {
    return is_right ? times_power(x, 60) : times_power(x, is_single(type) ? -135 : -1040);
}
ENTRY(some_subnormals) {
    return k % 5 || is_right ? x : times_power(x, is_single(type) ? -135 : -1040);
}
ENTRY(near_overflow) {
    return is_right ? x / 512 : times_power(x, is_single(type) ? 127 : 1023);
}

/* Pairs of terms that cancel, beside small ones. */
ENTRY(cancellation) {
    const long double large =
        (1 + (long double)((line + k / 4) % 7) / 7) * (is_right && k % 4 ? -1 : 1);
    return k % 4 < 2 ? large : times_power(x, -12);
}

/* The huge entry meets only zeros, but makes the scale of its row coarser than 1. */
ENTRY(integers_beside_a_huge_one) {
    if (k == 0)
        return is_right ? 0 : ldexpl(1, is_single(type) ? 28 : 55);
    return is_right ? (k == 1 + line % 50)
                    : rounded(times_power(2 + x / 2, is_single(type) ? 22 : 51));
}

const hostile_input hostile_inputs[] = {
    {"uniform", uniform, ALL_PROVED, false},
    {"all positive", all_positive, ALL_PROVED, false},
    {"graded rows and columns", graded_lines, ALL_PROVED, false},
    {"zero rows and columns", zero_lines, ALL_PROVED, false},
    {"small integers", small_integers, ALL_PROVED, false},
    {"sparse integers", sparse_integers, ALL_PROVED, false},
    {"some subnormals", some_subnormals, EITHER, false},
    {"cancellation", cancellation, EITHER, false},
    {"triangular", triangular, EITHER, false},
    {"disjoint terms", disjoint_terms, EITHER, false},
    {"graded inner index", graded_inner_index, REFUSED, true},
    {"one huge entry", one_huge_entry, REFUSED, true},
    {"nearly diagonal", nearly_diagonal, REFUSED, true},
    {"integers beside a huge one", integers_beside_a_huge_one, REFUSED, true},
    {"subnormals", subnormals, REFUSED, true},
    {"near overflow", near_overflow, REFUSED, true}};
const int hostile_count = COUNT_OF(hostile_inputs);

void make_hostile(const hostile_input *input, test_matrix *A, test_matrix *B) {
    for (int64_t k = 0; k < A->cols; k++) {
        for (int64_t i = 0; i < A->rows; i++)
            MODEL(A, 0, i, k) = input->entry(random_value(A->type), A->type, false, i, k, A->cols);
        for (int64_t j = 0; j < B->cols; j++)
            MODEL(B, 0, k, j) = input->entry(random_value(B->type), B->type, true, j, k, A->cols);
    }
    matrix_store(A);
    matrix_store(B);
}

/* ---- Exact sums of products, in fixed point ---- */

enum { LEAST_EXPONENT = -2304, DIGITS = 144 };

typedef struct {
    __int128 digits[DIGITS]; /* of 32 bits, with room for carries */
} exact_sum;

static void add_exactly(exact_sum *sum, double a, double b) {
    int a_exponent, b_exponent;
    const int64_t a_bits = (int64_t)(frexp(a, &a_exponent) * 0x1p53),
                  b_bits = (int64_t)(frexp(b, &b_exponent) * 0x1p53);
    const __int128 product = (__int128)a_bits * b_bits;
    const int place = a_exponent + b_exponent - 106 - LEAST_EXPONENT;
    const int64_t shift = (int64_t)1 << place % 32;
    sum->digits[place / 32] += (__int128)(uint64_t)product * shift;
    sum->digits[place / 32 + 2] += (product >> 64) * shift;
}

/* Carries make the digits small and signed, so that the largest decides. */
static long double value_of(exact_sum *sum) {
    long double value = 0;
    for (int k = 0; k + 1 < DIGITS; k++) {
        const int32_t digit = (int32_t)(uint32_t)sum->digits[k];
        sum->digits[k + 1] += (sum->digits[k] - digit) >> 32;
        if (digit)
            value += ldexpl(digit, 32 * k + LEAST_EXPONENT);
    }
    return value;
}

static bool is_broken(const test_matrix *A, const test_matrix *B, int64_t i, int64_t j,
                      test_value got, bool all_proved) {
    if (!isfinite(creall(got)) || !isfinite(cimagl(got)))
        return true;
    exact_sum re = {0}, im = {0};
    long double size = 0;
    bool integers = true;
    for (int64_t k = 0; k < A->cols; k++) {
        const test_value a = MODEL(A, 0, i, k), b = MODEL(B, 0, k, j);
        if (a == 0 || b == 0)
            continue;
        add_exactly(&re, creall(a), creall(b));
        add_exactly(&re, -cimagl(a), cimagl(b));
        add_exactly(&im, creall(a), cimagl(b));
        add_exactly(&im, cimagl(a), creall(b));
        size += sqrtl(creall(a * conjl(a)) * creall(b * conjl(b)));
        integers = integers && a == rounded(a) && b == rounded(b);
    }
    add_exactly(&re, -creall(got), 1);
    add_exactly(&im, -cimagl(got), 1);
    const long double error = hypotl(value_of(&re), value_of(&im)), u = unit_roundoff(A->type),
                      terms = A->cols;
    if (size == 0 || (integers && size < 1 / u))
        return error != 0;
    const int parts = type_is_complex(A->type) ? 2 : 1;
    const long double least = is_single(A->type) ? FLT_TRUE_MIN : DBL_TRUE_MIN;
    return !(error <= (all_proved ? 2 * parts * sqrtl(terms) * u * size + u * cabsl(got)
                                  : parts * (terms + 2) * (u * size + least)));
}

int64_t count_broken_entries(const test_matrix *A, const test_matrix *B, const test_matrix *C,
                             bool all_proved) {
    const size_t size = tl_type_size(C->type);
    char *entries = test_allocate(matrix_size(C), size);
    assert_ok(tl_get(C->tile, entries));
    int64_t broken = 0;
    for (int64_t at = 0; at < matrix_size(C); at++)
        broken += is_broken(A, B, at / C->cols, at % C->cols,
                            load_value(C->type, entries + at * size), all_proved);
    free(entries);
    return broken;
}
