#include "io/store.h"
#include "io/chars.h"
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

tl_type tl_type_for(tl_type type, const tl_number *number, bool exact) {
    if (number->kind == TL_COMPLEX_NUMBER)
        return tl_real_type(type) == TL_F32 ? TL_C64 : TL_C128;
    if (tl_is_float(type) || number->kind == TL_SHORT_INTEGER)
        return type;
    return number->kind == TL_REAL_NUMBER && !exact ? TL_F64 : TL_TEXT;
}

static tl_status put_text(tl_dense *matrix, int64_t index, bool negative, tl_span digits) {
    char *text = NULL;
    if (!tl_span_is(digits, "0")) {
        const size_t size = tl_span_size(digits);
        if (!(text = tl_new_text(matrix, negative + size + 1)))
            return TL_NO_MEMORY;
        text[0] = '-';
        memcpy(text + negative, digits.start, size);
        text[negative + size] = '\0';
    }
    memcpy(tl_entry_at(matrix, index), &text, sizeof text);
    return TL_OK;
}

static tl_status put_ratio(tl_dense *matrix, int64_t index, bool negative, uint64_t above,
                           uint64_t below) {
    uint64_t divisor = above;
    for (uint64_t next = below; next;) {
        const uint64_t rest = divisor % next;
        divisor = next;
        next = rest;
    }
    char text[TL_ENTRY_BYTES], *end = tl_print_unsigned(text, above / divisor);
    if (below != divisor) {
        *end++ = '/';
        end = tl_print_unsigned(end, below / divisor);
    }
    return put_text(matrix, index, negative, (tl_span){text, end});
}

static tl_status put_integer_text(tl_dense *matrix, int64_t index, int64_t value) {
    return put_ratio(matrix, index, value < 0, value < 0 ? -(uint64_t)value : (uint64_t)value, 1);
}

tl_status tl_widen(tl_dense *matrix, tl_type type) {
    _Static_assert(sizeof(char *) == sizeof(int64_t), "integers become texts in place");
    if (type != TL_TEXT || matrix->type == TL_TEXT)
        return tl_dense_convert(matrix, type);
    matrix->type = TL_TEXT;
    for (int64_t k = 0; k < tl_entries(matrix); k++) {
        int64_t value;
        memcpy(&value, tl_entry_at(matrix, k), sizeof value);
        if (value)
            TL_TRY(put_integer_text(matrix, k, value));
    }
    return TL_OK;
}

/* An integer or a fraction, which is reduced if it fits words. */
static tl_status put_digits(tl_dense *matrix, int64_t index, bool negative, tl_span digits) {
    int64_t above, below;
    const char *slash = tl_scan_integer(digits.start, digits.end, &above);
    if (slash && slash < digits.end && tl_scan_integer(slash + 1, digits.end, &below))
        return put_ratio(matrix, index, negative, above, below);
    return put_text(matrix, index, negative, digits);
}

static tl_status refuse_not_finite(void) {
    return tl_fail(TL_BAD_FILE, "an entry is not finite, so it has no exact value");
}

/* The power of 10 in a decimal's tail, such as e-3, D+02 or -119. */
static int64_t exponent_of(tl_span tail) {
    int64_t exponent = 0;
    if (tail.start < tail.end && *tail.start != '+' && *tail.start != '-')
        tail.start++;
    tl_span_skip(&tail, "+");
    return tail.start < tail.end && tl_scan_integer(tail.start, tail.end, &exponent) ? exponent : 0;
}

/* Parsing has kept the value within the range of a long double, which bounds the zeros added. */
static tl_status put_decimal(tl_dense *matrix, int64_t index, const tl_number *number) {
    tl_span rest = number->digits;
    if (!tl_is_digit(*rest.start) && *rest.start != '.')
        return refuse_not_finite();
    const char *point = NULL, *first = NULL, *last = NULL; /* of the digits other than 0 */
    for (; rest.start < rest.end && (tl_is_digit(*rest.start) || *rest.start == '.'); rest.start++)
        if (*rest.start == '.')
            point = rest.start;
        else if (*rest.start != '0')
            first = first ? first : rest.start, last = rest.start;
    if (!first)
        return put_integer_text(matrix, index, 0);
    point = point ? point : rest.start;
    const int64_t power = exponent_of(rest) + (point - last) - (last < point);
    char *const text = malloc((size_t)(last - first + llabs(power)) + 3), *to = text;
    if (!text)
        return tl_fail(TL_NO_MEMORY, "there is no memory for the digits of a decimal");
    for (; first <= last; first++)
        if (first != point)
            *to++ = *first;
    if (power < 0)
        to = mempcpy(to, "/1", 2);
    memset(to, '0', llabs(power));
    const tl_status status =
        put_digits(matrix, index, number->negative, (tl_span){text, to + llabs(power)});
    free(text);
    return status;
}

static tl_status put_exact(tl_dense *matrix, int64_t index, const tl_number *number) {
    if (number->kind == TL_SHORT_INTEGER)
        return put_integer_text(matrix, index, number->integer);
    if (number->kind == TL_REAL_NUMBER)
        return put_decimal(matrix, index, number);
    return put_digits(matrix, index, number->negative, number->digits);
}

static tl_status put_float_exactly(tl_dense *matrix, int64_t index, double value) {
    if (!isfinite(value))
        return refuse_not_finite();
    long double above = fabs(value), below = 1;
    for (; above != floorl(above); below *= 2)
        above *= 2;
    char text[400]; /* 2^1074 has 324 digits */
    const int length = below == 1 ? snprintf(text, sizeof text, "%.0Lf", above)
                                  : snprintf(text, sizeof text, "%.0Lf/%.0Lf", above, below);
    return put_text(matrix, index, value < 0, (tl_span){text, text + length});
}

tl_status tl_make_exact(tl_dense *matrix) {
    if (tl_is_complex(matrix->type))
        return tl_fail(TL_BAD_TYPE, "exact arithmetic has no complex numbers");
    TL_TRY(tl_dense_convert(matrix, TL_F64));
    matrix->type = TL_TEXT;
    for (int64_t k = 0; k < tl_entries(matrix); k++) {
        double value;
        memcpy(&value, tl_entry_at(matrix, k), sizeof value);
        TL_TRY(put_float_exactly(matrix, k, value));
    }
    return TL_OK;
}

tl_status tl_put_number(tl_dense *matrix, int64_t index, const tl_number *number) {
    if (matrix->type == TL_TEXT)
        return put_exact(matrix, index, number);
    if (matrix->type == TL_I64) {
        ((int64_t *)matrix->data)[index] = number->integer;
        return TL_OK;
    }
    if (number->too_large)
        return tl_fail(TL_BAD_FILE, "the number is too large for %s precision",
                       tl_real_type(matrix->type) == TL_F32 ? "single" : "double");
    tl_store_parts(matrix->type, tl_entry_at(matrix, index), number->parts);
    return TL_OK;
}

/* An exact entry as a fraction of two words. */
static bool get_ratio(const tl_dense *matrix, int64_t index, int64_t ratio[2]) {
    const void *element = tl_entry_at(matrix, index);
    ratio[0] = matrix->type == TL_I64 ? *(const int64_t *)element : 0;
    ratio[1] = 1;
    if (matrix->type == TL_I64 || !*(const char *const *)element)
        return true;
    const tl_span text = tl_span_of(*(const char *const *)element);
    const char *slash = tl_scan_integer(text.start, text.end, &ratio[0]);
    return slash && (slash == text.end || tl_scan_integer(slash + 1, text.end, &ratio[1]));
}

static tl_status add_exact(tl_dense *matrix, int64_t index, const tl_number *number) {
    int64_t old[2], more[2], above, below;
    const bool is_short = get_ratio(matrix, index, old);
    TL_TRY(tl_put_number(matrix, index, number));
    if (is_short && old[0] == 0)
        return TL_OK;
    if (!is_short || !get_ratio(matrix, index, more) ||
        __builtin_mul_overflow(old[1], more[1], &below) ||
        __builtin_add_overflow((__int128)old[0] * more[1], (__int128)more[0] * old[1], &above))
        return tl_fail(TL_BAD_FILE, "this position is given twice, and the sum overflows 64 bits");
    if (matrix->type == TL_TEXT)
        return put_ratio(matrix, index, above < 0, above < 0 ? -(uint64_t)above : (uint64_t)above,
                         below);
    return tl_put_number(matrix, index, &(tl_number){.kind = TL_SHORT_INTEGER, .integer = above});
}

tl_status tl_add_number(tl_dense *matrix, int64_t index, const tl_number *number) {
    TL_TRY(tl_widen(matrix, tl_type_for(matrix->type, number, true)));
    if (!tl_is_float(matrix->type))
        return add_exact(matrix, index, number);
    tl_number sum = *number;
    double old[2];
    tl_load_number(matrix->type, tl_entry_at(matrix, index), old);
    for (int k = 0; k < 2; k++)
        if (old[k] != 0) /* 0 + -0 would lose the sign */
            sum.parts[k] += old[k];
    return tl_put_number(matrix, index, &sum);
}
