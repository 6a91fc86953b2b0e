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

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    FALLIBLE;
    const standin_image *header = image;
    if (strcmp(header->stamp, STANDIN_STAMP) != 0)
        return CUDA_ERROR_INVALID_IMAGE;
    char path[] = "/tmp/cuda-standin-XXXXXX";
    const int file = mkstemp(path);
    REQUIRE(file >= 0 && write(file, header + 1, header->size) == (ssize_t)header->size);
    close(file);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    unlink(path);
    if (!library)
        standin_misuse(__func__, dlerror());
    *module = standin_create(STANDIN_MODULE, sizeof **module);
    **module = (struct CUmod_st){library, dlsym(library, "standin_entry")};
    return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule hmod) {
    LOCKED;
    REQUIRE_OWN(STANDIN_MODULE, hmod);
    dlclose(hmod->library);
    standin_destroy(STANDIN_MODULE, hmod);
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *hfunc, CUmodule hmod, const char *name) {
    FALLIBLE;
    REQUIRE_OWN(STANDIN_MODULE, hmod);
    REQUIRE(strcmp(name, "tl_entry") == 0 && dlsym(hmod->library, name));
    *hfunc = (CUfunction)hmod;
    return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int *pi, CUfunction_attribute attribute, CUfunction hfunc) {
    FALLIBLE;
    REQUIRE_OWN(STANDIN_MODULE, hfunc);
    REQUIRE(attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    *pi = STANDIN_MOST_THREADS;
    return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxPotentialBlockSize(int *minGridSize, int *blockSize, CUfunction function,
                                          CUoccupancyB2DSize blockSizeToDynamicSMemSize,
                                          size_t dynamicSMemSize, int limit) {
    REQUIRE(!blockSizeToDynamicSMemSize && dynamicSMemSize == 0 && limit == 0);
    *minGridSize = 8;
    return cuFuncGetAttribute(blockSize, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function);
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

CUresult cuLaunchKernel(CUfunction function, unsigned gridDimX, unsigned gridDimY,
                        unsigned gridDimZ, unsigned blockDimX, unsigned blockDimY,
                        unsigned blockDimZ, unsigned shared, CUstream stream, void **params,
                        void **extra) {
    LOCKED;
    REQUIRE_OWN(STANDIN_MODULE, function);
    REQUIRE(gridDimX && gridDimY && gridDimZ && blockDimX && blockDimY && blockDimZ);
    REQUIRE(gridDimX <= INT32_MAX);
    REQUIRE(gridDimY <= STANDIN_MOST_BLOCKS_YZ && gridDimZ <= STANDIN_MOST_BLOCKS_YZ);
    REQUIRE((uint64_t)blockDimX * blockDimY * blockDimZ <= STANDIN_MOST_THREADS);
    REQUIRE(blockDimZ <= MOST_THREADS_Z && shared == 0 && !extra);

    launch work = {.module = (CUmodule)function,
                   .grid_size = {gridDimX, gridDimY, gridDimZ},
                   .block_size = {blockDimX, blockDimY, blockDimZ}};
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
