/* Scaling the lines of a float product, and deciding whether its error bound is proved. */
#include "residue/float_lines.h"
#include <tiller/kernel.h>

/* limit bounds the 2-norm of a scaled line. With units from least to most, a product neither
 * overflows nor underflows. */
TL_KERNEL(tl_op_scale_lines, (i), IN(tl_survey, parts), OUT(tl_line, lines),
          VAL(int32_t, transposed), VAL(double, limit), VAL(double, least), VAL(double, most)) {
    tl_survey all = {0, 0, INFINITY};
    for (int64_t k = 0; k < (transposed ? ROWS(parts) : COLS(parts)); k++) {
        const tl_survey part = AT(parts, transposed ? k : i, transposed ? i : k);
        all.sizes += part.sizes;
        all.squares += part.squares;
        all.lowest_bit = fmin(all.lowest_bit, part.lowest_bit);
    }
    tl_line line = {1, 1, 0, 0, 0, 0, all.sizes == 0, 1};
    /* Outside this range the squares may have overflowed or vanished. NaN fails too. */
    if (all.sizes >= 1e-120 && all.sizes <= 1e120) {
        tl_double_bits scale;
        scale.value = limit / (sqrt(all.squares) * TL_OUTWARD);
        scale.bits = scale.bits >> 52 << 52;
        line.scale = scale.value;
        line.unit = 1 / line.scale;
        line.per_step = 48 * all.sizes / all.squares; /* a typical entry gets about 48 */
        line.step = line.scale / line.per_step;
        line.size = line.scale * all.sizes;
        line.rounding = all.lowest_bit >= line.unit ? 0 : 0.5;
        line.is_usable = line.unit >= least && line.unit <= most;
        line.is_integer = all.lowest_bit >= 1;
    }
    AT(lines, 0, i) = line;
}

TL_FUNCTION int verdict_on(tl_line a, tl_line b, int32_t magnitudes, double terms, double roundoff,
                           double tolerance) {
    const double error =
        TL_OUTWARD * (a.rounding * b.size + b.rounding * a.size + terms * a.rounding * b.rounding);
    const double least_size = magnitudes * a.step * b.step * (2 - TL_OUTWARD);
    if (!a.is_usable || !b.is_usable)
        return TL_OUT_OF_RANGE;
    if (!(error <= tolerance * least_size))
        return TL_BOUND_UNPROVED;
    const bool must_be_exact =
        a.is_integer && b.is_integer && least_size * a.unit * b.unit * roundoff < 1;
    return must_be_exact && error > 0 ? TL_INEXACT_INTEGER : 0;
}

/* Each run takes a column of magnitudes in every few rows. A complex line has two such columns, and
 * shift is then 1. The first index is always 0. */
TL_KERNEL(tl_op_judge, (b, i, j), IN(uint32_t, magnitudes), IN(tl_line, rows), IN(tl_line, cols),
          OUT(uint8_t, verdicts), VAL(int32_t, shift), VAL(double, terms), VAL(double, roundoff),
          VAL(double, tolerance)) {
    const tl_line col = AT(cols, 0, j >> shift);
    int verdict = 0;
    for (int64_t row = i; row < COLS(rows); row += ROWS(verdicts))
        verdict |= verdict_on(AT(rows, 0, row), col, (int32_t)AT(magnitudes, row, j), terms,
                              roundoff, tolerance);
    AT(verdicts, i, j) = (uint8_t)verdict;
}

/* Joins the verdicts into one row, so that little is copied to the host. */
TL_KERNEL(tl_op_join_verdicts, (j), IN(uint8_t, verdicts), OUT(uint8_t, joined)) {
    int verdict = 0;
    for (int64_t i = 0; i < ROWS(verdicts); i++)
        verdict |= AT(verdicts, i, j);
    AT(joined, 0, j) = (uint8_t)verdict;
}
