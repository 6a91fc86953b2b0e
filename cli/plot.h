/* A chart of a benchmark's speeds against size, drawn by gnuplot. */
#ifndef TILLER_CLI_PLOT_H
#define TILLER_CLI_PLOT_H

#include "messages.h"
#include <json.h>

/* Before anything is timed: whether gnuplot runs and path can be written. */
outcome check_plot(const char *path);
/* rows are those of bench --json. device is null if the CPU was the only one. */
outcome write_plot(const char *path, json_object *rows, const char *device, const char *arithmetic);

#endif
