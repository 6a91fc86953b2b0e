/* What a file's name says about it. */
#ifndef TILLER_IO_FORMAT_H
#define TILLER_IO_FORMAT_H

#include <stdbool.h>

typedef enum { TL_NO_FORMAT, TL_MARKET, TL_NPY, TL_SMS, TL_TABLE } tl_format_kind;

typedef struct {
    tl_format_kind kind;
    char separator; /* between the entries of a row */
    bool gzipped;
} tl_format;

tl_format tl_format_of(const char *path);

#endif
