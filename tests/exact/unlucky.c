/* Matrices built against the library's own primes and bounds. */
#include "exact/primes.h"
#include "examples.h"

enum { ORDER = 5, FIRST_PRIMES = 3 };

/* The product of the first primes below each power of 2 from these on. */
static void own_primes(fmpz_t product, int least_bits, int step) {
    fmpz_one(product);
    for (int bits = least_bits; bits <= TL_WIDE_BITS; bits += step) {
        ulong p = UWORD(1) << bits;
        for (int k = 0; k < FIRST_PRIMES; k++)
            fmpz_mul_ui(product, product, p = tl_prime_below(p));
    }
}

static void lifting_primes(fmpz_t product) {
    own_primes(product, TL_NARROW_BITS, TL_WIDE_BITS - TL_NARROW_BITS);
}

static void check_on_device(tl_ctrl *dev, const fmpz_mat_t A) {
    tl_forces_device = true;
    TL_INTEGERS(B, A->r, 1);
    random_entries(B, 8, 0);
    check_integer_operations(dev, A, B);
}

/* Adds multiples of rows to later rows, which keeps the determinant and the pivots. */
static void mix_rows(fmpz_mat_t A) {
    for (slong i = A->r - 1; i > 0; i--)
        for (slong k = 0; k < i; k++)
            _fmpz_vec_scalar_addmul_si(fmpz_mat_entry(A, i, 0), fmpz_mat_entry(A, k, 0), A->c,
                                       random_between(1, 3));
}

void primes_divide_the_determinant(void **state) {
    for (int round = 0; round < rounds(2); round++) {
        TL_INTEGERS(A, 3, 3);
        fmpz_mat_one(A);
        if (round)
            own_primes(fmpz_mat_entry(A, 1, 1), 16, 1);
        else
            lifting_primes(fmpz_mat_entry(A, 1, 1));
        fmpz_set_si(fmpz_mat_entry(A, 0, 2), -7);
        mix_rows(A);
        check_on_device(*state, A);
    }
    /* The determinant is the first prime itself, and every entry is far smaller. */
    for (int bits = TL_NARROW_BITS; bits <= TL_WIDE_BITS; bits += TL_WIDE_BITS - TL_NARROW_BITS) {
        const slong p = (slong)tl_prime_below(UWORD(1) << bits), base = WORD(1) << bits / 2;
        TL_INTEGERS(A, 2, 2);
        const slong entries[] = {base, -1, p % base, p / base};
        for (int k = 0; k < 4; k++)
            fmpz_set_si(&A->entries[k], entries[k]);
        check_on_device(*state, A);
    }
}

/* Any one entry of a staircase is a multiple of the primes. So modulo each, a pivot moves down or
 * right, the rank drops, or a system turns consistent. */
void rank_and_pivots_drop_modulo_each_prime(void **state) {
    for (int round = 0; round < rounds(60); round++) {
        const slong rows = random_between(1, ORDER), cols = random_between(1, ORDER);
        test_case("round %d: %ld x %ld", round, rows, cols);
        TL_INTEGERS(A, rows, cols);
        TL_INTEGERS(B, rows, 1);
        for (slong i = 0; i < rows; i++)
            for (slong j = i + round % 2; j < cols; j++)
                fmpz_set_si(fmpz_mat_entry(A, i, j), random_between(0, 3));
        lifting_primes(fmpz_mat_entry(A, random_between(0, rows - 1), random_between(0, cols - 1)));
        lifting_primes(fmpz_mat_entry(B, rows - 1, 0));
        if (round % 3)
            mix_rows(A);
        tl_forces_device = true;
        check_integer_operations(*state, A, B);
    }
}

void residues_look_settled(void **state) {
    /* The determinant, and a coefficient, are 1 modulo each of the first primes. */
    TL_INTEGERS(A, 2, 2);
    fmpz_mat_one(A);
    lifting_primes(fmpz_mat_entry(A, 1, 1));
    fmpz_add_ui(fmpz_mat_entry(A, 1, 1), fmpz_mat_entry(A, 1, 1), 1);
    mix_rows(A);
    check_on_device(*state, A);

    /* The solution 1 / (1 + p^20) has the digits of 1 for twenty steps. */
    for (int bits = TL_NARROW_BITS; bits <= TL_WIDE_BITS; bits += TL_WIDE_BITS - TL_NARROW_BITS) {
        TL_INTEGERS(B, 2, bits == TL_WIDE_BITS ? 20 : 1);
        fmpz *corner = fmpz_mat_entry(A, 1, 1);
        fmpz_mat_one(A);
        fmpz_set_ui(corner, tl_prime_below(UWORD(1) << bits));
        fmpz_pow_ui(corner, corner, 20);
        fmpz_add_ui(corner, corner, 1);
        random_entries(B, 3, 0);
        fmpz_one(fmpz_mat_entry(B, 1, 0));
        check_integer_operations(*state, A, B);
    }

    /* Here short entries give it: x = 1 + p^9, after the steps x[i] = p x[i + 1]. */
    enum { CHAIN = 10 };
    TL_INTEGERS(chain, CHAIN, CHAIN);
    TL_INTEGERS(b, CHAIN, 1);
    fmpz_mat_one(chain);
    for (slong i = 1; i < CHAIN; i++)
        fmpz_set_si(
            fmpz_mat_entry(chain, i - 1, i),
            -(slong)tl_prime_below(UWORD(1) << (device_is("cpu") ? TL_NARROW_BITS : TL_WIDE_BITS)));
    fmpz_one(fmpz_mat_entry(b, 0, 0));
    fmpz_one(fmpz_mat_entry(b, CHAIN - 1, 0));
    check_integer_operations(*state, chain, b);
}

/* Hadamard's matrices meet his bound, and equal entries that of a product. */
void bounds_are_reached(void **state) {
    enum { SIDE = 8, TERMS = 15 };
    tl_forces_device = true;
    for (int round = 0; round < rounds(70); round++) {
        const slong bits = device_is("cpu") ? round + 1 : random_between(1, 70);
        test_case("%ld bits", bits);
        TL_INTEGER(largest);
        fmpz_setbit(largest, bits);
        fmpz_sub_ui(largest, largest, 1);
        TL_INTEGERS(H, SIDE, SIDE);
        for (slong i = 0; i < SIDE; i++)
            for (slong j = 0; j < SIDE; j++)
                fmpz_mul_si(fmpz_mat_entry(H, i, j), largest, __builtin_parityl(i & j) ? -1 : 1);
        check_on_device(*state, H);

        TL_INTEGERS(A, 2, TERMS);
        TL_INTEGERS(B, TERMS, 2);
        TL_INTEGERS(got, 2, 2);
        TL_INTEGERS(wanted, 2, 2);
        for (slong k = 0; k < TERMS; k++) {
            fmpz_set(fmpz_mat_entry(A, 0, k), largest);
            fmpz_neg(fmpz_mat_entry(A, 1, k), largest);
        }
        fmpz_mat_transpose(B, A);
        assert_ok(tl_fmpz_mat_mul(*state, got, A, B));
        fmpz_mat_mul_classical(wanted, A, B);
        assert_true(fmpz_mat_equal(got, wanted));
    }
}
