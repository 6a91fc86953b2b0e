#include "backend/cpu/blas.h"
#include "backend/library.h"
#include "core/isa.h"
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

tl_host_library tl_host_blas;

static const char *const one_thread_settings[] = {"OPENBLAS_NUM_THREADS=1", "OMP_NUM_THREADS=1",
                                                  "BLIS_NUM_THREADS=1", "OPENBLAS_MAIN_FREE=1"};

static char **private_environment;
static char core_setting[64] = "TILLER_PRIVATE_BLAS=1"; /* a place for OPENBLAS_CORETYPE */
static tl_uselocale_fn *private_uselocale;
static int (*set_mkl_threads)(int);
static _Thread_local int mkl_threads_before;
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

const char *tl_named_host_blas(void) {
    const char *name = secure_getenv("TILLER_HOST_BLAS");
    return name && *name ? name : NULL;
}

const char *tl_host_blas_name(void) {
    return tl_named_host_blas() ? tl_named_host_blas() : "libopenblas.so.0";
}

/* A lasting copy of the environment, led by Tiller's settings, since the first of a name counts. */
static bool copy_environment(void) {
    size_t count = 0, next = 0;
    while (environ && environ[count])
        count++;
    if (!(private_environment = calloc(count + TL_LENGTH(one_thread_settings) + 2, sizeof(char *))))
        return false;
    private_environment[next++] = core_setting;
    for (size_t k = 0; k < TL_LENGTH(one_thread_settings); k++)
        private_environment[next++] = (char *)one_thread_settings[k];
    for (size_t k = 0; k < count; k++)
        if (!(private_environment[next++] = strdup(environ[k])))
            return false;
    return true;
}

/* LM_ID_BASE if there is no room for another namespace. */
static Lmid_t make_namespace(tl_uselocale_fn **its_uselocale) {
    const bool copied = private_environment || copy_environment();
    void *libc = copied ? dlmopen(LM_ID_NEWLM, "libc.so.6", RTLD_NOW) : NULL;
    char ***environment = libc ? dlsym(libc, "environ") : NULL;
    Lmid_t space;
    if (!environment || dlinfo(libc, RTLD_DI_LMID, &space) != 0)
        return LM_ID_BASE;
    *environment = private_environment;
    *(void **)its_uselocale = dlsym(libc, "uselocale");
    return space;
}

static const char *ask(void *handle, const char *function) {
    const char *(*answer)(void);
    *(void **)&answer = dlsym(handle, function);
    return answer ? answer() : NULL;
}

const char *tl_better_openblas_core(const char *chosen, tl_isa isa) {
    static const char *const fallbacks[] = {"Katmai",    "Prescott",    "Core2",   "Nehalem",
                                            "Barcelona", "Sandybridge", "Haswell", "Zen"};
    const size_t worse = isa == TL_ISA_AVX512 ? TL_LENGTH(fallbacks) : isa == TL_ISA_AVX2 ? 6 : 0;
    for (size_t k = 0; k < worse; k++)
        if (strcasecmp(chosen, fallbacks[k]) == 0)
            return isa == TL_ISA_AVX512 ? "SkylakeX" : "Haswell";
    return NULL;
}

/* OpenBLAS takes a CPU that it does not know for an old one. It chooses as it is loaded. */
static void *open_with_best_kernels(Lmid_t space, const char *name) {
    void *handle = dlmopen(space, name, RTLD_NOW | RTLD_LOCAL);
    const char *chosen = handle ? ask(handle, "openblas_get_corename") : NULL;
    const char *better = chosen ? tl_better_openblas_core(chosen, tl_hardware_isa()) : NULL;
    if (!better || space == LM_ID_BASE || getenv("OPENBLAS_CORETYPE"))
        return handle;
    dlclose(handle);
    snprintf(core_setting, sizeof core_setting, "OPENBLAS_CORETYPE=%s", better);
    return dlmopen(space, name, RTLD_NOW | RTLD_LOCAL);
}

/* MKL loads its parts in a way that crashes outside the program's namespace. It needs no private
 * copy, since its thread count can be set for one thread. */
static void *reopened_if_mkl(void *handle, const char *name) {
    static const char setter[] = "MKL_Set_Num_Threads_Local";
    if (!handle || !dlsym(handle, setter))
        return handle;
    dlclose(handle);
    if ((handle = dlopen(name, RTLD_NOW | RTLD_LOCAL)))
        *(void **)&set_mkl_threads = dlsym(handle, setter);
    return handle;
}

static tl_status check(void *handle, const char *name) {
    const char *config = ask(handle, "openblas_get_config");
    if (dlsym(handle, "tiller_dropin"))
        return tl_fail(TL_NO_DEVICE, "%s is Tiller's own drop-in, not a host BLAS", name);
    if (!dlsym(handle, "dgemm_"))
        return tl_fail(TL_NO_DEVICE, "%s is not a BLAS: it has no dgemm_", name);
    if (config && strstr(config, "USE64BITINT"))
        return tl_fail(TL_NO_DEVICE, "%s has 64-bit integers; Tiller needs a 32-bit interface",
                       name);
    return TL_OK;
}

static void describe(const char *name) {
    const char *config = ask(tl_host_blas.handle, "openblas_get_config");
    char version[32], library[192];
    if (config && sscanf(config, "OpenBLAS %31s", version) == 1)
        snprintf(library, sizeof library, "OpenBLAS %s, %s kernels", version,
                 ask(tl_host_blas.handle, "openblas_get_corename"));
    else
        snprintf(library, sizeof library, "%s", name);
    snprintf(tl_host_blas.description, sizeof tl_host_blas.description, "%s%s", library,
             !tl_host_blas.thread_safe  ? ", a serial build, so one core"
             : !tl_host_blas.one_thread ? ", shared with the program, on its own threads"
                                        : "");
}

static tl_status load(void) {
    const char *name = tl_host_blas_name();
    const Lmid_t space = make_namespace(&private_uselocale);
    void *handle = reopened_if_mkl(open_with_best_kernels(space, name), name);
    const tl_status status = handle ? check(handle, name) : tl_fail(TL_NO_DEVICE, "%s", dlerror());
    if (status != TL_OK)
        return tl_explain(status, tl_named_host_blas() ? "TILLER_HOST_BLAS" : "no host BLAS");
    int (*parallel)(void);
    *(void **)&parallel = dlsym(handle, "openblas_get_parallel");
    tl_host_blas.handle = handle;
    tl_host_blas.thread_safe = !parallel || parallel() != 0;
    tl_host_blas.one_thread = (space != LM_ID_BASE || set_mkl_threads) && tl_host_blas.thread_safe;
    describe(name);
    return TL_OK;
}

tl_status tl_load_host_blas(void) {
    static tl_loading loading = TL_NOT_LOADED;
    return tl_load_once(&loading, load);
}

void *tl_open_private_copy(const char *name, tl_uselocale_fn **its_uselocale) {
    const Lmid_t space = make_namespace(its_uselocale);
    return space == LM_ID_BASE ? NULL : dlmopen(space, name, RTLD_NOW | RTLD_LOCAL);
}

void tl_enter_host_blas(void) {
    /* The private libc has not seen this thread start, so its <ctype.h> tables are not set. */
    static _Thread_local bool known;
    if (!known && private_uselocale)
        private_uselocale(LC_GLOBAL_LOCALE);
    known = true;
    if (set_mkl_threads)
        mkl_threads_before = set_mkl_threads(1);
    if (!tl_host_blas.thread_safe)
        pthread_mutex_lock(&turn);
}

void tl_leave_host_blas(void) {
    if (set_mkl_threads)
        set_mkl_threads(mkl_threads_before);
    if (!tl_host_blas.thread_safe)
        pthread_mutex_unlock(&turn);
}

void *tl_find_host_routine(tl_host_family *family, tl_type type) {
    return family->found[type - TL_F32] = dlsym(tl_host_blas.handle, family->names[type - TL_F32]);
}
