/* The simulated devices of <tiller/sim.h>. */
#ifndef TILLER_BACKEND_SIM_BACKEND_H
#define TILLER_BACKEND_SIM_BACKEND_H

#include "core/backend.h"

extern const tl_backend tl_sim_backend;

#endif
