/* The bytes and lines of an input, which may be gzipped or a pipe. */
#ifndef TILLER_IO_SOURCE_H
#define TILLER_IO_SOURCE_H

#include "io/dense.h"
#include "io/pipeline.h"
#include "io/span.h"
#include <zlib.h>

enum { TL_BLOCK_BYTES = 256 << 10, TL_MOST_LINE_BYTES = 64 << 20 };

typedef struct {
    const tl_load_options *options;
    gzFile file;
    int64_t file_bytes;   /* as stored; -1 for a pipe */
    int plain_descriptor; /* the file's own, if it can be read at any offset; otherwise -1 */
    int64_t unpacked;     /* bytes read so far */
    bool packed, ended;
    tl_buffer buffer;
    tl_span unread; /* in buffer */
    char line_end;
    int64_t line;              /* the number of the last line taken */
    int64_t filler;            /* bytes of blank lines and comments, less those of data */
    bool has_rounded_too_soon; /* decimals, before a fraction showed the table to be exact */
} tl_source;

/* Opens path and reads its first block. Close the source whatever the status. */
tl_status tl_source_open(tl_source *source, const char *path, const tl_load_options *options);
void tl_source_close(tl_source *source);

/* The bytes that are still to come, or INT64_MAX where that is unknown. */
int64_t tl_source_left(const tl_source *source);
/* Reads exactly size bytes; what names them in the message for a file that ends early. */
tl_status tl_source_read(tl_source *source, void *to, size_t size, const char *what);

/* Shows whole lines, about size bytes of them or more, without taking them. They are empty only at
 * the end, and last until the next call. */
tl_status tl_source_peek(tl_source *source, size_t size, tl_span *lines);
/* Takes the blank lines and comments that come next. */
tl_status tl_source_skip_filler(tl_source *source);
/* Takes the next line, which is empty at the end. */
tl_status tl_source_line(tl_source *source, tl_span *line);

/* Whether a line is blank or a comment. */
bool tl_is_filler(tl_span line);
/* Counts a line that holds no data, and refuses a file of little else. */
tl_status tl_count_filler(tl_source *source, tl_span line);

/* TL_BAD_FILE, with the number of the current line before the message. */
tl_status tl_bad_line(const tl_source *source, const char *format, ...)
    __attribute__((format(printf, 2, 3), cold));
/* Passes a sentence to the caller's callback. */
void tl_note(const tl_source *source, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
