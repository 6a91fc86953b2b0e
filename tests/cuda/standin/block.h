#ifndef TILLER_TESTS_STANDIN_BLOCK_H
#define TILLER_TESTS_STANDIN_BLOCK_H

#include "standin.h"

#include "kernel.h"

/* Runs every thread of the block that kernel->block_index names. */
void standin_run_block(standin_kernel *kernel, void *const *params);

#endif
