/* Running the built command in a scratch folder. */
#ifndef TILLER_TESTS_CLI_SHELL_H
#define TILLER_TESTS_CLI_SHELL_H

#include "support/test.h"

typedef struct {
    const char *script; /* for sh, in which tiller is the built command */
    int status;
    const char *output; /* a part of stdout and stderr */
} shell_case;

static inline void run_cases(const char *setup, const shell_case *cases, int count) {
    for (int i = 0; i < count; i++) {
        test_case("%s", cases[i].script);
        const command_result result =
            run_shell("cd '%s' && PATH='%s':$PATH && SOURCE='%s' && %s && { %s; }",
                      scratch_path("."), TEST_BINARY_DIR, TEST_SOURCE_DIR, setup, cases[i].script);
        if (result.status != cases[i].status)
            fail_test("the exit status is %d: %s", result.status, result.output);
        assert_contains(result.output, cases[i].output);
    }
}

#endif
