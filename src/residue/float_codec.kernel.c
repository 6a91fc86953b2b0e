/* Floats into words, and sums of words into floats. A complex product is the real one of the lines
 * (re, im, re, im, ...) of A with two lines for each of B, (re, -im, ...) and (im, re, ...). */
#include "residue/codec.h"
#include "residue/float_lines.h"

TL_TYPES(f32, f64, c64, c128)

#define PARTS (TL_T_COMPLEX + 1)

TL_FUNCTION tl_survey with_number(tl_survey survey, double number) {
    tl_double_bits size, rest;
    size.value = fabs(number);
    rest.bits = size.bits << 12 ? size.bits & (size.bits - 1) : 0;
    survey.sizes += size.value;
    survey.squares += size.value * size.value;
    if (size.bits)
        survey.lowest_bit = fmin(survey.lowest_bit, size.value - rest.value);
    return survey;
}

/* parts lies as the source does, and each run takes every few entries of a line. The first index is
 * always 0, here and below. */
TL_KERNEL(tl_op_survey, (b, i, j), IN(T, source), OUT(tl_survey, parts), VAL(int32_t, transposed),
          HINT(TL_CONJUGATES)) {
    const int64_t length = transposed ? ROWS(source) : COLS(source),
                  step = transposed ? ROWS(parts) : COLS(parts);
    tl_survey survey = {0, 0, INFINITY};
    for (int64_t k = transposed ? i : j; k < length; k += step) {
        const T x = AT(source, transposed ? k : i, transposed ? j : k);
        survey = with_number(survey, tl_re(x));
        if (TL_T_COMPLEX)
            survey = with_number(survey, tl_im(x));
    }
    AT(parts, i, j) = survey;
}

/* The real numbers of one word, scaled for the format. They are 0 past the
 * source, and in a line that cannot be used. */
TL_FUNCTION void load_word(double *x, const tl_encoding how, TILE_PARAM(const T, source),
                           TILE_PARAM(const tl_line, lines), int64_t real_line, int64_t word) {
    const bool doubled = TL_T_COMPLEX && how.is_right, swapped = doubled && real_line & 1;
    const int64_t line = real_line >> doubled,
                  length = how.transposed ? ROWS(source) : COLS(source);
    const bool is_usable = line < COLS(lines) && AT(lines, 0, line).is_usable;
    const double factor = !is_usable                    ? 0
                          : how.format == TL_MAGNITUDES ? AT(lines, 0, line).per_step
                                                        : AT(lines, 0, line).scale;
    EACH_SLOT (slot, 4 / PARTS) {
        const int64_t k = 4 / PARTS * word + slot;
        T entry = tl_make(0, 0);
        if (is_usable && k < length)
            entry = GET(source, how.transposed ? k : line, how.transposed ? line : k);
        x[PARTS * slot] = factor * (swapped ? tl_im(entry) : tl_re(entry));
        if (TL_T_COMPLEX)
            x[PARTS * slot + 1] = factor * (swapped   ? tl_re(entry)
                                            : doubled ? -tl_im(entry)
                                                      : tl_im(entry));
    }
}

/* Every step is exact. rint follows the rounding mode, and so does what compilers make of round. */
TL_FUNCTION int64_t nearest_integer(double x) {
    const int64_t whole = (int64_t)x;
    const double rest = x - (double)whole;
    return whole + (rest > 0.5) - (rest < -0.5);
}

TL_KERNEL(tl_op_encode_floats, (b, i, j), IN(T, source), IN(tl_line, lines), IN(tl_plane, table),
          OUT(uint32_t, words), VAL(tl_encoding, how), HINT(TL_CONJUGATES)) {
    const int64_t first = j * LANES;
    for (int64_t row = i * how.height; row < (i + 1) * how.height && row < ROWS(words); row++) {
        strip_limbs limbs;
        for (int lane = 0; lane < LANES; lane++) {
            double x[4];
            load_word(x, how, TILE_ARG(source), TILE_ARG(lines), how.across ? first + lane : row,
                      how.across ? row : first + lane);
            if (how.format == TL_MAGNITUDES) {
                uint32_t word = 0;
                EACH_SLOT (slot, 4)
                    word |= (uint32_t)fmin(fabs(x[slot]), 127.0) << 8 * slot;
                AT(words, 0, row, first + lane) = word;
            } else {
                EACH_SLOT (slot, 4)
                    set_limbs(&limbs, slot, lane,
                              (uint64_t)nearest_integer(x[slot]) + TL_FLOAT_OFFSET);
            }
        }
        if (how.format != TL_MAGNITUDES)
            store_residues(&limbs, 3, how, TILE_ARG(table), TILE_ARG(words), row, first);
    }
}

/* An integer of up to 110 bits, rounded once. Once it has more than 63, its lowest four bits only
 * matter for being 0 or not, and the rest is the sum of two doubles. */
TL_FUNCTION tl_real rounded(uint64_t high, uint64_t low) {
    if (TL_T_BITS == 32 || high == (uint64_t)((int64_t)low >> 63))
        return (tl_real)(int64_t)low;
    const int64_t top = (int64_t)(high << 7 | low >> 57),
                  bottom = (int64_t)(low << 7 >> 11 | (low << 60 != 0));
    return (tl_real)((double)top * (double)((int64_t)1 << 57) + (double)bottom * 16);
}

TL_FUNCTION tl_real integer_product(TILE_PARAM(const uint32_t, sums),
                                    TILE_PARAM(const tl_plane, table), int64_t i, int64_t j) {
    uint32_t fractions = 0;
    uint64_t parts[4] = {0, 0, 0, 0};
    EACH_SLOT (k, TL_FLOAT_PLANES(TL_T_BITS) + 1) {
        const tl_plane plane = AT(table, 0, k);
        uint32_t times = turns_of(fractions, &plane);
        if (k < TL_FLOAT_PLANES(TL_T_BITS)) {
            const uint32_t fraction = fraction_of_sum(AT(sums, k, i, j), &plane);
            fractions += fraction;
            times = residue_of_fraction(fraction, &plane);
        }
        EACH_SLOT (part, TL_T_BITS / 16)
            parts[part] += (uint64_t)times * plane.cofactor.part[part];
    }
    const uint64_t middle = parts[1] + (parts[0] >> 32);
    return rounded(parts[2] + (middle >> 32) + (parts[3] << 32), middle << 32 | (uint32_t)parts[0]);
}

/* As in any BLAS, a beta of 0 leaves the old C out. */
TL_KERNEL(tl_op_decode_floats, (b, i, j), IN(uint32_t, sums), IN(tl_plane, table),
          IN(tl_line, rows), IN(tl_line, cols), VAL(T, alpha), VAL(T, beta), INOUT(T, C),
          HINT(TL_CONJUGATES)) {
    const tl_real unit = (tl_real)(AT(rows, 0, i).unit * AT(cols, 0, j).unit);
    tl_real product[2] = {0, 0};
    EACH_SLOT (part, PARTS)
        product[part] =
            unit * integer_product(TILE_ARG(sums), TILE_ARG(table), i, PARTS * j + part);
    const T scaled = tl_mul(alpha, tl_make(product[0], product[1]));
    PUT(C,
        tl_is_zero(beta)                ? scaled
        : tl_equal(beta, tl_make(1, 0)) ? tl_add(GET(C, i, j), scaled)
                                        : tl_fma(beta, GET(C, i, j), scaled),
        i, j);
}
