#include "backend/cuda/api.h"
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

struct tl_cuda_functions tl_cu;
struct tl_nvrtc_functions tl_nvrtc;

enum { OLDEST_TOOLKIT = 12 };

tl_status tl_load_from_toolkits(const char *soname, const char *names, void *table) {
    const char *const roots[] = {secure_getenv("CUDA_HOME"), secure_getenv("CUDA_PATH"),
                                 "/usr/local/cuda"};
    static const char *const subfolders[] = {"lib64", "lib"};
    enum { MOST = TL_LENGTH(roots) * TL_LENGTH(subfolders) };
    char paths[MOST][PATH_MAX / 4];
    const char *folders[MOST + 1] = {NULL};
    size_t count = 0;
    for (size_t r = 0; r < TL_LENGTH(roots); r++)
        for (size_t s = 0; roots[r] && *roots[r] && s < TL_LENGTH(subfolders); s++, count++) {
            snprintf(paths[count], sizeof paths[count], "%s/%s", roots[r], subfolders[s]);
            folders[count] = paths[count];
        }
    return tl_load_library(soname, folders, names, table);
}

tl_status tl_load_cuda_library(const char *name, int newest, const char *names, void *table) {
    char first_reason[256] = "";
    for (int version = newest; version >= OLDEST_TOOLKIT; version--) {
        char soname[64];
        snprintf(soname, sizeof soname, "lib%s.so.%d", name, version);
        if (tl_load_from_toolkits(soname, names, table) == TL_OK)
            return TL_OK;
        if (version == newest)
            snprintf(first_reason, sizeof first_reason, "%s", tl_error());
    }
    return tl_fail(TL_NO_DEVICE, "%s", first_reason);
}

tl_status tl_load_nvrtc(int newest) {
    TL_TRY(tl_load_cuda_library("nvrtc", newest, TL_NVRTC_FUNCTIONS(TL_SYMBOL_NAME), &tl_nvrtc));
    /* NVRTC opens this by its bare name, which fails in a folder that the linker does not search.
     * If it is missing here too, the first compilation says so. */
    int major = 0, minor = 0;
    tl_nvrtc.nvrtcVersion(&major, &minor);
    char builtins[64];
    snprintf(builtins, sizeof builtins, "libnvrtc-builtins.so.%d.%d", major, minor);
    (void)tl_load_from_toolkits(builtins, "", NULL);
    return TL_OK;
}

static bool ends_context(unsigned code) {
    return code == TL_CUDA_ERROR_ILLEGAL_ADDRESS || code == TL_CUDA_ERROR_LAUNCH_TIMEOUT ||
           (code >= TL_CUDA_ERROR_HARDWARE_STACK_ERROR && code <= TL_CUDA_ERROR_LAUNCH_FAILED);
}

tl_status tl_cuda_failure(unsigned code, const char *function) {
    const char *name = NULL, *words = NULL;
    tl_cu.cuGetErrorName(code, &name);
    tl_cu.cuGetErrorString(code, &words);
    return tl_fail(code == TL_CUDA_ERROR_OUT_OF_MEMORY ? TL_NO_MEMORY : TL_DEVICE_FAULT,
                   "%s failed with %s (%u): %s%s", function, name ? name : "an error", code,
                   words ? words : "no description",
                   ends_context(code) ? "; CUDA stays unusable until the process ends" : "");
}
