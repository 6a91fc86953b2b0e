#include "io/span.h"

bool tl_span_is(tl_span span, const char *word) {
    if (tl_span_size(span) != strlen(word))
        return false;
    for (const char *c = span.start; c < span.end; c++, word++)
        if ((*c >= 'A' && *c <= 'Z' ? *c - 'A' + 'a' : *c) != *word)
            return false;
    return true;
}

bool tl_span_skip(tl_span *span, const char *prefix) {
    const size_t size = strlen(prefix);
    if (tl_span_size(*span) < size || memcmp(span->start, prefix, size) != 0)
        return false;
    span->start += size;
    return true;
}

static bool is_space(char c) {
    return tl_is_blank(c) || c == '\r' || c == '\n';
}

tl_span tl_trimmed(tl_span span) {
    while (span.start < span.end && is_space(*span.start))
        span.start++;
    while (span.start < span.end && is_space(span.end[-1]))
        span.end--;
    return span;
}

tl_span tl_take_line(tl_span *text, char line_end) {
    const char *found = memchr(text->start, line_end, tl_span_size(*text));
    tl_span line = {text->start, found ? found : text->end};
    text->start = found ? found + 1 : text->end;
    /* 0x1a is how DOS ends a file. */
    while (line.start < line.end && (line.end[-1] == '\r' || line.end[-1] == 0x1a))
        line.end--;
    return line;
}

tl_span tl_take_word(tl_span *line) {
    while (line->start < line->end && tl_is_blank(*line->start))
        line->start++;
    const char *start = line->start;
    while (line->start < line->end && !tl_is_blank(*line->start))
        line->start++;
    return (tl_span){start, line->start};
}

bool tl_names_a_total(tl_span name) {
    return tl_span_is(name, "total") || tl_span_is(name, "totals") || tl_span_is(name, "sum") ||
           tl_span_is(name, "grand total");
}

tl_excerpt tl_excerpt_of(tl_span span) {
    tl_excerpt excerpt = {{0}};
    const size_t most = sizeof excerpt.text - sizeof "...";
    size_t size = tl_span_size(span);
    if (size > most) {
        for (size = most; size > 0 && (span.start[size] & 0xc0) == 0x80;)
            size--; /* back to the start of a UTF-8 character */
        memcpy(excerpt.text + size, "...", sizeof "...");
    }
    for (size_t i = 0; i < size; i++)
        excerpt.text[i] = (unsigned char)span.start[i] < ' ' ? ' ' : span.start[i];
    return excerpt;
}
