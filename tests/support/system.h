/* The environment, files and child processes. */
#ifndef TILLER_TESTS_SYSTEM_H
#define TILLER_TESTS_SYSTEM_H

#include <stdint.h>

uint64_t environment_number(const char *name, uint64_t otherwise);

/* Formatted text that lasts until the process ends. */
const char *text_of(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A path in an empty folder of this process's own, which is removed at exit. */
const char *scratch_path(const char *name);
/* A path under $TILLER_SHARED, else ../shared. If it is missing the program exits as skipped. */
const char *shared_path(const char *name);
/* The running program. */
const char *own_path(void);

/* The text lasts until the process ends. */
const char *read_text(const char *path);
void write_text(const char *path, const char *text);
int count_occurrences(const char *text, const char *word);

typedef struct {
    int status;         /* the exit status, or 128 plus the signal */
    const char *output; /* stdout and stderr together; it lasts until the process ends */
} command_result;
command_result run_shell(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* The output of a shell command that must succeed. */
#define assert_shell(...) check_command(run_shell(__VA_ARGS__), __FILE__, __LINE__)
const char *check_command(command_result result, const char *file, int line);

/* Says why, and ends the program with the status that CTest reports as a skip. */
void skip_program(const char *reason) __attribute__((noreturn));

#endif
