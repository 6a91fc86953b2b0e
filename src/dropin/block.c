#include "dropin/block.h"
#include "core/workers.h"
#include "dropin/families.h"
#include "dropin/process.h"
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { ELEMENTS_PER_TASK = 1 << 15, HUGE_PAGE = 2 << 20 };

static tl_type result_type(const dropin_call *call) {
    switch (call->family) {
    case IAMAX:
        return TL_I64;
    case DSDOT:
        return TL_F64;
    case NRM2:
    case ASUM:
        return tl_real_type(call->type);
    default:
        return call->type;
    }
}

dropin_block dropin_block_of(const dropin_call *call, int index) {
    const dropin_storage storage = dropin_family_of(call)->operands[index].storage;
    const dropin_shape shape = dropin_shape_of(call, index);
    return (dropin_block){storage == RESULT ? result_type(call) : call->type,
                          call->data[index],
                          shape.rows,
                          shape.cols,
                          call->step[index] ? llabs(call->step[index]) : shape.rows,
                          storage == TRIANGLE ? call->uplo : 0};
}

typedef struct {
    dropin_block block;
    char *packed;
    bool unpacking;
} transfer;

/* A task is a stretch of the packed array. */
static void copy_stretch(void *context, int64_t task) {
    const transfer *job = context;
    const dropin_block *block = &job->block;
    const int64_t size = tl_element_size(block->type), start = task * ELEMENTS_PER_TASK;
    const int64_t end = TL_MIN(start + ELEMENTS_PER_TASK, block->rows * block->cols);
    for (int64_t col = start / block->rows, top; (top = col * block->rows) < end; col++) {
        const int64_t first = TL_MAX(dropin_first_row(block, col), start - top);
        const int64_t count = TL_MIN(dropin_end_row(block, col), end - top) - first;
        char *own = block->data + (col * block->ld + first) * size;
        char *packed = job->packed + (top + first) * size;
        if (count > 0)
            memcpy(job->unpacking ? own : packed, job->unpacking ? packed : own, count * size);
    }
}

static void copy(transfer job) {
    const int64_t elements = job.block.rows * job.block.cols;
    if (job.block.ld == job.block.rows && !job.block.uplo)
        job.block.rows = elements, job.block.cols = 1;
    tl_parallel(tl_process_cpus(), dropin.threads,
                (elements + ELEMENTS_PER_TASK - 1) / ELEMENTS_PER_TASK, copy_stretch, &job);
}

void dropin_pack(const dropin_block *block, void *packed) {
    copy((transfer){*block, packed, false});
}

void dropin_unpack(const dropin_block *block, const void *packed) {
    copy((transfer){*block, (char *)packed, true});
}

tl_status dropin_reserve(dropin_buffer *buffer, const dropin_block *block) {
    size_t bytes;
    if (__builtin_mul_overflow(block->rows * block->cols, tl_element_size(block->type), &bytes))
        bytes = SIZE_MAX / 2;
    if (buffer->data && bytes <= buffer->bytes)
        return TL_OK;
    dropin_free_buffer(buffer);
    const bool huge = bytes >= HUGE_PAGE;
    if (posix_memalign(&buffer->data, huge ? HUGE_PAGE : sizeof(double[2]), TL_MAX(bytes, 1)) != 0)
        return tl_fail(TL_NO_MEMORY, "the host is out of memory for a copy of %zu bytes", bytes);
    if (huge)
        madvise(buffer->data, bytes, MADV_HUGEPAGE);
    buffer->bytes = bytes;
    return TL_OK;
}

void dropin_free_buffer(dropin_buffer *buffer) {
    free(buffer->data);
    *buffer = (dropin_buffer){0};
}
