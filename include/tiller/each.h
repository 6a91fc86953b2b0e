/* Preprocessor loops over up to 20 arguments, for the other headers. */
#ifndef TILLER_EACH_H
#define TILLER_EACH_H

#define TL_JOIN(a, b)  TL_JOIN_(a, b)
#define TL_JOIN_(a, b) a##b
#define TL_QUOTE(...)  TL_QUOTE_(__VA_ARGS__)
#define TL_QUOTE_(...) #__VA_ARGS__

#define TL_COUNT(...)                                                                              \
    TL_NTH(__VA_ARGS__, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define TL_NTH(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, count, ...) count

/* TL_EACH(f, a, b) is f(a) f(b). */
#define TL_EACH(f, ...)       TL_JOIN(TL_EACH_, TL_COUNT(__VA_ARGS__))(f, __VA_ARGS__)
#define TL_EACH_1(f, x)       f(x)
#define TL_EACH_2(f, x, ...)  f(x) TL_EACH_1(f, __VA_ARGS__)
#define TL_EACH_3(f, x, ...)  f(x) TL_EACH_2(f, __VA_ARGS__)
#define TL_EACH_4(f, x, ...)  f(x) TL_EACH_3(f, __VA_ARGS__)
#define TL_EACH_5(f, x, ...)  f(x) TL_EACH_4(f, __VA_ARGS__)
#define TL_EACH_6(f, x, ...)  f(x) TL_EACH_5(f, __VA_ARGS__)
#define TL_EACH_7(f, x, ...)  f(x) TL_EACH_6(f, __VA_ARGS__)
#define TL_EACH_8(f, x, ...)  f(x) TL_EACH_7(f, __VA_ARGS__)
#define TL_EACH_9(f, x, ...)  f(x) TL_EACH_8(f, __VA_ARGS__)
#define TL_EACH_10(f, x, ...) f(x) TL_EACH_9(f, __VA_ARGS__)
#define TL_EACH_11(f, x, ...) f(x) TL_EACH_10(f, __VA_ARGS__)
#define TL_EACH_12(f, x, ...) f(x) TL_EACH_11(f, __VA_ARGS__)
#define TL_EACH_13(f, x, ...) f(x) TL_EACH_12(f, __VA_ARGS__)
#define TL_EACH_14(f, x, ...) f(x) TL_EACH_13(f, __VA_ARGS__)
#define TL_EACH_15(f, x, ...) f(x) TL_EACH_14(f, __VA_ARGS__)
#define TL_EACH_16(f, x, ...) f(x) TL_EACH_15(f, __VA_ARGS__)
#define TL_EACH_17(f, x, ...) f(x) TL_EACH_16(f, __VA_ARGS__)
#define TL_EACH_18(f, x, ...) f(x) TL_EACH_17(f, __VA_ARGS__)
#define TL_EACH_19(f, x, ...) f(x) TL_EACH_18(f, __VA_ARGS__)
#define TL_EACH_20(f, x, ...) f(x) TL_EACH_19(f, __VA_ARGS__)

#endif
