/* Arguments are built from a routine's signature, as machine words. */
#include "peers.h"
#include <ctype.h>
#include <dlfcn.h>
#include <stdio.h>

typedef uintptr_t word;
#define WORDS(w)                                                                                   \
    w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12], w[13], w[14], \
        w[15], w[16], w[17], w[18]
#define WORD_TYPES                                                                                 \
    word, word, word, word, word, word, word, word, word, word, word, word, word, word, word,      \
        word, word, word, word

static void *symbol_in(const char *library, const char *name) {
    void *handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    return handle ? dlsym(handle, name) : NULL;
}

static const char *blas_name(const contest *self) {
    return self->job.routine->names[self->job.type - TL_F32];
}

/* An address, or on OpenCL a buffer, which the tile fills from its start. */
static void *memory_of(const contest *self, tl_tile tile) {
    tl_array array = {0};
    if (tile.rows * tile.cols > 0)
        bench_must(tl_device_array(self->job.dev, tile, TL_INOUT, &array));
    return array.data ? array.data : array.buffer;
}

static blas_arrays arrays_of(contest *self) {
    const blas_arguments *given = &self->job.by_columns;
    if (result_type_of(self->job.routine, self->job.type))
        self->result = memory_of(self, given->result);
    return (blas_arrays){self->job.alpha, self->job.beta, memory_of(self, given->A),
                         memory_of(self, given->x), memory_of(self, given->y)};
}

static bool run_openblas(const contest *self, long times) {
    for (long k = 0; k < times; k++)
        run_fortran(&self->fortran, self->result);
    return true;
}

static void prepare_openblas(contest *self, const blas_arrays *arrays) {
    char name[32];
    snprintf(name, sizeof name, "%s_", blas_name(self));
    self->address = symbol_in("libopenblas.so.0", name);
    self->run = run_openblas;
    prepare_fortran(&self->fortran, self->address, self->job.routine, self->job.type,
                    &self->job.by_columns, arrays);
}

/* How a library on a device takes its arguments. */
typedef struct {
    word upper, lower, plain, transposed, non_unit;
    bool has_offsets, has_scalar_words;
} convention;

static word *add_arguments(const contest *self, const blas_arrays *arrays, convention says,
                           word *next) {
    const blas_arguments *given = &self->job.by_columns;
    for (const char *letter = self->job.routine->signature; *letter; letter++) {
        if (*letter == 'u')
            *next++ = given->uplo == TL_UPPER ? says.upper : says.lower;
        if (*letter == 't')
            *next++ = given->trans == TL_TRANS ? says.transposed : says.plain;
        if (*letter == 'd')
            *next++ = says.non_unit;
        if (strchr("mnkLU", *letter))
            *next++ = size_for(*letter, given);
        if (*letter == 'n' && self->result && says.has_offsets) {
            *next = (word)self->result;
            next += 2;
        }
        if (strchr("abrs", *letter) && says.has_scalar_words)
            *next++ = (word)array_for(*letter, arrays);
        if (strchr("ABPpxy", *letter)) {
            *next = (word)array_for(*letter, arrays);
            next += 1 + says.has_offsets;
        }
        if (strchr("ABxy", *letter))
            *next++ = strchr("AB", *letter) ? given->A.rows : 1;
    }
    return next;
}

static void *cublas_symbol(const char *name) {
    void *symbol = symbol_in("libcublas.so.13", name);
    return symbol ? symbol : symbol_in("libcublas.so.12", name);
}

static word call_with(void *function, const void *first, word second) {
    return ((unsigned (*)(const void *, word))function)(first, second);
}

/* Results stay on the device, as Tiller's do. */
static bool run_cublas(const contest *self, long times) {
    static void *set_mode, *push, *pop, *synchronise;
    if (!set_mode) {
        set_mode = cublas_symbol("cublasSetPointerMode_v2");
        push = symbol_in("libcuda.so.1", "cuCtxPushCurrent_v2");
        pop = symbol_in("libcuda.so.1", "cuCtxPopCurrent_v2");
        synchronise = symbol_in("libcuda.so.1", "cuStreamSynchronize");
    }
    word failed = call_with(push, self->native.context, 0);
    call_with(set_mode, self->native.handle, self->result || routine_has(self->job.routine, "p"));
    for (long k = 0; k < times; k++)
        failed |= ((unsigned (*)(WORD_TYPES))self->address)(WORDS(self->words));
    call_with(set_mode, self->native.handle, 0);
    failed |= call_with(synchronise, self->native.stream, 0);
    return !(failed | call_with(pop, &(void *){NULL}, 0));
}

static void prepare_cublas(contest *self, const blas_arrays *arrays) {
    char name[32];
    snprintf(name, sizeof name, "cublas%c%s_v2_64", toupper(*blas_name(self)), blas_name(self) + 1);
    self->address = self->native.handle ? cublas_symbol(name) : NULL;
    self->run = run_cublas;
    self->words[0] = (word)self->native.handle;
    *add_arguments(self, arrays, (convention){1, 0, 0, 1, 0, false, true}, self->words + 1) =
        (word)self->result;
}

/* CLBlast takes scalars by value. On x86-64 they go, eight bytes at a time, in registers of their
 * own, so their place among the other arguments does not matter. */
static bool run_clblast(const contest *self, long times) {
    static void *finish;
    if (!finish)
        finish = symbol_in("libOpenCL.so.1", "clFinish");
    const problem *job = &self->job;
    const double second = job->type == TL_C128 ? job->alpha[1] : job->beta[0];
    word failed = 0;
    for (long k = 0; k < times; k++)
        failed |= ((unsigned (*)(double, double, double, double, WORD_TYPES))self->address)(
            job->alpha[0], second, job->beta[0], job->beta[1], WORDS(self->words));
    return !(failed | call_with(finish, self->native.stream, 0));
}

static void prepare_clblast(contest *self, const blas_arrays *arrays) {
    enum { COLUMN_MAJOR = 102 };
    const char *routine = blas_name(self);
    const bool index = *routine == 'i';
    char name[32];
    snprintf(name, sizeof name, "CLBlast%s%c%s", index ? "i" : "", toupper(routine[index]),
             routine + index + 1);
#ifdef __x86_64__
    self->address = symbol_in("libclblast.so.1", name);
#endif
    self->run = run_clblast;
    self->words[0] = COLUMN_MAJOR;
    *add_arguments(self, arrays, (convention){121, 122, 111, 112, 131, true, false},
                   self->words + routine_has(self->job.routine, "ABP")) =
        (word)&self->native.stream;
}

bool find_peer(contest *self) {
    const char *device = tl_device_name(self->job.dev);
    const blas_arrays arrays = arrays_of(self);
    bench_must(tl_get_native(self->job.dev, &self->native));
    if (strncmp(device, "cpu", 3) == 0)
        prepare_openblas(self, &arrays);
    else if (strncmp(device, "cuda", 4) == 0)
        prepare_cublas(self, &arrays);
    else if (strncmp(device, "opencl", 6) == 0)
        prepare_clblast(self, &arrays);
    return self->address && self->run(self, 1);
}

void peer_run(void *self, long times) {
    const contest *own = self;
    if (!own->run(own, times))
        bench_must(tl_fail(TL_DEVICE_FAULT, "the vendor's %s failed", blas_name(own)));
}
