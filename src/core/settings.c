/* A controller's settings and description. */
#include "core/controller.h"
#include "core/job.h"
#include "core/lock.h"
#include <stdio.h>

static tl_status check_open(const tl_ctrl *dev) {
    tl_lock();
    const tl_status status = tl_check_open(dev);
    tl_unlock();
    return status;
}

const char *tl_device_name(const tl_ctrl *dev) {
    return dev ? dev->name : "";
}

tl_status tl_describe(tl_ctrl *dev, tl_device_info *info) {
    TL_TRY(check_open(dev));
    const tl_device *device = dev->queue.device;
    *info = (tl_device_info){0};
    device->backend->describe(device->index, true, info);
    snprintf(info->name, sizeof info->name, "%s", dev->name);
    if (device->backend->cores)
        info->units = device->backend->cores(&dev->queue);
    return TL_OK;
}

tl_status tl_get_native(tl_ctrl *dev, tl_native *native) {
    TL_TRY(check_open(dev));
    *native = dev->native;
    return TL_OK;
}

tl_status tl_limit_threads(tl_ctrl *dev, int threads) {
    TL_TRY(check_open(dev));
    if (threads < 0)
        return tl_refuse(dev, &(tl_call){0},
                         tl_fail(TL_BAD_ARGUMENT, "tl_limit_threads: threads is %d", threads));
    dev->queue.thread_limit = threads;
    return TL_OK;
}

tl_status tl_on_progress(tl_ctrl *dev, tl_progress_fn *callback, void *context) {
    tl_lock();
    const tl_status status = tl_check_open(dev);
    if (status == TL_OK) {
        dev->progress = callback;
        dev->progress_context = context;
    }
    tl_unlock();
    return status;
}

tl_status tl_trim(tl_ctrl *dev) {
    TL_TRY(tl_check_may_wait("tl_trim"));
    tl_lock();
    const tl_status status = tl_check_open(dev);
    if (status == TL_OK)
        tl_trim_pool(dev->memory, 0);
    tl_unlock();
    return status;
}
