/* Passing failures up, and keeping them for later. */
#ifndef TILLER_CORE_ERROR_H
#define TILLER_CORE_ERROR_H

#include <tiller/tile.h>

#define TL_TRY(expression)                                                                         \
    do {                                                                                           \
        const tl_status tried = (expression);                                                      \
        if (__builtin_expect(tried != TL_OK, 0))                                                   \
            return tried;                                                                          \
    } while (0)

/* Not a failure: a call on the caller's thread would have to wait, and must be queued instead. */
#define TL_WOULD_WAIT ((tl_status)(TL_DECLINED + 1))

#define TL_MIN(a, b)     ((a) < (b) ? (a) : (b))
#define TL_MAX(a, b)     ((a) > (b) ? (a) : (b))
#define TL_LENGTH(array) (sizeof(array) / sizeof((array)[0]))

enum { TL_MESSAGE_BYTES = 2048 };

/* Puts "context: " before the current message, and returns status. */
tl_status tl_explain(tl_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3), cold));

/* A tile that carries status and the current message. Its slot is 0. */
tl_tile tl_failed_tile(tl_status status);
/* Makes the failure in a tile with slot 0 the current one. */
tl_status tl_failure_of(const tl_tile *tile);

#endif
