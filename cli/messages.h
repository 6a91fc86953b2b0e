/* What the command says on stderr, and how it ends. */
#ifndef TILLER_CLI_MESSAGES_H
#define TILLER_CLI_MESSAGES_H

#include <stddef.h>
#include <tiller/status.h>

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

/* The exit statuses. */
typedef enum { DONE, NO_ANSWER, BAD_INPUT, MACHINE_FAILED } outcome;

#define TRY(expression)                                                                            \
    do {                                                                                           \
        const outcome tried = (expression);                                                        \
        if (tried != DONE)                                                                         \
            return tried;                                                                          \
    } while (0)

void say(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Says why, and gives result. */
#define fail(result, ...) (say(__VA_ARGS__), (result))

/* The outcome of a library call, whose error it prints. */
outcome outcome_of(tl_status status);

/* Finds the name that a mistyped word is nearest to. best stays null if none is near. */
typedef struct {
    const char *word, *best;
    size_t distance;
} guess;
void consider(guess *so_far, const char *name);

#endif
