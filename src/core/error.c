#include "core/error.h"
#include "core/lock.h"
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[TL_MESSAGE_BYTES];

const char *tl_error(void) {
    return message;
}

tl_status tl_fail(tl_status status, const char *format, ...) {
    char text[TL_MESSAGE_BYTES]; /* an argument may be the old message */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(message, text, strlen(text) + 1);
    return status;
}

tl_status tl_explain(tl_status status, const char *format, ...) {
    char context[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    return tl_fail(status, "%s: %s", context, message);
}

/* A failed tile is a plain value that nobody frees, so only the latest messages are kept. */
static struct {
    uint32_t number;
    char text[252];
} tile_failures[256];
static uint32_t tile_failure_count;
static pthread_mutex_t tile_failure_lock = PTHREAD_MUTEX_INITIALIZER;

tl_tile tl_failed_tile(tl_status status) {
    pthread_mutex_lock(&tile_failure_lock);
    const uint32_t number = ++tile_failure_count, place = number % TL_LENGTH(tile_failures);
    tile_failures[place].number = number;
    snprintf(tile_failures[place].text, sizeof tile_failures[place].text, "%.251s", message);
    pthread_mutex_unlock(&tile_failure_lock);
    return (tl_tile){.generation = number, .offset = status};
}

tl_status tl_failure_of(const tl_tile *tile) {
    if (!tile->generation || tile->offset <= TL_OK || tile->offset >= TL_DECLINED)
        return tl_fail(TL_BAD_TILE, "the tile was never made by tl_wrap or tl_new");
    const uint32_t place = tile->generation % TL_LENGTH(tile_failures);
    pthread_mutex_lock(&tile_failure_lock);
    const bool kept = tile_failures[place].number == tile->generation;
    tl_fail(TL_OK, "%s", kept ? tile_failures[place].text : "the tile could not be made");
    pthread_mutex_unlock(&tile_failure_lock);
    return (tl_status)tile->offset;
}
