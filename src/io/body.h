/* Reading the data lines of a text file.
 *
 * A block in which every line has the plain form is parsed on any thread. Any other block goes to
 * the reader line by line, so the reader alone decides what is an error and words the message. */
#ifndef TILLER_IO_BODY_H
#define TILLER_IO_BODY_H

#include "io/source.h"

typedef union {
    int64_t integer;
    double real;
} tl_field;

/* The plain form of a line: names to skip, integers, then values. */
typedef struct {
    tl_type type; /* of the values: TL_I64, TL_F32 or TL_F64; any other means no plain form */
    int64_t names, indices, values;
    char separator; /* a space stands for any run of blanks */
    char mark;      /* the decimal mark; 0 while only integers are plain */
} tl_line_form;

typedef struct {
    tl_source *source;
    void *reader;
    tl_line_form (*form)(const void *reader);
    /* Takes a line that is neither blank nor a comment. */
    tl_status (*line)(void *reader, tl_span line);
    /* Takes count plain lines, and advances source->line. */
    tl_status (*plain)(void *reader, const tl_field *fields, int64_t count);
    void (*filler)(void *reader, tl_span line); /* a comment or blank line; may be null */
} tl_body;

/* Reads to the end of the source. */
tl_status tl_read_body(const tl_body *body);

#endif
