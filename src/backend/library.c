#include "backend/library.h"
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

tl_status tl_bind_library(void *handle, const char *library, const char *names, void *table) {
    tl_status status = TL_OK;
    for (char *member = table; *names; member += sizeof(void *)) {
        char name[128];
        const int length = (int)strcspn(names, " ");
        snprintf(name, sizeof name, "%.*s", length, names);
        names += length + 1;
        void *const function = dlsym(handle, name);
        memcpy(member, &function, sizeof function);
        if (!function && status == TL_OK)
            status = tl_fail(TL_NO_DEVICE, "%s has no function %s", library, name);
    }
    return status;
}

tl_status tl_load_library(const char *soname, const char *const *folders, const char *names,
                          void *table) {
    const int mode = RTLD_LAZY | RTLD_LOCAL;
    char reason[256] = "";
    void *handle = dlopen(soname, mode);
    if (!handle)
        snprintf(reason, sizeof reason, "%s", dlerror());
    for (; !handle && folders && *folders; folders++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", *folders, soname);
        handle = dlopen(path, mode);
    }
    if (!handle)
        return tl_fail(TL_NO_DEVICE, "%s", reason);
    return tl_bind_library(handle, soname, names, table);
}

tl_status tl_load_once(tl_loading *loading, tl_status (*load)(void)) {
    if (!atomic_load_explicit(&loading->tried, memory_order_acquire)) {
        pthread_mutex_lock(&loading->lock);
        if (!atomic_load_explicit(&loading->tried, memory_order_relaxed)) {
            loading->process = getpid();
            loading->status = load();
            if (loading->status != TL_OK)
                snprintf(loading->reason, sizeof loading->reason, "%s", tl_error());
            atomic_store_explicit(&loading->tried, true, memory_order_release);
        }
        pthread_mutex_unlock(&loading->lock);
    }
    return loading->status == TL_OK ? TL_OK : tl_fail(loading->status, "%s", loading->reason);
}

tl_status tl_start_driver_once(tl_loading *loading, tl_status (*start)(void)) {
    if (tl_load_once(loading, start) != TL_OK)
        return TL_NO_DEVICE;
    if (loading->process != getpid())
        return tl_fail(TL_NO_DEVICE,
                       "the driver was started before a fork, and does not survive one");
    return TL_OK;
}
