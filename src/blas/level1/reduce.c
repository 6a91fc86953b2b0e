/* The reductions by Tiller's own kernels: one pass over shares of the vector, and if there are
 * several, a second over their results. */
#include "blas/level1/group_size.h"
#include "blas/sharing.h"
#include "ops/level1.h"
#include <tiller/blas1.h>

enum {
    LEAST_SHARE = 4096,   /* elements */
    MOST_SHARE = 1 << 20, /* of a task, so that sums of floats keep their digits */
    MOST_GROUPS = 1024    /* about what the largest GPUs hold at once */
};

typedef struct {
    tl_kernel *by_tasks, *by_groups;
} forms;
#define FORMS(name)                                                                                \
    TL_DECLARE(tl_op_##name##_by_tasks);                                                           \
    TL_DECLARE(tl_op_##name##_by_groups);                                                          \
    static const forms name = {&tl_op_##name##_by_tasks, &tl_op_##name##_by_groups};
TL_EACH(FORMS, dot, dsdot, asum, nrm2, iamax)
TL_DECLARE(tl_op_add_and_narrow);

/* One share for each element of result. second may be null. */
static tl_status pass(const tl_run *run, const forms *kernels, const tl_tile *x,
                      const tl_tile *second, const tl_tile *result) {
    const bool groups = tl_prefers_groups(run->dev);
    const tl_scalar arguments[] = {tl_scalar_of_tile(*x),
                                   tl_scalar_of_tile(second ? *second : *result),
                                   tl_scalar_of_tile(*result)};
    return tl_launch_costing(run->dev, groups ? kernels->by_groups : kernels->by_tasks,
                             tl_over(result->cols * (groups ? TL_REDUCING_THREADS : 1)),
                             result->cols > 1 ? run->call->nanoseconds : 1, second ? 3 : 2,
                             arguments);
}

/* Where the first pass puts its results: in scratch or, if one share is enough, in the result. */
static tl_tile first_results(const tl_run *run, const tl_tile *x, const tl_tile *result) {
    const int64_t wanted = tl_prefers_groups(run->dev)
                               ? MOST_GROUPS
                               : TL_MAX(tl_tasks_for(run->dev, run->call->nanoseconds),
                                        tl_pieces_of(x->cols, MOST_SHARE));
    const int64_t shares = TL_MIN(wanted, tl_pieces_of(x->cols, LEAST_SHARE));
    return shares == 1 ? *result : tl_new(result->type, 1, shares);
}

static tl_tile none_like(const tl_tile *tile) {
    tl_tile none = *tile;
    none.cols = 0;
    return none;
}

static tl_status sum_products(const tl_run *run, const forms *kernels, const tl_operand *vectors,
                              const tl_tile *result) {
    const tl_tile sums = first_results(run, &vectors[0].tile, result), none = none_like(&sums);
    TL_TRY(pass(run, kernels, &vectors[0].tile, &vectors[1].tile, &sums));
    return sums.slot == result->slot ? TL_OK : pass(run, &dot, &sums, &none, result);
}

static tl_status own_dot(const tl_run *run) {
    return sum_products(run, &dot, run->call->operands, &run->call->operands[2].tile);
}

static tl_status own_dsdot(const tl_run *run) {
    return sum_products(run, &dsdot, run->call->operands, &run->call->operands[2].tile);
}

static tl_status own_sdsdot(const tl_run *run) {
    const tl_operand *operands = run->call->operands;
    const tl_tile sum = tl_new(TL_F64, 1, 1);
    TL_TRY(tl_tile_status(sum));
    TL_TRY(sum_products(run, &dsdot, &operands[1], &sum));
    return tl_launch(run->dev, &tl_op_add_and_narrow, tl_over(1),
                     tl_scalar_of_operand(&operands[0]), sum, operands[3].tile);
}

/* The norm of a vector is the norm of its shares' norms. */
static tl_status take_norm(const tl_run *run, const forms *kernels) {
    const tl_tile *x = &run->call->operands[0].tile, *result = &run->call->operands[1].tile;
    const tl_tile norms = first_results(run, x, result);
    TL_TRY(pass(run, kernels, x, NULL, &norms));
    return norms.slot == result->slot ? TL_OK : pass(run, kernels, &norms, NULL, result);
}

static tl_status own_asum(const tl_run *run) {
    return take_norm(run, &asum);
}

static tl_status own_nrm2(const tl_run *run) {
    return take_norm(run, &nrm2);
}

static tl_status own_iamax(const tl_run *run) {
    const tl_tile *x = &run->call->operands[0].tile, *result = &run->call->operands[1].tile;
    const tl_tile indices = first_results(run, x, result), none = none_like(&indices);
    TL_TRY(pass(run, &iamax, x, &none, &indices));
    return indices.slot == result->slot ? TL_OK : pass(run, &iamax, x, &indices, result);
}

TL_BUILTIN_VARIANT(tl_op_dot, "any", "portable", own_dot, 0, TL_CONJUGATES)
TL_BUILTIN_VARIANT(tl_op_dsdot, "any", "portable", own_dsdot, 0, TL_CONJUGATES)
TL_BUILTIN_VARIANT(tl_op_sdsdot, "any", "portable", own_sdsdot, 0, TL_CONJUGATES)
TL_BUILTIN_VARIANT(tl_op_asum, "any", "portable", own_asum, 0, TL_CONJUGATES)
TL_BUILTIN_VARIANT(tl_op_nrm2, "any", "portable", own_nrm2, 0, TL_CONJUGATES)
TL_BUILTIN_VARIANT(tl_op_iamax, "any", "portable", own_iamax, 0, TL_CONJUGATES)
