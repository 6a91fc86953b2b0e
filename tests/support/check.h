/* Assertions on statuses and messages. Like cmocka's own, they are for the main thread only. */
#ifndef TILLER_TESTS_CHECK_H
#define TILLER_TESTS_CHECK_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <tiller/status.h>

#include <cmocka.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

#define assert_ok(call) assert_status(call, TL_OK)
#define assert_status(call, status)                                                                \
    check_status(call, status, (const char *[]){NULL}, #call, __FILE__, __LINE__)
/* The call gives this status, and tl_error() holds each of the words that follow. */
#define assert_error(call, status, ...)                                                            \
    check_status(call, status, (const char *[]){__VA_ARGS__, NULL}, #call, __FILE__, __LINE__)
/* As assert_error, and the controller then reports the same error, once. */
#define assert_refused(dev, call, status, ...)                                                     \
    do {                                                                                           \
        assert_error(call, status, __VA_ARGS__);                                                   \
        assert_error(tl_wait(dev), status, __VA_ARGS__);                                           \
        assert_ok(tl_wait(dev));                                                                   \
    } while (0)
#define assert_contains(text, word) check_contains(text, word, __FILE__, __LINE__)
#define fail_test(...)              fail_at(__FILE__, __LINE__, __VA_ARGS__)

/* Describes the case at hand, for failures to print. */
void test_case(const char *format, ...) __attribute__((format(printf, 1, 2)));

void fail_at(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4), noreturn));
void check_status(tl_status got, tl_status wanted, const char *const *words, const char *call,
                  const char *file, int line);
void check_contains(const char *text, const char *word, const char *file, int line);

/* Zeroed memory from calloc, or the end of the test. */
void *test_allocate(size_t count, size_t size) __attribute__((returns_nonnull));

#endif
