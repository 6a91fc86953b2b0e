/* --check passes right products and fails wrong ones, however they are scaled. */
#include "freivalds.h"
#include "support/test.h"

enum { M = 13, K = 21, N = 17 };

typedef struct {
    tl_dense a, b, c;
    _Alignas(16) unsigned char memory[3][K * K * 16];
} product;

static void *entry(const tl_dense *matrix, int i, int j) {
    const int64_t index =
        matrix->order == TL_ROW_MAJOR ? i * matrix->cols + j : j * matrix->rows + i;
    return (char *)matrix->data + index * tl_type_size(matrix->type);
}

static test_value get(const tl_dense *matrix, int i, int j) {
    return load_value(matrix->type, entry(matrix, i, j));
}

static void set(const tl_dense *matrix, int i, int j, test_value value) {
    store_value(matrix->type, entry(matrix, i, j), value);
}

/* Rounds after every term, as a device would. */
static void multiply(product *p) {
    for (int i = 0; i < M; i++)
        for (int j = 0; j < N; j++) {
            set(&p->c, i, j, 0);
            for (int l = 0; l < K; l++)
                set(&p->c, i, j, get(&p->c, i, j) + get(&p->a, i, l) * get(&p->b, l, j));
        }
}

/* Row i of A and column j of B are scaled by 2^(shift - slope * i) and 2^(shift - slope * j). */
static void make(product *p, tl_type type, int shift, int slope) {
    p->a = (tl_dense){type, random_between(0, 1), M, K, p->memory[0], NULL};
    p->b = (tl_dense){type, random_between(0, 1), K, N, p->memory[1], NULL};
    p->c = (tl_dense){type, random_between(0, 1), M, N, p->memory[2], NULL};
    for (int l = 0; l < K; l++) {
        for (int i = 0; i < M; i++)
            set(&p->a, i, l, random_value(type) * ldexpl(1, shift - slope * i));
        for (int j = 0; j < N; j++)
            set(&p->b, l, j, random_value(type) * ldexpl(1, shift - slope * j));
    }
    multiply(p);
}

static outcome check(const product *p) {
    double worst = 0;
    return check_product(&p->a, &p->b, &p->c, &worst);
}

static void finds_a_small_error_in_any_entry(void **state) {
    (void)state;
    for (int trial = 0; trial < 40; trial++) {
        const tl_type type = float_types[trial % 4];
        const int i = random_between(0, M - 1), j = random_between(0, N - 1);
        product p;
        make(&p, type, 20, 3);
        assert_int_equal(check(&p), DONE);
        set(&p.c, i, j, get(&p.c, i, j) + 2e5 * unit_roundoff(type) * ldexpl(1, 40 - 3 * (i + j)));
        assert_int_equal(check(&p), NO_ANSWER);
    }
}

static void holds_at_the_ends_of_the_range(void **state) {
    (void)state;
    product p;
    make(&p, TL_F64, -520, 1);
    assert_int_equal(check(&p), DONE);
    make(&p, TL_F64, 510, 0); /* C is finite, but |A||B||x| is not a double. */
    assert_int_equal(check(&p), DONE);
    set(&p.c, 1, 2, 0);
    assert_int_equal(check(&p), NO_ANSWER);
    make(&p, TL_F32, 70, 0);
    assert_int_equal(check(&p), NO_ANSWER);
}

static void follows_nan_and_infinity(void **state) {
    (void)state;
    product p;
    make(&p, TL_F64, 0, 0);
    set(&p.a, 3, 4, NAN);
    set(&p.b, 5, 6, INFINITY);
    multiply(&p);
    assert_int_equal(check(&p), DONE);
    static const struct {
        int i, j;
        double value;
    } faults[] = {{3, 0, 1}, {0, 6, 1}, {0, 0, NAN}, {1, 1, 100}};
    for (int k = 0; k < COUNT_OF(faults); k++) {
        multiply(&p);
        set(&p.c, faults[k].i, faults[k].j, faults[k].value);
        assert_int_equal(check(&p), NO_ANSWER);
    }
}

/* An error of p / 2 escapes half of all random vectors when p is even. */
static void finds_any_error_modulo_p(void **state) {
    (void)state;
    static const uint64_t moduli[] = {2, 6, 65521, 1 << 30};
    for (int trial = 0; trial < 40; trial++) {
        const uint64_t modulus = moduli[trial % COUNT_OF(moduli)];
        product p;
        make(&p, TL_U64, -44, 0); /* no sum passes 64 bits */
        tl_dense *const matrices[] = {&p.a, &p.b, &p.c};
        for (int k = 0; k < COUNT_OF(matrices); k++) {
            matrices[k]->type = tl_mod(TL_U64, modulus);
            for (int64_t at = 0; at < matrices[k]->rows * matrices[k]->cols; at++)
                ((uint64_t *)matrices[k]->data)[at] %= modulus;
        }
        assert_int_equal(check(&p), DONE);
        uint64_t *changed = entry(&p.c, random_between(0, M - 1), random_between(0, N - 1));
        *changed = trial % 5 ? (*changed + modulus / 2) % modulus : *changed + modulus;
        assert_int_equal(check(&p), NO_ANSWER);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PLAIN_TEST(finds_a_small_error_in_any_entry), PLAIN_TEST(holds_at_the_ends_of_the_range),
        PLAIN_TEST(follows_nan_and_infinity), PLAIN_TEST(finds_any_error_modulo_p)};
    return RUN_TESTS(tests);
}
