#include "support/gate.h"
#include "support/check.h"
#include <unistd.h>

enum { PAUSE_MICROSECONDS = 200, MOST_PAUSES = 100000, MOST_GATES = 256 };

bool wait_for_flag(atomic_bool *flag) {
    for (int pauses = 0; !*flag && pauses < MOST_PAUSES; pauses++)
        usleep(PAUSE_MICROSECONDS);
    return *flag;
}

bool becomes_ready(tl_tile tile) {
    for (int pauses = 0; !tl_ready(tile) && pauses < MOST_PAUSES; pauses++)
        usleep(PAUSE_MICROSECONDS);
    return tl_ready(tile);
}

static tl_status stand_at_gate(void *context, const tl_array *arrays) {
    (void)arrays;
    test_gate *gate = context;
    gate->reached = true;
    return wait_for_flag(&gate->open) ? TL_OK : tl_fail(TL_TASK_FAILED, "the gate never opened");
}

test_gate *close_gate(tl_ctrl *dev, tl_tile tile, tl_role role) {
    static test_gate gates[MOST_GATES];
    static int used;
    assert_true(used < MOST_GATES);
    test_gate *gate = &gates[used++];
    assert_ok(tl_task(dev, "gate", stand_at_gate, gate, 1, &(tl_use){tile, role}));
    return gate;
}

void open_gate(test_gate *gate) {
    gate->open = true;
}

static tl_status go_offline(void *context, const tl_array *arrays) {
    (void)context, (void)arrays;
    return tl_fail(TL_TASK_FAILED, "the sensor is offline");
}

tl_status queue_failing_task(tl_ctrl *dev, tl_tile tile, tl_role role) {
    return tl_task(dev, "sense", go_offline, NULL, 1, &(tl_use){tile, role});
}
