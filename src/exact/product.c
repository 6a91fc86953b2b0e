/* The product of integer matrices.
 *
 * Proof: an entry of A B is below 2^(bits of A + bits of B) times the number of terms, and the
 * primes multiply to more than twice that, so its remainders determine it. */
#include "exact/check.h"
#include "exact/combiner.h"
#include "exact/residues.h"
#include "exact/two.h"
#include <tiller/blas.h>

typedef struct {
    tl_measured A, B;
    tl_primes primes;
    ulong *residues; /* of C, for one prime after another */
} product;

static tl_status multiply_modulo(void *context, tl_ctrl *dev, slong index) {
    const product *job = context;
    const ulong p = job->primes.list[index];
    TL_IMAGE(A, job->A, p);
    TL_IMAGE(B, job->B, p);
    TL_TILE(C, A.type, A.rows, B.cols);
    TL_TRY(tl_gemm(dev, 1, A, B, 0, C));
    return tl_get_words(C, job->residues + index * C.rows * C.cols);
}

static tl_status multiply_by_primes(tl_ctrl *dev, fmpz_mat_t C, tl_measured A, tl_measured B,
                                    slong bits) {
    const slong entries = C->r * C->c, terms = A.matrix->c;
    const double images = 8 * ((double)entries + (double)terms * (double)(C->r + C->c));
    TL_TRY(tl_need_memory("product", tl_bytes_of_integers((double)entries, (double)bits),
                          images + (double)entries * (8 + (double)bits / 7)));
    TL_PRIMES(primes);
    TL_TRY(tl_add_primes(&primes, tl_even_limit(bits, TL_WIDE_BITS), bits, NULL));
    TL_ZEROS(ulong, residues, primes.count * entries);
    product job = {A, B, primes, residues};
    TL_TRY(tl_for_each_prime(dev, primes.count, images, multiply_modulo, &job));
    TL_COMBINER(combiner, primes);
    for (slong i = 0; i < C->r; i++)
        for (slong j = 0; j < C->c; j++)
            tl_combine(&combiner, fmpz_mat_entry(C, i, j), residues + i * C->c + j, entries);
    return TL_OK;
}

/* The mean bits of an entry, counting whole words, and of the longest in each row or column. */
typedef struct {
    double entry, line;
} mean_bits;

static mean_bits mean_bits_of(const fmpz_mat_t A, bool by_columns) {
    const slong lines = by_columns ? A->c : A->r, length = by_columns ? A->r : A->c;
    mean_bits mean = {0, 0};
    for (slong line = 0; line < lines; line++) {
        slong longest = 0;
        for (slong k = 0; k < length; k++) {
            const fmpz *entry = fmpz_mat_entry(A, by_columns ? k : line, by_columns ? line : k);
            const slong words = (slong)fmpz_size(entry);
            longest = TL_MAX(longest, words);
            mean.entry += (double)words;
        }
        mean.line += (double)longest;
    }
    return (mean_bits){FLINT_BITS * mean.entry / (double)(lines * length),
                       FLINT_BITS * mean.line / (double)lines};
}

/* Primes treat every entry as the longest. Where few are long, term by term is cheaper. */
static tl_status multiply_long(tl_ctrl *dev, fmpz_mat_t C, tl_measured A, tl_measured B, slong bits,
                               bool on_device) {
    enum { UNEVEN = 64 };
    const mean_bits a = mean_bits_of(A.matrix, false), b = mean_bits_of(B.matrix, true);
    const bool is_uneven = (double)bits > UNEVEN * (a.entry + b.entry + FLINT_BITS);
    if (on_device && !is_uneven)
        return multiply_by_primes(dev, C, A, B, bits);
    const double bytes = tl_bytes_of_integers((double)C->r * (double)C->c, a.line + b.line);
    TL_TRY(tl_need_memory("product", bytes, bytes));
    TL_INTEGERS(apart, C->r, C->c);
    (is_uneven ? fmpz_mat_mul_classical : fmpz_mat_mul)(apart, A.matrix, B.matrix);
    fmpz_mat_swap_entrywise(C, apart);
    return TL_OK;
}

TL_APART static tl_status multiply(tl_ctrl *dev, fmpz_mat_t C, const fmpz_mat_t A,
                                   const fmpz_mat_t B) {
    enum { LONG_BITS = 2048 };
    const slong order = TL_MIN(A->c, TL_MIN(C->r, C->c));
    const tl_measured a = {A, tl_bits_of(A)}, b = {B, tl_bits_of(B)};
    const slong bits = a.bits + b.bits + (slong)FLINT_BIT_COUNT(A->c) + 1;
    /* These take several primes, and FLINT has fast loops for entries of up to two words. */
    const bool is_middling = bits >= TL_WIDE_BITS && TL_MAX(a.bits, b.bits) <= 2 * FLINT_BITS;
    const bool on_device =
        tl_is_large(dev, order, is_middling ? TL_LONG_PRODUCT_ORDER : TL_PRODUCT_ORDER) &&
        !tl_is_huge(bits, order);
    if (bits > LONG_BITS && order)
        return multiply_long(dev, C, a, b, bits, on_device);
    if (on_device)
        return multiply_by_primes(dev, C, a, b, bits);
    TL_TRY(tl_need_memory("product",
                          tl_bytes_of_integers((double)C->r * (double)C->c, (double)bits), 0));
    fmpz_mat_mul(C, A, B);
    return TL_OK;
}

tl_status tl_fmpz_mat_mul(tl_ctrl *dev, fmpz_mat_t C, const fmpz_mat_t A, const fmpz_mat_t B) {
    TL_NEED_PRODUCT("mul", C, A, B);
    tl_two x, y;
    if (tl_get_two(A, &x) && tl_get_two(B, &y)) {
        tl_set_two(C, (tl_two){x.a * y.a + x.b * y.c, x.a * y.b + x.b * y.d, x.c * y.a + x.d * y.c,
                               x.c * y.b + x.d * y.d});
        return TL_OK;
    }
    /* With a short side, C is at most that many times as large as the inputs. */
    if (tl_is_large(dev, TL_MIN(C->r, C->c), TL_PRODUCT_ORDER))
        return multiply(dev, C, A, B);
    fmpz_mat_mul(C, A, B);
    return TL_OK;
}
