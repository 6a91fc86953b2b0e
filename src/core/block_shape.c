/* The shape of a block of threads, from what a kernel says of itself. */
#include "core/kernel.h"

enum { GPU_THREADS = 256, HEAVY_GPU_THREADS = 128, HEAVY_FLOPS_PER_BYTE = 8, CPU_THREADS = 1024 };

/* The least power of two that covers extent, up to most. */
static int covering(int64_t extent, int most) {
    int size = 1;
    while (size < extent && 2 * size <= most)
        size *= 2;
    return size;
}

static void shape_for_gpu(const tl_variant *variant, const tl_device *device, int threads,
                          const int64_t extent[3], int block[3]) {
    /* A long row suits streaming. A squarer block lets threads that share data, or that cross
     * another tile's rows, meet in the cache. */
    int widest = threads;
    if (variant->hints & (TL_SHARES_DATA | TL_SCATTERED) && extent[1] > 1)
        widest = TL_MIN(threads, TL_MAX(device->warp, 1) * (variant->hints & TL_SCATTERED ? 1 : 2));
    block[2] = covering(extent[2], widest);
    /* A row that ends in a nearly empty block is better cut into narrower ones. */
    while (block[2] > device->warp && extent[1] > 1 &&
           -extent[2] % block[2] + block[2] > extent[2] / 8 && extent[2] % block[2])
        block[2] /= 2;
    block[1] = covering(extent[1], threads / block[2]);
    block[0] = covering(extent[0], TL_MIN(threads / block[2] / block[1], 64));
}

/* OpenCL on a CPU vectorises along a block's row, and compiles anew for each shape: so few shapes,
 * and wide ones. */
static void shape_for_cpu(int threads, const int64_t extent[3], int block[3]) {
    const int width = extent[2] >= 4096 ? CPU_THREADS : extent[2] >= 16 ? 64 : 4;
    block[2] = covering(width, threads);
    block[1] = width == CPU_THREADS || extent[1] < 4 ? 1 : covering(8, threads / block[2]);
    block[0] = 1;
}

void tl_choose_block(const tl_variant *variant, const tl_device *device, const tl_program *program,
                     const int64_t extent[3], int block[3]) {
    if (!device->info.is_gpu) {
        shape_for_cpu(program->most_threads, extent, block);
        return;
    }
    /* Blocks that divide the size of full occupancy reach it too, and small ones leave less of the
     * device idle at the end. */
    int threads = variant->flops_per_byte >= HEAVY_FLOPS_PER_BYTE ? HEAVY_GPU_THREADS : GPU_THREADS;
    while (threads > 2 * device->warp && program->best_threads % threads)
        threads /= 2;
    shape_for_gpu(variant, device, covering(threads, program->most_threads), extent, block);
}
