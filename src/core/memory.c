#include "core/memory.h"
#include "core/error.h"
#include "core/lock.h"
#include "core/pool.h"
#include "core/program.h"
#include "core/staging.h"
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static tl_memory *memories;
static bool drivers_lost;

bool tl_vendor_allowed(void) {
    const char *setting = getenv("TILLER_VENDOR");
    return !setting || (strcmp(setting, "off") != 0 && strcmp(setting, "0") != 0);
}

void tl_name_device(const tl_backend *backend, int index, tl_device_info *info) {
    snprintf(info->name, sizeof info->name, backend->in_host_memory ? "%s" : "%s:%d", backend->name,
             index);
}

static tl_status read_limit(size_t *limit) {
    const char *text = getenv("TILLER_DEVICE_MEMORY"), *units = "KMGT";
    *limit = SIZE_MAX;
    if (!text || !*text)
        return TL_OK;
    char *end;
    const unsigned long long number = strtoull(text, &end, 10);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    const int shift = unit ? 10 * (int)(unit - units + 1) : 0;
    if (!isdigit((unsigned char)*text) || end[unit != NULL] || number > SIZE_MAX >> shift)
        return tl_fail(TL_BAD_ARGUMENT,
                       "TILLER_DEVICE_MEMORY is \"%s\", not a size such as 512M or 20G", text);
    *limit = number << shift;
    return TL_OK;
}

static tl_memory *find(const tl_backend *backend, int index, const void *user_context) {
    tl_memory *memory = memories;
    while (memory && (memory->device.backend != backend || memory->device.index != index ||
                      memory->device.user_context != user_context))
        memory = memory->next;
    return memory;
}

static void unlist(const tl_memory *memory) {
    tl_memory **link = &memories;
    while (*link != memory)
        link = &(*link)->next;
    *link = memory->next;
}

/* May unlock. */
static tl_status open_new(const tl_device *device, tl_memory **opened) {
    if (drivers_lost && device->backend->dialect)
        return tl_fail(TL_NO_DEVICE, "a driver that was in use does not survive fork");
    size_t limit;
    TL_TRY(read_limit(&limit));
    tl_memory *memory = calloc(1, sizeof *memory);
    if (!memory)
        return tl_fail(TL_NO_MEMORY, "the host is out of memory");
    memory->device = *device;
    memory->limit = limit;
    memory->references = 1;
    memory->opening = true;
    for (int direction = 0; direction < 2; direction++)
        pthread_mutex_init(&memory->rings[direction].lock, NULL);
    memory->next = memories;
    memories = memory;

    tl_unlock();
    const tl_status status = device->backend->open_device(&memory->device);
    tl_name_device(device->backend, device->index, &memory->device.info);
    tl_lock();
    memory->opening = false;
    tl_announce_change();
    if (status == TL_OK) {
        *opened = memory;
    } else {
        unlist(memory);
        free(memory);
    }
    return status;
}

tl_status tl_open_memory(const tl_backend *backend, int index, void *user_context,
                         tl_memory **memory) {
    tl_lock();
    while ((*memory = find(backend, index, user_context)) && (*memory)->opening)
        tl_await_change();
    tl_status status = TL_OK;
    if (*memory)
        (*memory)->references++;
    else
        status = open_new(
            &(tl_device){.backend = backend, .index = index, .user_context = user_context}, memory);
    tl_unlock();
    return status;
}

void tl_close_unused_memories(void) {
    for (tl_memory *memory = memories; memory;) {
        if (memory->references > 0) {
            memory = memory->next;
            continue;
        }
        unlist(memory);
        tl_trim_pool(memory, 0);
        tl_unlock();
        tl_release_rings(memory);
        tl_unload_programs(memory);
        memory->device.backend->close_device(&memory->device);
        free(memory);
        tl_lock();
        memory = memories;
    }
}

void tl_lose_memories_in_child(void) {
    for (tl_memory *memory = memories; memory; memory = memory->next) {
        const tl_backend *backend = memory->device.backend;
        memory->lost = !backend->in_host_memory || memory->opening;
        drivers_lost |= backend->dialect != TL_NO_DIALECT;
        if (memory->lost)
            unlist(memory);
    }
}
