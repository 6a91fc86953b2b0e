/* A host task that holds up the calls after it until the test lets it go. */
#ifndef TILLER_TESTS_GATE_H
#define TILLER_TESTS_GATE_H

#include <stdatomic.h>
#include <tiller/launch.h>

/* Waits up to half a minute, so that a broken test fails and does not hang. */
bool wait_for_flag(atomic_bool *flag);
bool becomes_ready(tl_tile tile);

typedef struct {
    atomic_bool reached, open;
} test_gate;

/* Queues a task that uses tile in role without changing it, and ends when the gate opens. */
test_gate *close_gate(tl_ctrl *dev, tl_tile tile, tl_role role);
void open_gate(test_gate *gate);

/* Queues a task that fails with TL_TASK_FAILED and the words "the sensor is offline". */
tl_status queue_failing_task(tl_ctrl *dev, tl_tile tile, tl_role role);

#endif
