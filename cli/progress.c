#include "progress.h"
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static const double QUIET_SECONDS = 2, REDRAW_SECONDS = 0.2;

static struct {
    bool wanted, shown;
    double started, stage_started, drawn, from, to;
    const char *label;
} line;

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static bool draw(void *context, const char *call, double fraction) {
    (void)context;
    const double now = seconds_now(), spent = now - line.stage_started;
    const double done = line.from + fraction * (line.to - line.from);
    flockfile(stderr);
    if (now - line.started > QUIET_SECONDS && now - line.drawn > REDRAW_SECONDS && done > 0) {
        const long left = (long)(spent * (1 - done) / done + 0.5);
        fprintf(stderr, "\r%s: %.0f%%, %ld:%02ld left\033[K", line.label ? line.label : call,
                100 * done, left / 60, left % 60);
        line.drawn = now;
        line.shown = true;
    }
    funlockfile(stderr);
    return true;
}

tl_progress_fn *begin_progress(void) {
    clear_progress();
    line.wanted = isatty(STDERR_FILENO);
    line.started = line.stage_started = seconds_now();
    line.label = NULL;
    line.from = 0;
    line.to = 1;
    return line.wanted ? draw : NULL;
}

/* The progress of one of a stage's many calls says nothing of the whole. */
static bool draw_stage(void *context, const char *call, double fraction) {
    static const char prefix[] = "exact: ";
    static double last = 1;
    if (strncmp(call, prefix, strlen(prefix)) != 0)
        return true;
    if (fraction < last)
        line.stage_started = seconds_now();
    last = fraction;
    return draw(context, call + strlen(prefix), fraction);
}

tl_progress_fn *begin_exact_progress(void) {
    return begin_progress() ? draw_stage : NULL;
}

void progress_within(const char *label, double from, double to) {
    line.label = label;
    line.from = from;
    line.to = to;
    if (line.wanted)
        draw(NULL, label, 0);
}

void clear_progress(void) {
    flockfile(stderr);
    if (line.shown)
        fputs("\r\033[K", stderr);
    line.shown = false;
    funlockfile(stderr);
}
