#include "core/program.h"
#include "core/coherence.h"
#include "core/disk_cache.h"
#include "core/kernel.h"
#include "core/lock.h"
#include "core/trace.h"
#include "core/workers.h"
#include <stdlib.h>

/* Entries are only added while the device is open, so readers need no lock. */
typedef struct tl_loaded {
    struct tl_loaded *next;
    uint64_t serial, key;
    tl_program program; /* without a handle for a library variant */
} tl_loaded;

static tl_loaded *_Atomic *bucket(tl_memory *memory, const tl_variant *variant) {
    return &memory->programs[variant->serial % TL_PROGRAM_BUCKETS];
}

static const tl_loaded *find(tl_memory *memory, const tl_variant *variant, uint64_t key) {
    const tl_loaded *entry = *bucket(memory, variant);
    while (entry && (entry->serial != variant->serial || entry->key != key))
        entry = entry->next;
    return entry;
}

static void add(tl_memory *memory, const tl_variant *variant, uint64_t key, tl_loaded *entry) {
    entry->serial = variant->serial;
    entry->key = key;
    entry->next = *bucket(memory, variant);
    while (!atomic_compare_exchange_weak(bucket(memory, variant), &entry->next, entry)) {
    }
}

bool tl_has_run(tl_memory *memory, const tl_variant *variant, uint64_t key) {
    return find(memory, variant, key);
}

void tl_note_run(tl_memory *memory, const tl_variant *variant, uint64_t key) {
    tl_loaded *entry = calloc(1, sizeof *entry);
    if (entry)
        add(memory, variant, key, entry);
}

static tl_status load(tl_device *device, const tl_variant *variant, const char *text,
                      tl_program *program) {
    const double start = tl_now();
    tl_binary binary = tl_read_cache(device->compiler, text);
    const bool cached = binary.data && device->backend->load(device, binary, program) == TL_OK;
    free(binary.data);
    if (cached)
        return TL_OK;
    TL_TRY(device->backend->compile(device, text, &binary));
    tl_lock();
    tl_totals.compilations++;
    tl_unlock();
    const tl_status status = device->backend->load(device, binary, program);
    if (status == TL_OK)
        tl_write_cache(device->compiler, text, binary);
    if (tl_tracing())
        tl_trace_span(&(tl_span){device->info.name, "compile", "compile", variant->kernel->name,
                                 binary.size, 0, start, tl_now()});
    free(binary.data);
    return status;
}

static bool needs_double(const tl_variant *variant) {
    for (const tl_param *param = variant->params; param->kind != TL_PARAM_END; param++)
        if (tl_real_type(param->type) == TL_F64)
            return true;
    return false;
}

tl_status tl_get_program(tl_memory *memory, const tl_variant *variant, tl_entry_form form,
                         bool may_wait, const tl_program **program) {
    const uint64_t key = (uint64_t)form.values_in_tiles << 3 | form.whole_blocks << 2 | form.access;
    const tl_loaded *known = find(memory, variant, key);
    if (known) {
        *program = &known->program;
        return TL_OK;
    }
    tl_device *device = &memory->device;
    if (!tl_device_body(variant, device->backend->dialect))
        return TL_DECLINED;
    if (!device->info.has_double && needs_double(variant))
        return tl_fail(TL_UNSUPPORTED, "%s has no double precision", device->info.name);
    if (!may_wait)
        return TL_WOULD_WAIT;
    char *text = tl_entry_text(variant, form, device->backend->dialect, device->info.has_double);
    tl_loaded *entry = calloc(1, sizeof *entry);
    const tl_status status = text && entry ? load(device, variant, text, &entry->program)
                                           : tl_fail(TL_NO_MEMORY, "the host is out of memory");
    free(text);
    if (status != TL_OK) {
        free(entry);
        return status;
    }
    add(memory, variant, key, entry);
    *program = &entry->program;
    return TL_OK;
}

void tl_unload_programs(tl_memory *memory) {
    for (int k = 0; k < TL_PROGRAM_BUCKETS; k++)
        for (tl_loaded *entry = memory->programs[k], *next; entry; entry = next) {
            next = entry->next;
            if (entry->program.handle)
                memory->device.backend->unload(&memory->device, &entry->program);
            free(entry);
        }
}
