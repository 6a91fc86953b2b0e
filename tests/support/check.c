#include "support/check.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char current_case[512];

void test_case(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(current_case, sizeof current_case, format, arguments);
    va_end(arguments);
}

void fail_at(const char *file, int line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s%s", current_case, current_case[0] ? ": " : "");
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    _fail(file, line);
    abort();
}

void check_status(tl_status got, tl_status wanted, const char *const *words, const char *call,
                  const char *file, int line) {
    if (got != wanted)
        fail_at(file, line, "%s gave status %d, not %d: %s", call, got, wanted,
                got == TL_OK ? "no error" : tl_error());
    for (; *words; words++)
        check_contains(tl_error(), *words, file, line);
}

void check_contains(const char *text, const char *word, const char *file, int line) {
    if (!text || !strstr(text, word))
        fail_at(file, line, "\"%s\" is not in \"%s\"", word, text ? text : "(null)");
}

void *test_allocate(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        fail_test("no memory for %zu items of %zu bytes", count, size);
    return memory;
}
