/* A line of progress on a terminal, for anything that takes over two seconds. */
#ifndef TILLER_CLI_PROGRESS_H
#define TILLER_CLI_PROGRESS_H

#include <stdbool.h>
#include <tiller/controller.h>

double seconds_now(void);

/* Starts the clock, and gives the callback to pass on; null if stderr is no terminal. */
tl_progress_fn *begin_progress(void);
/* The same for an exact job, which shows the time left in each of its stages. */
tl_progress_fn *begin_exact_progress(void);
/* The calls that follow report on this stretch of the whole, from 0 to 1. */
void progress_within(const char *label, double from, double to);
void clear_progress(void);

#endif
