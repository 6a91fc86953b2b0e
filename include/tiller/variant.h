/* What the macros of <tiller/kernel.h> tell the library. Programs need not use it directly. */
#ifndef TILLER_VARIANT_H
#define TILLER_VARIANT_H

#include <tiller/launch.h>
#include <tiller/prelude.h>

enum { TL_MOST_PARAMS = 20 };

typedef enum { TL_ISA_BASE, TL_ISA_AVX2, TL_ISA_AVX512, TL_ISA_COUNT } tl_isa;

/* What a launch knows about its tiles' strides, which lets the compiler vectorise. */
typedef enum {
    TL_BY_ROWS,    /* every tile has col_stride 1 */
    TL_BY_COLUMNS, /* every tile has row_stride 1, so the row index runs fastest */
    TL_STRIDED,
    TL_CHECKED /* strided, with every index checked */
} tl_access;

typedef enum {
    TL_PARAM_DATA, /* an argument of the launch; the others describe the kernel */
    TL_PARAM_SHARED,
    TL_PARAM_HINT,
    TL_PARAM_FLOPS,
    TL_PARAM_BLOCK,
    TL_PARAM_END
} tl_param_kind;

typedef struct {
    tl_param_kind kind;
    tl_role role;
    tl_type type;
    const char *name, *type_name, *extents;
    int number[2];
} tl_param;

/* A box of the index space, as one core takes it. The fastest index is last. */
typedef struct {
    int64_t first[3], end[3], extent[3];
} tl_range;

/* The step from each element to the next in row-major order; 0 if it varies. */
static inline __attribute__((always_inline)) int64_t tl_step_of(const tl_array *array) {
    const int64_t step = array->cols > 1    ? array->col_stride
                         : array->rows > 1  ? array->row_stride
                         : array->batch > 1 ? array->batch_stride
                                            : 1;
    const bool even =
        (array->rows <= 1 || array->row_stride == step * array->cols) &&
        (array->batch <= 1 || array->batch_stride == step * array->cols * array->rows);
    return even ? step : 0;
}

/* With a constant access, the strides that it promises are constants too. */
static inline __attribute__((always_inline)) tl_shape tl_shape_for(const tl_array *array,
                                                                   const tl_access access) {
    const tl_shape shape = {0,
                            array->batch_stride,
                            access == TL_BY_COLUMNS ? 1 : array->row_stride,
                            access == TL_BY_ROWS ? 1 : array->col_stride,
                            array->batch,
                            array->rows,
                            array->cols,
                            access < TL_STRIDED ? 1 : tl_step_of(array),
                            array->conjugated,
                            access == TL_CHECKED,
                            tl_type_modulus(array->type)};
    return shape;
}

/* Runs a kernel's body over a range. A VAL argument is an array of one element. */
typedef void tl_loop_fn(const tl_range *range, const tl_array *arrays, tl_access access);

/* A call as a library variant sees it. */
typedef struct tl_run {
    tl_ctrl *dev;
    const struct tl_call *call;
    const tl_array *arrays; /* one for each argument, in the device's memory */
    tl_space space;
    tl_native native;
} tl_run;

typedef enum {
    TL_LIBRARY_VARIANT, /* host code */
    TL_RANGE_VARIANT,   /* C for one instruction set */
    TL_GROUP_VARIANT,   /* device code with shared memory and barriers */
    TL_INDEX_VARIANT    /* one logical thread per index */
} tl_variant_kind;

typedef struct tl_variant {
    const char *name;   /* for the trace; null: made from kind and target */
    const char *target; /* "any", a back end, "gpu" for CUDA and OpenCL, or an architecture */
    tl_variant_kind kind;
    int rank;       /* indices */
    int preference; /* added to the rank that kind and target give among variants */
    unsigned hints;
    const tl_param *params; /* null for a built-in operation, which checks its own arguments */

    tl_status (*library)(const tl_run *run);
    tl_loop_fn *loops[TL_ISA_COUNT]; /* for TL_BY_ROWS and TL_BY_COLUMNS */
    tl_loop_fn *any_loop;            /* for TL_STRIDED and TL_CHECKED */
    const char *cuda_text, *opencl_text;
    const char *body; /* the function of those texts that an entry calls */

    /* Filled by tl_add_variant. */
    struct tl_variant *next;
    tl_kernel *kernel;
    int specificity, count, flops_per_byte, block[2];
    uint32_t flat_params; /* found at the first launch */
    uint64_t serial, target_id;
    char label[40];
} tl_variant;

/* Kernel files call these as they are loaded and unloaded. tl_launch finds a listed kernel by its
 * name. */
TL_API void tl_add_variant(tl_kernel *kernel, const char *name, tl_variant *variant, bool listed);
TL_API void tl_remove_variant(tl_variant *variant);

/* Notes an index outside its tile, for the simulated device to report. */
TL_API void tl_report_index(const char *param, tl_shape shape, int64_t b, int64_t i, int64_t j);

/* Copies the value of a library variant's VAL argument, waiting for the device if it is there. */
TL_API tl_status tl_run_value(const tl_run *run, int argument, void *value);
/* The tile that was passed as an argument, for calls that the variant makes itself. */
TL_API tl_tile tl_run_tile(const tl_run *run, int argument);

#endif
