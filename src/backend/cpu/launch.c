/* Sharing a kernel's loops among a group's cores. */
#include "backend/cpu/device.h"
#include "blocks/cut.h"
#include "core/error.h"

enum {
    TASKS_PER_THREAD = 8, /* so that a slow core, or a costly region, holds nobody up */
    GRAIN = 64,           /* of the fastest index: whole vectors and cache lines */
    SQUARE = 32           /* a strided loop goes by squares, whose lines stay in the cache */
};
static const double least_task_nanoseconds = 1e4;

typedef struct {
    tl_loop_fn *loop;
    const tl_array *arrays;
    tl_access access;
    int64_t extent[3], parts[3];
    int fastest;
} loops;

static void run_by_squares(const loops *job, const tl_range *whole) {
    tl_range square = *whole;
    for (square.first[1] = whole->first[1]; square.first[1] < whole->end[1];
         square.first[1] += SQUARE)
        for (square.first[2] = whole->first[2]; square.first[2] < whole->end[2];
             square.first[2] += SQUARE) {
            square.end[1] = TL_MIN(square.first[1] + SQUARE, whole->end[1]);
            square.end[2] = TL_MIN(square.first[2] + SQUARE, whole->end[2]);
            job->loop(&square, job->arrays, job->access);
        }
}

static void run_range(const loops *job, const tl_range *range) {
    if (job->access == TL_STRIDED && job->extent[0] == 1 && job->extent[1] > SQUARE)
        run_by_squares(job, range);
    else
        job->loop(range, job->arrays, job->access);
}

static void run_part(void *context, int64_t task) {
    const loops *job = context;
    tl_range range;
    for (int axis = 2; axis >= 0; axis--) {
        const int64_t extent = job->extent[axis], parts = job->parts[axis];
        const bool wide = axis == job->fastest && extent >= 4 * GRAIN * parts;
        const tl_interval piece = tl_cut_length(extent, parts, task % parts, wide ? GRAIN : 1);
        range.first[axis] = piece.first;
        range.end[axis] = piece.first + piece.count;
        range.extent[axis] = extent;
        task /= parts;
    }
    run_range(job, &range);
}

tl_status tl_cpu_run_loops(tl_queue *queue, const tl_variant *variant, const int64_t extent[3],
                           const tl_array *arrays, tl_access access, double nanoseconds) {
    const tl_group *group = queue->state;
    loops job = {access == TL_STRIDED ? variant->any_loop : variant->loops[group->isa],
                 arrays,
                 access,
                 {extent[0], extent[1], extent[2]},
                 {1, 1, 1},
                 access == TL_BY_COLUMNS ? 1 : 2};
    const int threads = tl_threads_for_kernel(queue, variant->kernel, nanoseconds);
    if (threads == 1) {
        run_range(
            &job,
            &(tl_range){{0}, {extent[0], extent[1], extent[2]}, {extent[0], extent[1], extent[2]}});
        return TL_OK;
    }
    const double each = nanoseconds / threads / least_task_nanoseconds;
    int64_t wanted = threads * (int64_t)TL_MIN(each + 1, TASKS_PER_THREAD);
    const int order[] = {0, 3 - job.fastest, job.fastest};
    for (int k = 0; k < 3; k++) {
        job.parts[order[k]] = TL_MIN(extent[order[k]], wanted);
        wanted = (wanted - 1) / job.parts[order[k]] + 1;
    }
    tl_cpu_parallel(queue, threads, job.parts[0] * job.parts[1] * job.parts[2], run_part, &job);
    return TL_OK;
}
