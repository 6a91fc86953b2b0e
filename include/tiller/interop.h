/* For programs that have CUDA or OpenCL code of their own. */
#ifndef TILLER_INTEROP_H
#define TILLER_INTEROP_H

#include <tiller/controller.h>

typedef enum { TL_VAL, TL_IN, TL_OUT, TL_INOUT } tl_role;

/* A controller's vendor objects. They are Tiller's, and end with the controller. */
typedef struct {
    void *stream;  /* CUstream (cudaStream_t), or cl_command_queue */
    void *context; /* the primary CUcontext, or cl_context */
    void *handle;  /* cublasHandle_t, bound to the stream and taking host scalars; else null */
} tl_native;

/* A controller that launches on the caller's stream, which must outlive it. backend is "cuda", for
 * a stream of a primary context, or "opencl", for an in-order queue. */
TL_API tl_ctrl *tl_open_on(const char *backend, void *stream);

TL_API tl_status tl_get_native(tl_ctrl *dev, tl_native *native);

/* Views the caller's memory on dev's device: a device pointer, or a cl_mem of the same context.
 * Tiller never evicts or frees it, and tl_free leaves the result there. Work that the caller has
 * put on dev's stream comes before the first use. */
TL_API tl_tile tl_wrap_device(tl_ctrl *dev, tl_type type, tl_layout layout, void *memory);

/* Makes tile valid on the device, calls tl_flush, and says where it is. The caller's work on dev's
 * stream may use it in that role until the next call that uses the tile. The address holds until
 * tl_detach, tl_free or tl_close. */
TL_API tl_status tl_device_array(tl_ctrl *dev, tl_tile tile, tl_role role, tl_array *array);

/* Returns once every call so far is on the stream, without waiting for the device. It returns the
 * controller's error, if any, but does not clear it. */
TL_API tl_status tl_flush(tl_ctrl *dev);

#endif
