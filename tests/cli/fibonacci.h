/* pow and mul --power, for each way that an exponent can be split. */
#ifndef TILLER_TESTS_CLI_FIBONACCI_H
#define TILLER_TESTS_CLI_FIBONACCI_H

#include "cli/shell.h"

/* setup writes (1 1; 1 0) to fib.txt, and (1 0) to row.txt. */
static inline void check_fibonacci(const char *setup, const char *options) {
    long previous = 1, current = 0; /* F(k - 1) and F(k) */
    for (int k = 0; k <= 90; k++) {
        const long next = previous + current;
        const shell_case cases[] = {
            {text_of("echo; tiller pow fib.txt %d %s", k, options), 0,
             text_of("\n%ld %ld\n%ld %ld\n", next, current, current, previous)},
            {text_of("echo; tiller mul row.txt fib.txt --power %d --check %s", k, options), 0,
             text_of("\n%ld %ld\n", next, current)}};
        if (k <= (device_is("cpu") ? 12 : 1) || k == 90)
            run_cases(setup, cases, COUNT_OF(cases));
        previous = current;
        current = next;
    }
}

#endif
