/* A * B^K, for mul and pow. */
#ifndef TILLER_CLI_POWER_H
#define TILLER_CLI_POWER_H

#include "command.h"

/* Computes and reports it, and may empty the matrices. A null a stands for the identity. */
outcome report_power(const request *asked, tl_dense *a, tl_dense *b, int64_t power);

#endif
