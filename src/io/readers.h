/* One reader for each format. On failure the caller frees the matrix. */
#ifndef TILLER_IO_READERS_H
#define TILLER_IO_READERS_H

#include "io/source.h"

#define TL_NPY_MAGIC "\x93NUMPY"

tl_status tl_read_market(tl_source *source, tl_dense *matrix);
tl_status tl_read_sms(tl_source *source, tl_dense *matrix);
tl_status tl_read_npy(tl_source *source, tl_dense *matrix);
tl_status tl_read_table(tl_source *source, tl_dense *matrix);

/* Whether a line is "rows cols letter". */
bool tl_is_sms_header(tl_span line);

/* The real type that text is read in: the one that the caller asked for, or else natural. */
static inline tl_type tl_reading_type(const tl_source *source, tl_type natural) {
    const tl_type asked = source->options->type;
    if (asked == TL_TEXT)
        return natural == TL_F64 ? TL_TEXT : natural;
    return asked ? tl_real_type(asked) : natural;
}

#endif
