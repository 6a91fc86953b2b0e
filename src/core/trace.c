#include "core/trace.h"
#include "core/error.h"
#include "core/workers.h"
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

_Atomic bool tl_trace_is_on;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static FILE *file;
static bool chosen, is_timeline;
static double origin;
static char tracks[256][96];
static int track_count;

/* Every event is followed by this, and written over it, so the file is valid JSON at any time. */
static const char timeline_end[] = "\n]\n";

static void end_timeline(void) {
    fputs(timeline_end, file);
    fflush(file);
    fseek(file, -(long)strlen(timeline_end), SEEK_CUR);
}

static tl_status start(const char *destination) {
    const bool off = !destination || !*destination || strcmp(destination, "0") == 0;
    FILE *opened = off ? NULL : strcmp(destination, "1") == 0 ? stderr : fopen(destination, "we");
    if (!off && !opened)
        return tl_fail(TL_IO_FAILED, "cannot write the trace to %s: %s", destination,
                       strerror(errno));
    if (file && file != stderr)
        fclose(file);
    const char *extension = off ? NULL : strrchr(destination, '.');
    is_timeline = extension && strcasecmp(extension, ".json") == 0;
    file = opened;
    chosen = true;
    origin = tl_now();
    track_count = 0;
    if (is_timeline) {
        fputs(
            "[\n{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":1,\"args\":{\"name\":\"Tiller\"}}",
            file);
        end_timeline();
    }
    tl_trace_is_on = !off;
    return TL_OK;
}

tl_status tl_trace(const char *destination) {
    pthread_mutex_lock(&lock);
    const tl_status status = start(destination);
    pthread_mutex_unlock(&lock);
    return status;
}

tl_status tl_trace_from_environment(void) {
    pthread_mutex_lock(&lock);
    const tl_status status = chosen ? TL_OK : start(secure_getenv("TILLER_TRACE"));
    pthread_mutex_unlock(&lock);
    return status;
}

void tl_hold_trace(bool held) {
    (held ? pthread_mutex_lock : pthread_mutex_unlock)(&lock);
}

/* The bytes of the UTF-8 character that starts text; 0 if it is not a valid one. */
static int character_length(const unsigned char *text) {
    if (text[0] < 0x80)
        return 1;
    const int length = text[0] >= 0xf0 ? 4 : text[0] >= 0xe0 ? 3 : 2;
    uint32_t code = text[0] & 0x7f >> length;
    for (int k = 1; k < length; k++) {
        if ((text[k] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[k] & 0x3f);
    }
    const bool shortest = code >= (uint32_t[]){0x80, 0x800, 0x10000}[length - 2];
    const bool surrogate = code >= 0xd800 && code < 0xe000;
    return text[0] >= 0xc0 && text[0] < 0xf8 && shortest && !surrogate && code < 0x110000 ? length
                                                                                          : 0;
}

/* Names are the user's text: escaped so that they end neither a JSON string nor a line, and are
 * valid UTF-8. */
static const char *escaped(const char *text, char *room, size_t size) {
    size_t used = 0;
    while (*text && used + 8 < size) {
        const unsigned char byte = *text;
        const int length = character_length((const unsigned char *)text);
        if (!length || byte < ' ' || byte == 0x7f)
            used += snprintf(room + used, size - used, "\\u%04x", length ? byte : 0xfffd);
        else
            used += snprintf(room + used, size - used, "%s%.*s",
                             byte == '"' || byte == '\\' ? "\\" : "", length, text);
        text += TL_MAX(length, 1);
    }
    room[used] = '\0';
    return room;
}
#define ESCAPED(text) escaped(text, (char[512]){0}, 512)

static int track_of(const tl_span *span) {
    char name[sizeof tracks[0]];
    snprintf(name, sizeof name, "%s %s", span->device, span->track);
    for (int k = 0; k < track_count; k++)
        if (strcmp(tracks[k], name) == 0)
            return k + 1;
    if (track_count == TL_LENGTH(tracks))
        return 0;
    memcpy(tracks[track_count++], name, sizeof name);
    fprintf(file,
            ",\n{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":1,\"tid\":%d,\"args\":{\"name\":\"%"
            "s\"}}",
            track_count, ESCAPED(name));
    return track_count;
}

static void write_span(const tl_span *span) {
    /* Whole nanoseconds, since %f would follow the locale's decimal sign. */
    const long long start = TL_MAX(span->start - origin, 0) * 1e9;
    const long long length = (long long)(TL_MAX(span->end - origin, 0) * 1e9) - start;
    if (!is_timeline) {
        fprintf(file, "tiller: %s %*s%s [%s] %zu bytes %lld.%03lld us\n", span->device,
                2 * span->depth, "", ESCAPED(span->name), span->variant, span->bytes, length / 1000,
                length % 1000);
        fflush(file);
        return;
    }
    const int track = track_of(span);
    fprintf(file,
            ",\n{\"ph\":\"X\",\"name\":\"%s\",\"pid\":1,\"tid\":%d,\"ts\":%lld.%03lld,"
            "\"dur\":%lld.%03lld,\"args\":{\"device\":\"%s\",\"variant\":\"%s\",\"bytes\":%zu}}",
            ESCAPED(span->name), track, start / 1000, start % 1000, length / 1000, length % 1000,
            ESCAPED(span->device), ESCAPED(span->variant), span->bytes);
    end_timeline();
}

void tl_trace_span(const tl_span *span) {
    pthread_mutex_lock(&lock);
    if (file)
        write_span(span);
    pthread_mutex_unlock(&lock);
}
