/* The characteristic polynomial of an integer matrix.
 *
 * Proof: a coefficient is a sum of principal minors, each at most the product of its rows' lengths.
 * So all are at most the product of 1 + length over the rows, and the primes multiply to more than
 * twice that. No prime is unlucky, since reduction commutes with det(x I - A). */
#include "exact/bounds.h"
#include "exact/check.h"
#include "exact/combiner.h"
#include "exact/residues.h"
#include "exact/two.h"
#include <math.h>

typedef struct {
    tl_measured A;
    tl_primes primes;
    ulong *residues; /* a polynomial for each prime, highest power first */
} images;

static tl_status charpoly_modulo(void *context, tl_ctrl *dev, slong index) {
    const images *job = context;
    TL_IMAGE(A, job->A, job->primes.list[index]);
    TL_TILE(coefficients, A.type, 1, A.rows + 1);
    TL_TRY(tl_charpoly(dev, A, coefficients));
    return tl_get_words(coefficients, job->residues + index * coefficients.cols);
}

static tl_status bound_coefficients(const fmpz_mat_t A, slong *bits) {
    TL_ZEROS(double, logs, 2 * A->r);
    TL_TRY(tl_log_lengths(A, logs));
    double sums[2] = {0, 0}; /* by rows, and by columns */
    for (slong k = 0; k < 2 * A->r; k++)
        sums[k >= A->r] += logs[k] + log2(1 + exp2(-logs[k]));
    *bits = tl_whole_bits(TL_MIN(sums[0], sums[1]));
    return TL_OK;
}

TL_APART static tl_status charpoly_on_device(tl_ctrl *dev, fmpz_poly_t polynomial,
                                             const fmpz_mat_t A) {
    const slong n = A->r;
    slong bits;
    TL_TRY(bound_coefficients(A, &bits));
    const double bytes = tl_bytes_of_integers((double)n, (double)bits);
    const double work_bytes = 64 * (double)n * (double)n;
    TL_TRY(tl_need_memory("polynomial", bytes, bytes + work_bytes));
    const tl_measured measured = {A, tl_bits_of(A)};
    const slong size = measured.bits < TL_NARROW_BITS ? tl_usual_prime_bits(dev) : TL_WIDE_BITS;
    TL_PRIMES(primes);
    TL_TRY(tl_add_primes(&primes, tl_even_limit(bits + 1, size), bits + 1, NULL));
    TL_ZEROS(ulong, residues, primes.count * (n + 1));
    images job = {measured, primes, residues};
    TL_TRY(tl_for_each_prime(dev, primes.count, work_bytes, charpoly_modulo, &job));
    TL_COMBINER(combiner, primes);
    fmpz_poly_fit_length(polynomial, n + 1);
    for (slong k = 0; k <= n; k++)
        tl_combine(&combiner, &polynomial->coeffs[n - k], residues + k, n + 1);
    _fmpz_poly_set_length(polynomial, n + 1);
    return TL_OK;
}

tl_status tl_fmpz_mat_charpoly(tl_ctrl *dev, fmpz_poly_t polynomial, const fmpz_mat_t A) {
    tl_two x;
    if (tl_get_two(A, &x)) {
        if (polynomial->length != 3) {
            fmpz_poly_fit_length(polynomial, 3);
            _fmpz_poly_set_length(polynomial, 3);
        }
        tl_set_short(&polynomial->coeffs[0], tl_det_of_two(x));
        tl_set_short(&polynomial->coeffs[1], -x.a - x.d);
        tl_set_short(&polynomial->coeffs[2], 1);
        return TL_OK;
    }
    TL_NEED_SQUARE("charpoly", A);
    if (tl_suits_device(dev, A, TL_CHARPOLY_ORDER))
        return charpoly_on_device(dev, polynomial, A);
    fmpz_mat_charpoly(polynomial, A);
    return TL_OK;
}
