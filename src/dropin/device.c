/* The device's life: opened for the first call that pays, trimmed when idle, and left alone after a
 * failure, a fork or the start of exit. It runs one call at a time. */
#include "core/workers.h"
#include "dropin/controllers.h"
#include "dropin/cost.h"
#include "dropin/process.h"
#include "dropin/report.h"
#include "dropin/tiles.h"
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { IDLE_SECONDS = 1, MOST_SECONDS_AT_EXIT = 5 };

static _Atomic enum { UNOPENED, OPEN, LEFT_IN_PARENT, UNUSED } state;
static atomic_bool warned;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards the rest */
static tl_ctrl *dev;
static dropin_buffer landing;
static double last_use;
static bool has_sweeper;
static double refused_bytes; /* calls this large did not fit, or 0 */
static bool unsupported[FAMILIES][TYPES];

static void give_memory_back(void) {
    if (state == OPEN)
        tl_trim(dev);
    dropin_free_buffer(&landing);
    refused_bytes = 0;
}

/* Lives only while the device holds memory. */
static void *sweep(void *unused) {
    for (bool idle = false; !idle;) {
        nanosleep(&(struct timespec){.tv_nsec = 250000000}, NULL);
        const int begun = dropin_begin_work();
        pthread_mutex_lock(&lock);
        if ((idle = tl_now() - last_use >= IDLE_SECONDS)) {
            give_memory_back();
            has_sweeper = false;
        }
        pthread_mutex_unlock(&lock);
        dropin_end_work(begun);
    }
    return unused;
}

static void note_use(void) {
    last_use = tl_now();
    pthread_t thread;
    if (!has_sweeper && (has_sweeper = tl_start_thread(&thread, NULL, sweep, NULL)))
        pthread_detach(thread);
}

/* Runs before the driver's own exit handlers. It releases nothing, but lets a call in progress end.
 * That call may be this thread's, if a signal handler is exiting. */
static void stop_using(void) {
    state = UNUSED;
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += MOST_SECONDS_AT_EXIT;
    if (pthread_mutex_timedlock(&lock, &deadline) == 0)
        pthread_mutex_unlock(&lock);
}

/* Looking for a GPU loads every OpenCL driver, some of which start threads and take signals. */
static bool has_gpu_files(void) {
    static const char *const files[] = {"/dev/nvidiactl", "/dev/kfd",   "/dev/dri",
                                        "/dev/dxg",       "/dev/mali0", "/dev/nvmap"};
    for (size_t k = 0; k < TL_LENGTH(files); k++)
        if (access(files[k], F_OK) == 0)
            return true;
    return false;
}

static void open_device(void) {
    const bool automatic = strcmp(dropin.device, "auto") == 0;
    if (automatic && !has_gpu_files()) {
        state = UNUSED;
        return;
    }
    dev = tl_open(dropin.device);
    const bool opened = tl_ctrl_status(dev) == TL_OK;
    if (!opened)
        dropin_warn_once(&warned);
    if (!opened || strcmp(tl_device_name(dev), "cpu") == 0) {
        tl_close(dev);
        state = UNUSED;
        return;
    }
    tl_limit_threads(dev, dropin.threads);
    dropin_name_place(ON_DEVICE, tl_device_name(dev));
    atexit(stop_using);
    state = OPEN;
}

static void note_failure(const dropin_call *call, tl_status status) {
    dropin_warn_once(&warned);
    if (status == TL_NO_MEMORY) {
        refused_bytes = dropin_bytes(call);
    } else if (status == TL_UNSUPPORTED) {
        unsupported[call->family][call->type - TL_F32] = true;
    } else {
        state = UNUSED;
        tl_close(dev);
    }
}

static bool run(const dropin_call *call) {
    if (unsupported[call->family][call->type - TL_F32] ||
        (refused_bytes > 0 && dropin_bytes(call) >= refused_bytes))
        return false;
    const double start = tl_now();
    const uint64_t compilations = tl_count().compilations;
    const tl_status status = dropin_run_apart(dev, call, &landing);
    if (status != TL_OK)
        note_failure(call, status);
    else if (tl_count().compilations == compilations)
        dropin_learn(call, 0, tl_now() - start);
    note_use();
    return status == TL_OK;
}

bool dropin_try_device(const dropin_call *call) {
    if (!*dropin.device || state == UNUSED ||
        !(dropin.forced || dropin_device_pays(call, dropin.threads, state != UNOPENED)))
        return false;
    pthread_mutex_lock(&lock);
    if (state == UNOPENED) {
        open_device();
    } else if (state == LEFT_IN_PARENT) {
        tl_fail(TL_BAD_STATE, "%s did not survive fork", tl_device_name(dev));
        dropin_warn_once(&warned);
        state = UNUSED;
    }
    const bool done = state == OPEN && run(call);
    pthread_mutex_unlock(&lock);
    return done;
}

void dropin_lose_device_in_child(void) {
    if (state == OPEN)
        state = LEFT_IN_PARENT;
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    has_sweeper = false;
    dropin_free_buffer(&landing);
}
