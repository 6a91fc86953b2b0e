/* Loading text that a test spells out, and comparing what comes of it. */
#ifndef TILLER_TESTS_IO_FILES_H
#define TILLER_TESTS_IO_FILES_H

#include "support/test.h"
#include <tiller/io.h>

typedef struct {
    const char *text;
    /* The entries as "1 2; 3 4"; or, after a "!", words of the error. */
    const char *expected;
    const char *note; /* words of a note; null if there may be none */
    tl_load_options options;
} file_case;

/* Loads each case from a scratch file of this name. */
void check_cases(const char *name, const file_case *cases, int count);

const char *entries_of(const tl_dense *matrix);
const char *write_bytes(const char *name, const void *bytes, size_t size);

#endif
