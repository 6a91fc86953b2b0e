/* How calls report failure.
 *
 * Calls return a tl_status, and tl_error() describes the calling thread's last failure. One check
 * at the end is enough: after an error a controller refuses every call until tl_wait or tl_close
 * has reported it. The library never aborts, exits or prints, apart from a trace that was asked
 * for. */
#ifndef TILLER_STATUS_H
#define TILLER_STATUS_H

#ifdef __cplusplus
#define TL_API extern "C" __attribute__((visibility("default")))
#else
#define TL_API extern __attribute__((visibility("default")))
#endif

#define TL_VERSION "0.1.0"

typedef enum {
    TL_OK = 0,
    TL_BAD_ARGUMENT, /* a value that the call cannot take */
    TL_BAD_SHAPE,    /* extents that do not fit together, or a view outside its tile */
    TL_BAD_TYPE,     /* element types that differ, or that the operation lacks */
    TL_BAD_TILE,     /* a tile that was freed, or never made */
    TL_OVERLAP,      /* two wraps, or two outputs of one call, share elements */
    TL_TOO_LARGE,    /* a size that overflows, or passes a stated limit */
    TL_UNWRITTEN,    /* a new tile was read before anything wrote it */
    TL_POISONED,     /* the tile depends on a call that failed */
    TL_BAD_STATE,    /* not allowed here, such as waiting inside a host task */
    TL_UNSUPPORTED,  /* no variant of the kernel runs on this device */
    TL_NO_DEVICE,    /* an unknown or absent device, or a missing vendor library */
    TL_NO_MEMORY,
    TL_COMPILE_FAILED,
    TL_DEVICE_FAULT,
    TL_TASK_FAILED, /* for host tasks and library variants to return */
    TL_CANCELLED,
    TL_BAD_FILE,  /* a file that is missing, unreadable or malformed */
    TL_IO_FAILED, /* writing a file failed */
    TL_SINGULAR,
    TL_INCONSISTENT, /* equations without a solution */
    TL_NOT_FINITE,   /* NaN or Inf where a number is needed */
    TL_UNSTABLE,     /* floats gave no answer that can be trusted */
    TL_DECLINED      /* from a library variant: try the next variant. Calls never return it. */
} tl_status;

/* A sentence that names the argument and the cause of this thread's last failure. It is valid
 * until the thread's next call into Tiller. */
TL_API const char *tl_error(void);

/* Sets tl_error() and returns status. Host tasks and library variants fail through this. */
TL_API tl_status tl_fail(tl_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3), cold));

#endif
