/* Checks to run over Tiller's lists of a vendor's constants and functions. */
#ifndef TILLER_TESTS_DECLARATIONS_H
#define TILLER_TESTS_DECLARATIONS_H

#define SAME_VALUE(name, value) _Static_assert((int)name == (int)TL_##name, #name);
#define SAME_PROTOTYPE(name, result, ...)                                                          \
    _Static_assert(__builtin_types_compatible_p(__typeof__(name), result(__VA_ARGS__)), #name);
#define NOT_RENAMED(name, ...) assert_string_equal(#name, TL_QUOTE(name));

#endif
