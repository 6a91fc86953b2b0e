/* Variants that the host's LAPACK computes, whatever the device. */
#ifndef TILLER_LINALG_HOST_H
#define TILLER_LINALG_HOST_H

#include "backend/cpu/lapack.h"
#include "linalg/scope.h"
#include "ops/linalg.h"

/* data[k] is operand k in host memory, and what scope holds lasts until this returns. */
typedef tl_status tl_host_fn(const tl_run *run, tl_lapack *lapack, void *const *data,
                             tl_scope *scope);

/* Every operand must be column-major without gaps. The first gives LAPACK its type. */
tl_status tl_run_on_host(const tl_run *run, tl_host_fn *function);

/* That LAPACK's 32-bit sizes can describe A. A failure becomes the controller's error. */
tl_status tl_check_lapack_size(tl_ctrl *dev, tl_tile A);

#endif
