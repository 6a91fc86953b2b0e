#include "messages.h"
#include "progress.h"
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

void say(const char *format, ...) {
    clear_progress();
    va_list arguments;
    va_start(arguments, format);
    fputs("tiller: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}

outcome outcome_of(tl_status status) {
    if (status == TL_OK)
        return DONE;
    say("%s", tl_error());
    switch (status) {
    case TL_BAD_ARGUMENT:
    case TL_BAD_SHAPE:
    case TL_BAD_TYPE:
    case TL_BAD_FILE:
    case TL_TOO_LARGE:
        return BAD_INPUT;
    case TL_SINGULAR:
    case TL_INCONSISTENT:
    case TL_NOT_FINITE:
    case TL_UNSTABLE:
        return NO_ANSWER;
    default:
        return MACHINE_FAILED;
    }
}

enum { LONGEST_WORD = 24 };

/* Insertions, deletions, substitutions and swaps of neighbours. */
static size_t edit_distance(const char *word, const char *name) {
    const size_t m = strnlen(word, LONGEST_WORD), n = strnlen(name, LONGEST_WORD);
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= m; i++)
        for (size_t j = 0; j <= n; j++) {
            size_t best = i + j;
            if (i && j)
                best =
                    MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1,
                        cost[i - 1][j - 1] + (tolower((unsigned char)word[i - 1]) != name[j - 1]));
            if (i > 1 && j > 1 && word[i - 1] == name[j - 2] && word[i - 2] == name[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    return cost[m][n];
}

void consider(guess *so_far, const char *name) {
    const size_t shared = MIN(strlen(so_far->word), strlen(name));
    const size_t distance = edit_distance(so_far->word, name);
    const bool near =
        distance <= 1 + (shared > 4) || (shared >= 3 && strncmp(so_far->word, name, shared) == 0);
    if (near && (!so_far->best || distance < so_far->distance)) {
        so_far->best = name;
        so_far->distance = distance;
    }
}
