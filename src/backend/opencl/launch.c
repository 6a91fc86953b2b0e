/* Compiling, loading and launching kernels. */
#include "backend/opencl/device.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

typedef struct {
    cl_kernel kernel;
    pthread_mutex_t lock; /* a kernel's arguments are state that every queue shares */
} loaded_kernel;

static tl_status fail_with_log(const tl_opencl_device *state, cl_program program) {
    size_t size = 0;
    tl_cl.clGetProgramBuildInfo(program, state->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (log)
        tl_cl.clGetProgramBuildInfo(program, state->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    tl_fail(TL_COMPILE_FAILED, "%s", log && *log ? log : "the OpenCL compiler gave no log");
    free(log);
    return TL_COMPILE_FAILED;
}

static tl_status build(const tl_opencl_device *state, cl_program program, const char *options) {
    const cl_int code = tl_cl.clBuildProgram(program, 1, &state->id, options, NULL, NULL);
    if (code == CL_BUILD_PROGRAM_FAILURE)
        return fail_with_log(state, program);
    return tl_opencl_status(code, "clBuildProgram");
}

/* A program of the user's context has a binary for each device there, and all but one are empty. */
static tl_status read_binary(cl_program program, tl_binary *binary) {
    enum { MOST_BINARIES = 64 };
    size_t sizes[MOST_BINARIES] = {0}, listed_bytes = 0;
    TL_TRY(TL_CL(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes,
                 &listed_bytes));
    const size_t count = listed_bytes / sizeof sizes[0];
    size_t ours = 0;
    while (ours < count && sizes[ours] == 0)
        ours++;
    if (ours == count)
        return tl_fail(TL_COMPILE_FAILED, "the OpenCL driver gave no binary");

    void *binaries[MOST_BINARIES] = {NULL};
    *binary = (tl_binary){binaries[ours] = malloc(sizes[ours]), sizes[ours]};
    if (!binary->data)
        return tl_fail(TL_NO_MEMORY, "no host memory for a kernel of %zu bytes", sizes[ours]);
    const tl_status status = TL_CL(clGetProgramInfo, program, CL_PROGRAM_BINARIES,
                                   count * sizeof binaries[0], binaries, NULL);
    if (status != TL_OK) {
        free(binary->data);
        binary->data = NULL;
    }
    return status;
}

/* PoCL makes a binary by walking the program's folder in its cache, and crashes if another process
 * or thread changes that folder meanwhile. An option that no other build has gives it a new one. */
static void write_options(const tl_device *device, char *options, size_t size) {
    const tl_opencl_device *state = device->state;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const int used = snprintf(options, size, "%.400s", state->build_options);
    if (strcasestr(device->compiler, "pocl"))
        snprintf(options + used, size - used, " -DTL_BUILD_%d_%lld_%ld", gettid(),
                 (long long)now.tv_sec, now.tv_nsec);
}

tl_status tl_opencl_compile(tl_device *device, const char *text, tl_binary *binary) {
    const tl_opencl_device *state = device->state;
    cl_int code = CL_SUCCESS;
    cl_program program = tl_cl.clCreateProgramWithSource(state->context, 1, &text, NULL, &code);
    TL_TRY(tl_opencl_status(code, "clCreateProgramWithSource"));
    char options[512];
    write_options(device, options, sizeof options);
    tl_status status = build(state, program, options);
    if (status == TL_OK)
        status = read_binary(program, binary);
    tl_cl.clReleaseProgram(program);
    return status;
}

static tl_status create_kernel(const tl_opencl_device *state, tl_binary binary, cl_kernel *kernel) {
    const unsigned char *data = binary.data;
    cl_int code = CL_SUCCESS;
    cl_program program = tl_cl.clCreateProgramWithBinary(state->context, 1, &state->id,
                                                         &binary.size, &data, NULL, &code);
    TL_TRY(tl_opencl_status(code, "clCreateProgramWithBinary"));
    tl_status status = build(state, program, state->build_options);
    if (status == TL_OK) {
        *kernel = tl_cl.clCreateKernel(program, "tl_entry", &code);
        status = tl_opencl_status(code, "clCreateKernel");
    }
    tl_cl.clReleaseProgram(program); /* the kernel keeps it */
    return status;
}

tl_status tl_opencl_load(tl_device *device, tl_binary binary, tl_program *program) {
    const tl_opencl_device *state = device->state;
    cl_kernel kernel = NULL;
    TL_TRY(create_kernel(state, binary, &kernel));
    loaded_kernel *loaded = malloc(sizeof *loaded);
    if (!loaded) {
        tl_cl.clReleaseKernel(kernel);
        return tl_fail(TL_NO_MEMORY, "no host memory for a kernel");
    }
    loaded->kernel = kernel;
    pthread_mutex_init(&loaded->lock, NULL);

    size_t most = (size_t)device->most_threads;
    tl_cl.clGetKernelWorkGroupInfo(kernel, state->id, CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most,
                                   NULL);
    *program = (tl_program){.handle = loaded, .most_threads = (int)most};
    return TL_OK;
}

void tl_opencl_unload(tl_device *device, tl_program *program) {
    (void)device;
    loaded_kernel *loaded = program->handle;
    tl_cl.clReleaseKernel(loaded->kernel);
    pthread_mutex_destroy(&loaded->lock);
    free(loaded);
}

static tl_status enqueue(cl_command_queue queue, cl_kernel kernel, const tl_grid *grid) {
    for (int k = 0; k < grid->count; k++)
        TL_TRY(TL_CL(clSetKernelArg, kernel, (cl_uint)k, grid->arguments[k].size,
                     grid->arguments[k].value));
    size_t global[3], local[3];
    for (int axis = 0; axis < 3; axis++) {
        local[axis] = (size_t)grid->threads[2 - axis];
        global[axis] = (size_t)grid->blocks[2 - axis] * local[axis];
    }
    return TL_CL(clEnqueueNDRangeKernel, queue, kernel, 3, NULL, global, local, 0, NULL, NULL);
}

tl_status tl_opencl_launch(tl_queue *queue, const tl_program *program, const tl_grid *grid) {
    loaded_kernel *loaded = program->handle;
    pthread_mutex_lock(&loaded->lock);
    const tl_status status = enqueue(queue->native.stream, loaded->kernel, grid);
    pthread_mutex_unlock(&loaded->lock);
    return status;
}
