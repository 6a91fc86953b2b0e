/* Keeping wrong data from being read. Needs the lock.
 *
 * A call that failed midway poisons its outputs until they are overwritten. A call that never
 * started leaves them intact but not what the program expects, so it withholds them until the error
 * has been reported. */
#ifndef TILLER_CORE_POISON_H
#define TILLER_CORE_POISON_H

#include "core/storage.h"

/* Also forgets the storage's copies on devices, so that they are never written back. */
void tl_poison(tl_storage *storage, tl_fault *fault);
/* For a queued call that was dropped, in that call's turn. */
void tl_withhold(tl_storage *storage, tl_fault *fault);
/* For a call that was refused at submission, while earlier calls may still be queued. */
void tl_withhold_from_now(tl_storage *storage, tl_fault *fault);
/* For a storage that was overwritten in full. Relatives that had their poison from it lose it too.
 */
void tl_cure(tl_storage *storage);

static inline bool tl_is_poisoned(const tl_storage *storage) {
    return storage->poison && !storage->poison_lapses;
}

tl_status tl_poisoned_by(const tl_fault *fault);

/* Whether the call with this serial may read the storage, in its turn. */
static inline tl_status tl_check_poison(const tl_storage *storage, uint64_t serial) {
    const tl_fault *fault = storage->poison;
    if (!fault || (storage->poison_lapses && serial > fault->reported))
        return TL_OK;
    return tl_poisoned_by(fault);
}

/* Whether a call that is submitted now may read it. */
static inline tl_status tl_check_refusal(const tl_storage *storage) {
    const tl_fault *fault = storage->refused;
    return !fault || fault->reported != UINT64_MAX ? TL_OK : tl_poisoned_by(fault);
}

#endif
