/* Running your own code in a controller's order: kernels, host tasks and recorded sequences.
 * Kernel files include <tiller/kernel.h>. */
#ifndef TILLER_LAUNCH_H
#define TILLER_LAUNCH_H

#include <tiller/each.h>
#include <tiller/interop.h>
#include <tiller/scalar.h>

/* ---- Kernels ---- */

/* A name and its variants. Kernel files define these. */
typedef struct tl_kernel {
    const char *name;
    struct tl_variant *variants;
    struct tl_kernel *next;
    bool listed;
    uint64_t picoseconds; /* that one index last took on one CPU core */
} tl_kernel;

/* Declares a kernel that a kernel file defines. */
#ifdef __cplusplus
#define TL_DECLARE(name) extern "C" tl_kernel name
#else
#define TL_DECLARE(name) extern tl_kernel name
#endif

/* A row-major index space. Both arrays end with the fastest index. */
typedef struct {
    int rank; /* 0: that of the kernel */
    int64_t extent[3];
    int block[3]; /* threads in a block; 0: the controller picks */
} tl_space;

static inline tl_space tl_over_3(int64_t batch, int64_t rows, int64_t cols) {
    tl_space space = {3, {batch, rows, cols}, {0, 0, 0}};
    return space;
}
static inline tl_space tl_over_2(int64_t rows, int64_t cols) {
    tl_space space = {2, {1, rows, cols}, {0, 0, 0}};
    return space;
}
static inline tl_space tl_over_1(int64_t length) {
    tl_space space = {1, {1, 1, length}, {0, 0, 0}};
    return space;
}
/* tl_over(n), tl_over(rows, cols) or tl_over(batch, rows, cols). */
#define tl_over(...) TL_JOIN(tl_over_, TL_COUNT(__VA_ARGS__))(__VA_ARGS__)

/* One index for each element of tile. */
static inline tl_space tl_each(tl_tile tile) {
    tl_space space = {0, {tile.batch, tile.rows, tile.cols}, {0, 0, 0}};
    return space;
}

/* The same space in blocks of rows x cols threads; for one index, rows is 1. The CPU ignores it. */
static inline tl_space tl_in_blocks(tl_space space, int rows, int cols) {
    space.block[0] = 1;
    space.block[1] = rows;
    space.block[2] = cols;
    return space;
}

/* tl_launch(dev, &kernel or "name", space, arguments...) queues a kernel. Arguments are tiles,
 * numbers and TL_BY_VALUE(variable), in the order of the kernel's parameters; a wrong count or type
 * is refused with the parameter's name. An input that overlaps an output is read as it was before
 * the call. */
TL_API tl_status tl_launch_array(tl_ctrl *dev, tl_kernel *kernel, tl_space space, int count,
                                 const tl_scalar *arguments);
TL_API tl_status tl_launch_named(tl_ctrl *dev, const char *name, tl_space space, int count,
                                 const tl_scalar *arguments);

#define TL_AS_ARGUMENT(value) TL_SCALAR(value),
#ifdef __cplusplus
template <class... Arguments>
inline tl_status tl_launch(tl_ctrl *dev, tl_kernel *kernel, tl_space space, Arguments... values) {
    const tl_scalar arguments[] = {tl_to_scalar(values)...};
    return tl_launch_array(dev, kernel, space, sizeof...(values), arguments);
}
template <class... Arguments>
inline tl_status tl_launch(tl_ctrl *dev, const char *name, tl_space space, Arguments... values) {
    const tl_scalar arguments[] = {tl_to_scalar(values)...};
    return tl_launch_named(dev, name, space, sizeof...(values), arguments);
}
#else
#define tl_launch(dev, kernel, space, ...)                                                         \
    _Generic((kernel), tl_kernel *                                                                 \
             : tl_launch_array, default                                                            \
             : tl_launch_named)(                                                                   \
        dev, kernel, space, TL_COUNT(__VA_ARGS__),                                                 \
        (const tl_scalar[]) { TL_EACH(TL_AS_ARGUMENT, __VA_ARGS__) })
#endif

/* ---- Host tasks ---- */

typedef struct {
    tl_tile tile;
    tl_role role;
} tl_use;

/* Gets each tile in host memory. It fails by returning tl_fail(...), which poisons its outputs. It
 * may queue calls, but waiting (tl_wait, tl_read, tl_free of a wrap) is an error. */
typedef tl_status tl_task_fn(void *context, const tl_array *arrays);

/* Queues a C function. A controller's tasks run one at a time, in order, on a thread of their own.
 * A task comes after the earlier calls and before the later calls that share a tile with it, and
 * overlaps the others. An output of role TL_OUT must be written in full, and no output may overlap
 * another of its tiles. name is for the trace and for errors; it and context must last until the
 * task has run. */
TL_API tl_status tl_task(tl_ctrl *dev, const char *name, tl_task_fn *function, void *context,
                         int count, const tl_use *uses);

/* ---- Recorded sequences ---- */

typedef struct tl_sequence tl_sequence;

/* From here to tl_end_record, this thread's calls on dev are checked and kept, and nothing runs.
 * Kernels and the operations of <tiller/blas.h> can be recorded. Host tasks, tl_attach, tl_detach,
 * tl_replay and anything that waits are refused. */
TL_API tl_status tl_record(tl_ctrl *dev);
/* Gives the sequence, or NULL if a call in it was refused; the controller then holds that error. */
TL_API tl_sequence *tl_end_record(tl_ctrl *dev);

/* Queues the sequence, times over, on the controller that recorded it. Numbers keep their recorded
 * values, and scalars in tiles are read anew. */
TL_API tl_status tl_replay(tl_ctrl *dev, tl_sequence *sequence, int64_t times);

/* Does not wait: queued replays still run. Until then the sequence keeps its tiles alive, and
 * takes its own copy of a wrap that is freed. NULL is ignored. */
TL_API void tl_free_sequence(tl_sequence *sequence);

#endif
