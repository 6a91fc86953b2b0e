/* Pieces of text that have no terminator. */
#ifndef TILLER_IO_SPAN_H
#define TILLER_IO_SPAN_H

#include <stdbool.h>
#include <string.h>

typedef struct {
    const char *start, *end;
} tl_span;

static inline tl_span tl_span_of(const char *text) {
    return (tl_span){text, text + strlen(text)};
}

static inline size_t tl_span_size(tl_span span) {
    return span.end - span.start;
}

static inline bool tl_span_has(tl_span span, char c) {
    return memchr(span.start, c, tl_span_size(span));
}

static inline bool tl_is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool tl_is_letter(char c) {
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static inline bool tl_is_blank(char c) {
    return c == ' ' || c == '\t';
}

/* Compares with a lower-case word, ignoring the span's case. */
bool tl_span_is(tl_span span, const char *word);
/* If the span starts with prefix, removes that. */
bool tl_span_skip(tl_span *span, const char *prefix);
/* Without blanks and line ends on either side. */
tl_span tl_trimmed(tl_span span);
/* Takes the first line from text, and gives it without its end. */
tl_span tl_take_line(tl_span *text, char line_end);
/* Takes the first blank-separated word from line. It is empty if there is none. */
tl_span tl_take_word(tl_span *line);

/* Whether a row's name says that it sums the others up. */
bool tl_names_a_total(tl_span name);

/* A short, printable copy for a message. */
typedef struct {
    char text[48];
} tl_excerpt;
tl_excerpt tl_excerpt_of(tl_span span);

#endif
