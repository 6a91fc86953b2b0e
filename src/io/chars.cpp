// The only C++: from_chars and to_chars are several times as fast as strtod and printf.
#include "io/chars.h"
#include <algorithm>
#include <charconv>
#include <cmath>

namespace {

bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

// from_chars takes no plus sign.
template <class T> std::from_chars_result scan(const char *text, const char *end, T &value) {
    if (end - text > 1 && text[0] == '+' && text[1] != '-')
        text++;
    return std::from_chars(text, end, value);
}

template <class T> const char *scan_in_range(const char *text, const char *end, T &value) {
    const auto result = scan(text, end, value);
    return result.ec == std::errc() ? result.ptr : nullptr;
}

template <class T> const char *scan_float(const char *text, const char *end, double &value) {
    T narrow = 0;
    const char *stop = scan_in_range(text, end, narrow);
    if (!stop) { // What is too small rounds towards zero; only what is too large is an error.
        long double wide = 0;
        stop = tl_scan_wide(text, end, &wide);
        if (!stop || std::fabs(wide) > 1)
            return nullptr;
        narrow = static_cast<T>(wide);
    }
    value = narrow;
    return stop;
}

const char *scan_plain(const char *text, const char *end, bool single, double &value) {
    return single ? scan_float<float>(text, end, value) : scan_float<double>(text, end, value);
}

// Where the exponent starts, if Fortran's form of one follows the mantissa [text, stop).
const char *fortran_exponent(const char *text, const char *stop, const char *end) {
    if (*stop == 'D' || *stop == 'd')
        return stop + 1;
    const bool bare = (*stop == '+' || *stop == '-') && end - stop >= 4 &&
                      std::all_of(stop + 1, stop + 4, is_digit) &&
                      (end - stop == 4 || stop[4] == ' ' || stop[4] == '\t') &&
                      std::find(text, stop, '.') != stop;
    return bare ? stop : nullptr;
}

} // namespace

const char *tl_scan_integer(const char *text, const char *end, int64_t *value) {
    return scan_in_range(text, end, *value);
}

const char *tl_scan_wide(const char *text, const char *end, long double *value) {
    // For long double, libstdc++ 12 reads past the end of text that starts with a letter.
    double narrow = 0;
    const auto first = scan(text, end, narrow);
    if (first.ec == std::errc::invalid_argument || !std::isfinite(narrow))
        return nullptr;
    return scan_in_range(text, first.ptr, *value);
}

const char *tl_scan_real(const char *text, const char *end, bool single, double *value) {
    const char *stop = scan_plain(text, end, single, *value);
    const char *exponent = stop && stop < end ? fortran_exponent(text, stop, end) : nullptr;
    enum { MANTISSA = 100, EXPONENT = 8 };
    if (!exponent || stop - text > MANTISSA)
        return stop;

    char copy[MANTISSA + 1 + EXPONENT];
    char *const letter = std::copy(text, stop, copy);
    *letter = 'e';
    const char *copy_end =
        std::copy_n(exponent, std::min<long>(end - exponent, EXPONENT), letter + 1);
    const char *copy_stop = scan_plain(copy, copy_end, single, *value);
    if (!copy_stop)
        return nullptr;
    return copy_stop > letter ? exponent + (copy_stop - letter - 1) : stop;
}

char *tl_print_signed(char *to, int64_t value) {
    return std::to_chars(to, to + TL_NUMBER_BYTES, value).ptr;
}

char *tl_print_unsigned(char *to, uint64_t value) {
    return std::to_chars(to, to + TL_NUMBER_BYTES, value).ptr;
}

char *tl_print_real(char *to, double value) {
    if (std::isnan(value))
        return std::copy_n("nan", 3, to);
    const double size = std::fabs(value);
    if (size >= 1e16 || (size < 1e-4 && size != 0))
        return std::to_chars(to, to + TL_NUMBER_BYTES, value, std::chars_format::scientific).ptr;
    const auto whole = static_cast<int64_t>(size);
    if (static_cast<double>(whole) != size)
        return std::to_chars(to, to + TL_NUMBER_BYTES, value, std::chars_format::fixed).ptr;
    if (std::signbit(value))
        *to++ = '-';
    return std::copy_n(".0", 2, tl_print_signed(to, whole));
}
