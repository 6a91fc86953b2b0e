/* What the stand-in's driver and a kernel that its NVRTC compiled know of each other. */
#ifndef TILLER_TESTS_STANDIN_KERNEL_H
#define TILLER_TESTS_STANDIN_KERNEL_H

enum { STANDIN_MOST_PARAMS = 96 };

/* A "cubin" is this, then a shared library. The stamp changes with the shim. */
typedef struct {
    char stamp[40];
    unsigned long size;
} standin_image;

typedef struct {
    unsigned x, y, z;
} standin_dim3;

/* The kernel's library exports one, named standin_entry. */
typedef struct {
    void (*run_thread)(void *const *params);
    bool has_barriers;
    int param_count;
    struct {
        unsigned size;
        bool is_pointer;
    } params[STANDIN_MOST_PARAMS];

    /* The driver sets the rest. */
    standin_dim3 thread_index, block_index, block_size, grid_size;
    void (*barrier)(void);
    bool trapped;
} standin_kernel;

#endif
