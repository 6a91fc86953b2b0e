#include "io/store.h"
#include "io/chars.h"
#include <stdlib.h>

tl_type tl_type_for(tl_type type, const tl_number *number) {
    if (number->kind == TL_COMPLEX_NUMBER)
        return tl_real_type(type) == TL_F32 ? TL_C64 : TL_C128;
    if (tl_is_float(type) || number->kind == TL_SHORT_INTEGER)
        return type;
    return number->kind == TL_REAL_NUMBER ? TL_F64 : TL_TEXT;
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

static tl_status put_exact(tl_dense *matrix, int64_t index, const tl_number *number) {
    if (number->kind == TL_SHORT_INTEGER)
        return put_integer_text(matrix, index, number->integer);
    const tl_span digits = number->digits;
    int64_t above, below;
    const char *slash = tl_scan_integer(digits.start, digits.end, &above);
    if (number->kind == TL_FRACTION && slash && tl_scan_integer(slash + 1, digits.end, &below))
        return put_ratio(matrix, index, number->negative, above, below);
    return put_text(matrix, index, number->negative, digits);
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

/* Makes sum the entry plus sum, where the entry is exact. */
static tl_status add_exact(const tl_dense *matrix, int64_t index, tl_number *sum) {
    const void *element = tl_entry_at(matrix, index);
    tl_number old = {.kind = TL_SHORT_INTEGER};
    if (matrix->type == TL_I64)
        old.integer = *(const int64_t *)element;
    else if (*(const char *const *)element)
        old = tl_parse_number(tl_span_of(*(const char *const *)element), false);
    if (old.kind == TL_SHORT_INTEGER && old.integer == 0)
        return TL_OK;
    if (old.kind != TL_SHORT_INTEGER || sum->kind != TL_SHORT_INTEGER ||
        __builtin_add_overflow(old.integer, sum->integer, &sum->integer))
        return tl_fail(TL_BAD_FILE, "this position is given twice, and the sum overflows 64 bits");
    return TL_OK;
}

tl_status tl_add_number(tl_dense *matrix, int64_t index, const tl_number *number) {
    TL_TRY(tl_widen(matrix, tl_type_for(matrix->type, number)));
    tl_number sum = *number;
    if (tl_is_float(matrix->type)) {
        double old[2];
        tl_load_number(matrix->type, tl_entry_at(matrix, index), old);
        for (int k = 0; k < 2; k++)
            if (old[k] != 0) /* 0 + -0 would lose the sign */
                sum.parts[k] += old[k];
    } else {
        TL_TRY(add_exact(matrix, index, &sum));
    }
    return tl_put_number(matrix, index, &sum);
}
