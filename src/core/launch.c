/* Checking a launch against a kernel's parameters. */
#include "core/kernel.h"
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const double untimed_nanoseconds = 1e7; /* enough to be queued, and to use every core */

static double indices_of(const tl_space *space) {
    return (double)space->extent[0] * (double)space->extent[1] * (double)space->extent[2];
}

void tl_learn_cost(const tl_call *call, tl_ctrl *dev, double seconds) {
    const int threads = tl_threads_for_kernel(&dev->queue, call->kernel, call->nanoseconds);
    const double picoseconds = 1e12 * seconds * threads / TL_MAX(indices_of(&call->space), 1);
    __atomic_store_n(&call->kernel->picoseconds, (uint64_t)picoseconds + 1, __ATOMIC_RELAXED);
}

static double estimate(const tl_ctrl *dev, const tl_call *call, const tl_variant *variant) {
    if (call->kernel->listed && dev->on_host) {
        const uint64_t picoseconds = __atomic_load_n(&call->kernel->picoseconds, __ATOMIC_RELAXED);
        return picoseconds ? 1e-3 * picoseconds * indices_of(&call->space) : untimed_nanoseconds;
    }
    double bytes = 4 * indices_of(&call->space);
    for (const tl_operand *operand = call->operands; operand < call->operands + call->count;
         operand++)
        if (!operand->immediate)
            bytes += (double)tl_elements(&operand->tile) * tl_element_size(operand->tile.type);
    return 0.02 * bytes * (1 + variant->flops_per_byte);
}

bool tl_fit_space(const tl_space *space, int rank, int64_t extent[3]) {
    memcpy(extent, space->extent, sizeof space->extent);
    if (space->rank)
        return space->rank == rank;
    if (rank == 1) {
        extent[2] *= extent[0] * extent[1];
        extent[0] = extent[1] = 1;
    }
    return rank != 2 || extent[0] == 1;
}

/* How many arguments, from the first, have the type of their parameter if they are tiles. */
static int matching(const tl_variant *variant, int count, const tl_scalar *arguments) {
    const tl_param *param = variant->params;
    int k = 0;
    for (; k < count && k < variant->count; k++, param++) {
        param = tl_data_param(param);
        if (arguments[k].kind == TL_SCALAR_TILE &&
            !tl_param_takes(variant, param, arguments[k].as.tile.type))
            break;
    }
    return k;
}

/* The variant whose parameters fit best: it gives numbers their types, or names what is wrong. */
static const tl_variant *nearest(const tl_kernel *kernel, int count, const tl_scalar *arguments) {
    const tl_variant *best = NULL;
    int best_score = -1;
    for (const tl_variant *variant = tl_first_variant(kernel); variant && best_score <= count;
         variant = tl_next_variant(variant)) {
        const int score = matching(variant, count, arguments) + (variant->count == count);
        if (score > best_score) {
            best = variant;
            best_score = score;
        }
    }
    return best;
}

static tl_status wrong_count(const tl_variant *variant, int count) {
    char names[512] = "";
    const tl_param *param = variant->params, *missing = NULL;
    for (int k = 0; k < variant->count; k++, param++) {
        param = tl_data_param(param);
        snprintf(names + strlen(names), sizeof names - strlen(names), "%s%s", k ? ", " : "",
                 param->name);
        if (k == count)
            missing = param;
    }
    return tl_fail(TL_BAD_ARGUMENT, "%s takes %d arguments (%s), but got %d%s%s",
                   variant->kernel->name, variant->count, names, count,
                   missing ? "; the first missing is " : "", missing ? missing->name : "");
}

static tl_status set_operand(tl_operand *operand, const tl_variant *variant, const tl_param *param,
                             const tl_scalar *argument) {
    const char *call = variant->kernel->name;
    if (param->role == TL_VAL)
        return tl_set_scalar(operand, call, param->name, param->type, argument);
    if (argument->kind != TL_SCALAR_TILE) {
        *operand = (tl_operand){.immediate = true};
        return tl_fail(TL_BAD_TYPE, "%s: %s must be a tile, not a value", call, param->name);
    }
    const tl_type type = argument->as.tile.type;
    tl_set_tile(operand, param->name, param->role, argument->as.tile);
    if (tl_param_takes(variant, param, type))
        return TL_OK;
    return tl_fail(TL_BAD_TYPE,
                   "%s: %s is a tile of %s (%zu bytes each), but must be %s (%zu bytes each)", call,
                   param->name, tl_type_name(type), tl_element_size(type),
                   tl_type_name(param->type), tl_element_size(param->type));
}

static tl_status check_elementwise(const tl_call *call, int rank, const int64_t extent[3]) {
    for (const tl_operand *operand = call->operands; operand < call->operands + call->count;
         operand++) {
        const tl_tile *tile = &operand->tile;
        if (operand->role == TL_VAL ||
            (rank == 1
                 ? tl_elements(tile) == extent[2]
                 : tile->batch == extent[0] && tile->rows == extent[1] && tile->cols == extent[2]))
            continue;
        return tl_fail(TL_BAD_SHAPE,
                       "%s: %s is %" PRId64 " x %" PRId64 " x %" PRId64
                       ", but the kernel is element-wise over %" PRId64 " x %" PRId64 " x %" PRId64,
                       call->kernel->name, operand->name, tile->batch, tile->rows, tile->cols,
                       extent[0], extent[1], extent[2]);
    }
    return TL_OK;
}

/* Also keeps in call->hints only those that every variant has. */
static tl_status check_space(tl_call *call) {
    const tl_space *space = &call->space;
    const char *name = call->kernel->name;
    for (int axis = 0; axis < 3; axis++)
        if (space->extent[axis] < 0)
            return tl_fail(TL_BAD_SHAPE, "%s: the index space has the negative extent %" PRId64,
                           name, space->extent[axis]);
    if (indices_of(space) > 0x1p62)
        return tl_fail(TL_TOO_LARGE, "%s: the index space has more than 2^62 indices", name);
    if ((space->block[0] | space->block[1] | space->block[2]) &&
        (space->block[0] < 1 || space->block[1] < 1 || space->block[2] < 1))
        return tl_fail(TL_BAD_ARGUMENT, "%s: a block needs at least one thread each way", name);
    for (const tl_variant *variant = tl_first_variant(call->kernel); variant;
         variant = tl_next_variant(variant)) {
        if (!tl_variant_takes(variant, call))
            continue;
        call->hints &= variant->hints;
        int64_t extent[3];
        if (variant->rank && !tl_fit_space(space, variant->rank, extent))
            return tl_fail(TL_BAD_SHAPE, "%s has %d indices, but the index space has %d dimensions",
                           name, variant->rank, space->rank ? space->rank : 3);
        if (variant->rank && variant->hints & TL_ELEMENTWISE)
            TL_TRY(check_elementwise(call, variant->rank, extent));
    }
    return TL_OK;
}

/* Every operand is set, whatever the status, so that a refusal withholds all outputs. */
static tl_status set_operands(tl_call *call, const tl_variant *variant, int count,
                              const tl_scalar *arguments) {
    call->count = TL_MAX(TL_MIN(count, variant->count), 0);
    const tl_param *params[TL_MOST_PARAMS], *param = variant->params;
    for (int k = 0; k < call->count; k++)
        params[k] = param = tl_data_param(k ? param + 1 : param);
    tl_status status = TL_OK;
    for (int k = call->count - 1; k >= 0; k--) { /* backwards, to end with the first error */
        const tl_status outcome =
            set_operand(&call->operands[k], variant, params[k], &arguments[k]);
        status = outcome != TL_OK ? outcome : status;
    }
    return count == variant->count ? status : wrong_count(variant, count);
}

tl_status tl_launch_costing(tl_ctrl *dev, tl_kernel *kernel, tl_space space, double nanoseconds,
                            int count, const tl_scalar *arguments) {
    tl_operand operands[TL_MOST_PARAMS];
    tl_call call = {kernel, operands, 0, TL_ELEMENTWISE | TL_CONJUGATES, nanoseconds, space, {0}};
    const tl_variant *variant =
        dev && kernel && (arguments || !count) ? nearest(kernel, count, arguments) : NULL;
    if (!variant)
        return tl_refuse(
            dev, &call,
            tl_fail(TL_BAD_ARGUMENT, "tl_launch: the kernel or its arguments are null"));
    tl_status status = set_operands(&call, variant, count, arguments);
    if (status != TL_OK || (status = check_space(&call)) != TL_OK)
        return tl_refuse(dev, &call, status);
    if (indices_of(&space) == 0)
        return tl_skip(dev, &call);
    if (nanoseconds == 0)
        call.nanoseconds = estimate(dev, &call, variant);
    return tl_submit(dev, &call);
}

tl_status tl_launch_array(tl_ctrl *dev, tl_kernel *kernel, tl_space space, int count,
                          const tl_scalar *arguments) {
    return tl_launch_costing(dev, kernel, space, 0, count, arguments);
}

tl_status tl_launch_named(tl_ctrl *dev, const char *name, tl_space space, int count,
                          const tl_scalar *arguments) {
    tl_kernel *kernel = name ? tl_find_kernel(name) : NULL;
    if (!kernel)
        return tl_refuse(
            dev, &(tl_call){0},
            tl_fail(TL_BAD_ARGUMENT, "tl_launch: no kernel is named \"%s\"", name ? name : ""));
    return tl_launch_array(dev, kernel, space, count, arguments);
}
