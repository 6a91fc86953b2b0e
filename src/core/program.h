/* Compiled kernels: in each device's memory, and on disk. Called without the lock. */
#ifndef TILLER_CORE_PROGRAM_H
#define TILLER_CORE_PROGRAM_H

#include "core/entry.h"
#include "core/memory.h"

/* TL_WOULD_WAIT if it has to be loaded or compiled, and may_wait is false. */
tl_status tl_get_program(tl_memory *memory, const tl_variant *variant, tl_entry_form form,
                         bool may_wait, const tl_program **program);

/* For library variants: whether one has run on the device with this key, and noting that it has. */
bool tl_has_run(tl_memory *memory, const tl_variant *variant, uint64_t key);
void tl_note_run(tl_memory *memory, const tl_variant *variant, uint64_t key);

void tl_unload_programs(tl_memory *memory);

#endif
