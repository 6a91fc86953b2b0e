/* A recorded sequence. Its replay is one call, whose operands are the storages of all its steps. */
#ifndef TILLER_CORE_SEQUENCE_H
#define TILLER_CORE_SEQUENCE_H

#include "core/job.h"

struct tl_sequence {
    int references; /* the user's, and those of queued replays; under the lock */
    tl_ctrl *dev;
    uint64_t opening;

    tl_call *steps; /* each with operands from malloc */
    int step_count, step_capacity;
    tl_operand *operands;
    tl_hold *holds;
    int operand_count, operand_capacity;
    double nanoseconds;
    bool refused;  /* a call was, while it was recorded */
    bool is_quick; /* a replay neither compiles, captures nor waits; under the lock */

    /* For the thread that runs a replay. */
    bool has_run, cannot_be_graph, cannot_unroll;
    int64_t runs_asked;
    void *graph, *unrolled_graph; /* of one run, and of many; the second needs the first */
    tl_memory *graph_memory;
    tl_storage *graph_scratch;
    void **graph_buffers; /* by operand: where its data were when the graph was made */
};

/* Both need the lock, and may unlock. */
void tl_release_sequence(tl_sequence *sequence);
void tl_drop_graph(tl_sequence *sequence);

#endif
