/* Loading and launching what the stand-in's NVRTC made. */
#include "block.h"
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_PARAM_BYTES = 4096, PARAM_ALIGNMENT = 16, MOST_THREADS_Z = 64 };

struct CUmod_st {
    void *library;
    standin_kernel *kernel;
};

/* A module has one function, and they share a handle. */
typedef struct {
    CUmodule module;
    standin_dim3 grid_size, block_size;
    unsigned offsets[STANDIN_MOST_PARAMS];
    _Alignas(PARAM_ALIGNMENT) char params[MOST_PARAM_BYTES];
} launch;

CUresult cuModuleLoadData(CUmodule *module, const void *data) {
    FALLIBLE;
    const standin_image *image = data;
    if (strcmp(image->stamp, STANDIN_STAMP) != 0)
        return CUDA_ERROR_INVALID_IMAGE;
    char path[] = "/tmp/cuda-standin-XXXXXX";
    const int file = mkstemp(path);
    REQUIRE(file >= 0 && write(file, image + 1, image->size) == (ssize_t)image->size);
    close(file);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    unlink(path);
    if (!library)
        standin_misuse(__func__, dlerror());
    *module = standin_create(STANDIN_MODULE, sizeof **module);
    **module = (struct CUmod_st){library, dlsym(library, "standin_entry")};
    return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module) {
    LOCKED;
    REQUIRE_OWN(STANDIN_MODULE, module);
    dlclose(module->library);
    standin_destroy(STANDIN_MODULE, module);
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
    FALLIBLE;
    REQUIRE_OWN(STANDIN_MODULE, module);
    REQUIRE(strcmp(name, "tl_entry") == 0 && dlsym(module->library, name));
    *function = (CUfunction)module;
    return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function) {
    FALLIBLE;
    REQUIRE_OWN(STANDIN_MODULE, function);
    REQUIRE(attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    *value = STANDIN_MOST_THREADS;
    return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxPotentialBlockSize(int *blocks, int *threads, CUfunction function,
                                          CUoccupancyB2DSize shared_for, size_t shared, int limit) {
    REQUIRE(!shared_for && shared == 0 && limit == 0);
    *blocks = 8;
    return cuFuncGetAttribute(threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function);
}

static void run_launch(const void *data) {
    launch work = *(const launch *)data;
    REQUIRE_OWN(STANDIN_MODULE, work.module);
    standin_kernel *kernel = work.module->kernel;
    void *params[STANDIN_MOST_PARAMS];
    for (int k = 0; k < kernel->param_count; k++) {
        void **param = params[k] = work.params + work.offsets[k];
        if (kernel->params[k].is_pointer && *param)
            *param = standin_reach((uintptr_t)*param, 1);
    }
    kernel->grid_size = work.grid_size;
    kernel->block_size = work.block_size;
    for (unsigned z = 0; z < work.grid_size.z; z++)
        for (unsigned y = 0; y < work.grid_size.y; y++)
            for (unsigned x = 0; x < work.grid_size.x; x++) {
                kernel->block_index = (standin_dim3){x, y, z};
                standin_run_block(kernel, params);
            }
    if (kernel->trapped)
        standin_context(__func__)->fault = CUDA_ERROR_LAUNCH_FAILED;
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared,
                        CUstream stream, void **params, void **extra) {
    LOCKED;
    REQUIRE_OWN(STANDIN_MODULE, function);
    REQUIRE(grid_x && grid_y && grid_z && block_x && block_y && block_z);
    REQUIRE(grid_x <= INT32_MAX);
    REQUIRE(grid_y <= STANDIN_MOST_BLOCKS_YZ && grid_z <= STANDIN_MOST_BLOCKS_YZ);
    REQUIRE((uint64_t)block_x * block_y * block_z <= STANDIN_MOST_THREADS);
    REQUIRE(block_z <= MOST_THREADS_Z && shared == 0 && !extra);

    launch work = {.module = (CUmodule)function,
                   .grid_size = {grid_x, grid_y, grid_z},
                   .block_size = {block_x, block_y, block_z}};
    const standin_kernel *kernel = work.module->kernel;
    unsigned offset = 0;
    for (int k = 0; k < kernel->param_count; k++) {
        const unsigned size = kernel->params[k].size;
        REQUIRE(offset + size <= MOST_PARAM_BYTES);
        work.offsets[k] = offset;
        memcpy(work.params + offset, params[k], size);
        offset += (size + PARAM_ALIGNMENT - 1) / PARAM_ALIGNMENT * PARAM_ALIGNMENT;
    }
    return standin_defer(stream, run_launch, &work, sizeof work);
}
