/* Groups of CPU cores, which work in place in host memory. */
#ifndef TILLER_BACKEND_CPU_BACKEND_H
#define TILLER_BACKEND_CPU_BACKEND_H

#include "core/backend.h"

extern const tl_backend tl_cpu_backend;

#endif
