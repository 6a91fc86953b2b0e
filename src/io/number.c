#include "io/number.h"
#include "io/chars.h"
#include <math.h>

static const char *after_digits(const char *text, const char *end) {
    while (text < end && tl_is_digit(*text))
        text++;
    return text;
}

/* Takes a real number from the start of token. */
static bool take_part(tl_span *token, bool single, tl_number *number, int part) {
    const char *stop = tl_scan_real(token->start, token->end, single, &number->parts[part]);
    long double wide;
    if (!stop && (stop = tl_scan_wide(token->start, token->end, &wide))) {
        number->too_large = true;
        number->parts[part] = wide < 0 ? -INFINITY : INFINITY;
    }
    if (stop)
        token->start = stop;
    return stop;
}

static bool is_imaginary_unit(tl_span rest) {
    return tl_span_is(rest, "i") || tl_span_is(rest, "j") || tl_span_is(rest, "im");
}

static tl_number parse_inexact(tl_span token, bool single) {
    const bool bracketed = tl_span_size(token) > 2 && *token.start == '(' && token.end[-1] == ')';
    if (bracketed)
        token = tl_trimmed((tl_span){token.start + 1, token.end - 1});

    tl_number number = {.kind = TL_NO_NUMBER};
    if (!take_part(&token, single, &number, 0))
        return number;
    if (token.start == token.end) {
        /* Accountants write -5 as (5). */
        number.kind = bracketed ? TL_NO_NUMBER : TL_REAL_NUMBER;
    } else if (is_imaginary_unit(token)) {
        number.kind = TL_COMPLEX_NUMBER;
        number.parts[1] = number.parts[0];
        number.parts[0] = 0;
    } else if ((*token.start == '+' || *token.start == '-') &&
               take_part(&token, single, &number, 1) && is_imaginary_unit(token)) {
        number.kind = TL_COMPLEX_NUMBER;
    }
    return number;
}

/* Reads the leading digits of an integer of any length, and counts the others. */
static bool scan_leading(const char *text, const char *end, long double *value, int64_t *others) {
    enum { LEADING = 64 };
    while (end - text > 1 && *text == '0')
        text++;
    *others = end - text > LEADING ? end - text - LEADING : 0;
    return tl_scan_wide(text, end - *others, value);
}

static void divide(tl_number *number, const char *slash, bool single) {
    long double above, below;
    int64_t more_above, more_below;
    if (!scan_leading(number->digits.start, slash, &above, &more_above) ||
        !scan_leading(slash + 1, number->digits.end, &below, &more_below) || below == 0)
        return;
    if (more_above != more_below)
        above *= powl(10, (long double)(more_above - more_below));
    const long double quotient = (number->negative ? -above : above) / below;
    number->kind = TL_FRACTION;
    number->parts[0] = single ? (float)quotient : (double)quotient;
    number->too_large = isinf(number->parts[0]);
}

tl_number tl_parse_number(tl_span token, bool single) {
    tl_number number = {.kind = TL_NO_NUMBER, .digits = token};
    tl_span *digits = &number.digits;
    number.negative = tl_span_skip(digits, "-");
    if (!number.negative)
        tl_span_skip(digits, "+");
    const char *stop = after_digits(digits->start, token.end);
    if (stop == digits->start || (stop < token.end && *stop != '/')) {
        tl_number inexact = parse_inexact(token, single);
        inexact.negative = number.negative;
        inexact.digits = *digits;
        return inexact;
    }

    while (*digits->start == '0' && digits->start + 1 < stop)
        digits->start++;
    if (stop < token.end) {
        if (after_digits(stop + 1, token.end) == token.end)
            divide(&number, stop, single);
        return number;
    }
    const bool fits = tl_scan_integer(token.start, stop, &number.integer);
    number.kind = fits && number.integer != INT64_MIN ? TL_SHORT_INTEGER : TL_LONG_INTEGER;
    if (!tl_scan_real(token.start, stop, single, &number.parts[0])) {
        number.too_large = true;
        number.parts[0] = number.negative ? -INFINITY : INFINITY;
    }
    return number;
}
