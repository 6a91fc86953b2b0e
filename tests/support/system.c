#include "support/system.h"
#include "support/check.h"
#include <ftw.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SKIP_STATUS = 77, OPEN_FOLDERS = 16 };

uint64_t environment_number(const char *name, uint64_t otherwise) {
    const char *text = getenv(name);
    return text && *text ? strtoull(text, NULL, 0) : otherwise;
}

/* Keeps text reachable, so that leak checkers stay quiet. */
static const char *keep(char *text) {
    typedef struct kept {
        char *text;
        struct kept *next;
    } kept;
    static kept *volatile all;
    kept *one = test_allocate(1, sizeof *one);
    *one = (kept){text, all};
    all = one;
    return text;
}

static const char *format_text(const char *format, va_list arguments) {
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        fail_test("no memory to format %s", format);
    return keep(text);
}

const char *text_of(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = format_text(format, arguments);
    va_end(arguments);
    return text;
}

static char *scratch_folder;

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

static void remove_scratch(void) {
    nftw(scratch_folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name) {
    if (!scratch_folder) {
        const char *parent = getenv("TMPDIR");
        scratch_folder =
            mkdtemp((char *)text_of("%s/tiller-test-XXXXXX", parent ? parent : "/tmp"));
        assert_non_null(scratch_folder);
        atexit(remove_scratch);
    }
    return text_of("%s/%s", scratch_folder, name);
}

const char *shared_path(const char *name) {
    const char *folder = getenv("TILLER_SHARED");
    const char *path = text_of("%s/%s", folder ? folder : TEST_SOURCE_DIR "/../shared", name);
    if (access(path, R_OK) != 0)
        skip_program(text_of("%s is missing", path));
    return path;
}

const char *own_path(void) {
    char *path = realpath("/proc/self/exe", NULL);
    assert_non_null(path);
    return keep(path);
}

static const char *read_stream(FILE *stream) {
    char *text = NULL;
    size_t capacity = 0;
    const bool empty = getdelim(&text, &capacity, '\0', stream) < 0;
    keep(text);
    return empty ? "" : text;
}

const char *read_text(const char *path) {
    FILE *file = fopen(path, "r");
    if (!file)
        fail_test("cannot read %s", path);
    const char *text = read_stream(file);
    fclose(file);
    return text;
}

void write_text(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    if (!file)
        fail_test("cannot write %s", path);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

int count_occurrences(const char *text, const char *word) {
    int count = 0;
    for (; (text = strstr(text, word)); text += strlen(word))
        count++;
    return count;
}

command_result run_shell(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *command = format_text(format, arguments);
    va_end(arguments);
    FILE *pipe = popen(text_of("exec 2>&1; %s", command), "r");
    if (!pipe)
        fail_test("cannot run %s", command);
    const char *output = read_stream(pipe);
    const int status = pclose(pipe);
    return (command_result){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                            output};
}

const char *check_command(command_result result, const char *file, int line) {
    if (result.status != 0)
        fail_at(file, line, "the command ended with %d:\n%s", result.status, result.output);
    return result.output;
}

void skip_program(const char *reason) {
    printf("skipped: %s\n", reason);
    exit(SKIP_STATUS);
}
