#include "core/poison.h"
#include "core/pool.h"

void tl_poison(tl_storage *storage, tl_fault *fault) {
    for (tl_buffer *copy = storage->copies; copy; copy = copy->next_copy)
        copy->valid = false;
    storage->host_valid = storage->poisoned_itself = true;
    TL_FOR_RELATIVES (relative, storage) {
        if (!tl_is_poisoned(relative))
            tl_hold_fault(&relative->poison, fault);
        relative->poison_lapses = false;
        relative->written = true; /* so that a reader learns the cause */
    }
}

void tl_withhold(tl_storage *storage, tl_fault *fault) {
    TL_FOR_RELATIVES (relative, storage) {
        if (tl_is_poisoned(relative))
            continue;
        tl_hold_fault(&relative->poison, fault);
        relative->poison_lapses = true;
    }
}

void tl_withhold_from_now(tl_storage *storage, tl_fault *fault) {
    TL_FOR_RELATIVES (relative, storage)
        tl_hold_fault(&relative->refused, fault);
}

static bool meets_poison(const tl_storage *storage) {
    TL_FOR_RELATIVES (relative, storage)
        if (relative->poisoned_itself)
            return true;
    return false;
}

void tl_cure(tl_storage *storage) {
    TL_FOR_RELATIVES (relative, storage)
        if (relative->poison && tl_box_contains(&storage->box, &relative->box)) {
            tl_hold_fault(&relative->poison, NULL);
            relative->poisoned_itself = false;
        }
    TL_FOR_RELATIVES (relative, storage)
        if (tl_is_poisoned(relative) && !meets_poison(relative))
            tl_hold_fault(&relative->poison, NULL);
}

tl_status tl_poisoned_by(const tl_fault *fault) {
    return tl_fail(TL_POISONED, "the tile depends on a call that failed (%s)", fault->message);
}
