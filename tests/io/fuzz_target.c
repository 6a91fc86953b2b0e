/* A libFuzzer target for the reader of the file that FUZZ_FILE names. tests/io/fuzz builds it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <tiller/io.h>
#include <unistd.h>

#ifndef FUZZ_FILE
#define FUZZ_FILE "input.csv"
#endif

/* Makes the file a link to memory, since a disk would take nearly all the time. */
int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    char memory[32];
    snprintf(memory, sizeof memory, "/proc/self/fd/%d", memfd_create("input", 0));
    unlink(FUZZ_FILE);
    if (symlink(memory, FUZZ_FILE) != 0)
        abort();
    return 0;
}

static tl_status load(const uint8_t *data, size_t size, const char *ending, tl_dense *matrix) {
    static const tl_type types[] = {0, 0, TL_F32, TL_C128};
    FILE *file = fopen(FUZZ_FILE, "wb");
    if (!file || fwrite(data, 1, size, file) != size || fputs(ending, file) < 0 || fclose(file))
        abort();
    const tl_load_options options = {.type = types[size % 4], .max_bytes = 1 << 16};
    return tl_load(FUZZ_FILE, &options, matrix);
}

static bool are_equal(const tl_dense *a, const tl_dense *b) {
    bool equal = a->type == b->type && a->rows == b->rows && a->cols == b->cols;
    char one[TL_ENTRY_BYTES], other[TL_ENTRY_BYTES];
    for (int64_t k = 0; equal && k < a->rows * a->cols; k++)
        equal = strcmp(tl_dense_text(a, k / a->cols, k % a->cols, one),
                       tl_dense_text(b, k / a->cols, k % a->cols, other)) == 0;
    return equal;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    tl_dense matrix, again = {0};
    if (load(data, size, "", &matrix) != TL_OK)
        return 0;
    /* A comment sends text through the line-by-line reader, which must agree. */
    if (memchr(data, '\n', size) && !memchr(data, 0, size) &&
        (load(data, size, "\n#\n", &again) != TL_OK || !are_equal(&matrix, &again)))
        abort();
    tl_dense_free(&again);
    tl_dense_free(&matrix);
    return 0;
}
