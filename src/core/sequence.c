/* Recording sequences. */
#include "core/sequence.h"
#include "core/lock.h"
#include <stdlib.h>
#include <string.h>

bool tl_is_recording(const tl_ctrl *dev) {
    return tl_thread.recording && tl_thread.recording->dev == dev;
}

tl_status tl_record(tl_ctrl *dev) {
    TL_TRY(tl_ctrl_status(dev));
    if (tl_thread.recording || tl_thread.frame)
        return tl_refuse(dev, &(tl_call){0},
                         tl_fail(TL_BAD_STATE, "tl_record: this thread is %s",
                                 tl_thread.frame ? "inside a variant" : "already recording"));
    tl_sequence *sequence = calloc(1, sizeof *sequence);
    if (!sequence)
        return tl_refuse(dev, &(tl_call){0},
                         tl_fail(TL_NO_MEMORY, "tl_record: the host is out of memory"));
    sequence->references = 1;
    sequence->dev = dev;
    sequence->opening = dev->opening;
    tl_thread.recording = sequence;
    return TL_OK;
}

/* Leaves *array as it is if it fails. */
static bool resize(void *array, size_t bytes) {
    void *resized = realloc(*(void **)array, bytes);
    if (resized)
        *(void **)array = resized;
    return resized;
}

static bool make_room(tl_sequence *sequence, int operands) {
    if (sequence->step_count == sequence->step_capacity) {
        const int capacity = 2 * sequence->step_capacity + 8;
        if (!resize(&sequence->steps, capacity * sizeof(tl_call)))
            return false;
        sequence->step_capacity = capacity;
    }
    if (sequence->operand_count + operands > sequence->operand_capacity) {
        const int capacity = 2 * sequence->operand_capacity + TL_MOST_PARAMS;
        if (!resize(&sequence->operands, capacity * sizeof(tl_operand)) ||
            !resize(&sequence->holds, capacity * sizeof(tl_hold)))
            return false;
        sequence->operand_capacity = capacity;
    }
    return true;
}

/* The first use of a storage decides whether a replay needs its old contents. */
static tl_status add_use(tl_sequence *sequence, const char *call, const char *name,
                         const tl_hold *hold) {
    int k = 0;
    while (k < sequence->operand_count && sequence->holds[k].storage != hold->storage)
        k++;
    tl_hold *merged = &sequence->holds[k];
    if (k == sequence->operand_count) {
        sequence->operand_count++;
        sequence->operands[k].name = name;
        *merged = *hold;
        hold->storage->whole->references++;
        hold->storage->whole->sequences++;
    }
    merged->writes |= hold->writes;
    tl_set_tile(&sequence->operands[k], sequence->operands[k].name,
                !merged->reads   ? TL_OUT
                : merged->writes ? TL_INOUT
                                 : TL_IN,
                tl_tile_of(hold->storage));
    sequence->operands[k].partial = !merged->overwrites;
    for (int other = 0; hold->storage->whole->next_in_family && other < sequence->operand_count;
         other++)
        if (tl_check_family(call, merged, &sequence->holds[other]) != TL_OK)
            return tl_fail(TL_OVERLAP,
                           "%s: one sequence cannot use both a part and a tile that "
                           "overlaps it, if it writes either",
                           call);
    return TL_OK;
}

tl_status tl_add_to_recording(const tl_call *call) {
    tl_sequence *sequence = tl_thread.recording;
    const char *name = call->kernel->name;
    tl_hold holds[TL_MOST_PARAMS];
    for (int k = 0; k < call->count; k++)
        TL_TRY(tl_resolve(name, &call->operands[k], false, &holds[k]));
    tl_operand *operands = malloc((call->count + 1) * sizeof *operands);
    if (!operands || !make_room(sequence, call->count)) {
        free(operands);
        return tl_fail(TL_NO_MEMORY, "%s: the host is out of memory for the recording", name);
    }
    tl_call *step = &sequence->steps[sequence->step_count++];
    *step = *call;
    step->operands = memcpy(operands, call->operands, call->count * sizeof *operands);
    sequence->nanoseconds += call->nanoseconds + 50;
    for (int inputs = 1; inputs >= 0; inputs--) /* a call reads before it writes */
        for (int k = 0; k < call->count; k++)
            if (holds[k].storage && holds[k].reads == inputs)
                TL_TRY(add_use(sequence, name, operands[k].name, &holds[k]));
    return TL_OK;
}

tl_sequence *tl_end_record(tl_ctrl *dev) {
    if (!tl_is_recording(dev)) {
        tl_refuse(
            dev, &(tl_call){0},
            tl_fail(TL_BAD_STATE, "tl_end_record: this thread is not recording on the controller"));
        return NULL;
    }
    tl_sequence *sequence = tl_thread.recording;
    tl_thread.recording = NULL;
    if (tl_ctrl_status(dev) == TL_OK && !sequence->refused)
        return sequence;
    tl_free_sequence(sequence);
    return NULL;
}

void tl_release_sequence(tl_sequence *sequence) {
    if (--sequence->references > 0)
        return;
    tl_drop_graph(sequence);
    for (int k = 0; k < sequence->operand_count; k++) {
        sequence->holds[k].storage->whole->sequences--;
        tl_release_storage(sequence->holds[k].storage);
    }
    for (int k = 0; k < sequence->step_count; k++)
        free(sequence->steps[k].operands);
    free(sequence->steps);
    free(sequence->operands);
    free(sequence->holds);
    free(sequence);
}

void tl_free_sequence(tl_sequence *sequence) {
    if (!sequence)
        return;
    tl_lock();
    tl_release_sequence(sequence);
    tl_close_unused_memories();
    tl_unlock();
}

void tl_spoil_recording(void) {
    tl_thread.recording->refused = true;
}
