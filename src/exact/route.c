#include "exact/route.h"
#include <string.h>

bool tl_forces_device;

__attribute__((constructor)) static void read_environment(void) {
    const char *route = getenv("TILLER_EXACT");
    tl_forces_device = route && strcmp(route, "device") == 0;
}

bool tl_is_cpu(const tl_ctrl *dev) {
    const char *name = tl_device_name(dev);
    return strncmp(name, "cpu", 3) == 0 && !strchr(name, '+');
}
