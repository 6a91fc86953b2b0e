#include "core/entry.h"
#include "core/type.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *entry, *global, *shared;
    const char *local[3], *size[3], *index[3]; /* by axis of the grid, fastest last */
} words;

static const words cuda_words = {"extern \"C\" __global__ void",
                                 "",
                                 "__shared__",
                                 {"threadIdx.z", "threadIdx.y", "threadIdx.x"},
                                 {"blockDim.z", "blockDim.y", "blockDim.x"},
                                 {"(int64_t)blockIdx.z * blockDim.z + threadIdx.z",
                                  "(int64_t)blockIdx.y * blockDim.y + threadIdx.y",
                                  "(int64_t)blockIdx.x * blockDim.x + threadIdx.x"}};

static const words opencl_words = {
    "__kernel void",
    "__global ",
    "__local",
    {"get_local_id(2)", "get_local_id(1)", "get_local_id(0)"},
    {"get_local_size(2)", "get_local_size(1)", "get_local_size(0)"},
    {"(int64_t)get_global_id(2)", "(int64_t)get_global_id(1)", "(int64_t)get_global_id(0)"}};

/* OpenCL's own prefetch does nothing on a CPU. Only the device's compiler can tell what it has. */
static const char prefetch_text[] =
    "#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))\n"
    "#define tl_prefetch(address) __builtin_prefetch((const void *)(size_t)(address))\n"
    "#else\n"
    "#define tl_prefetch(address)\n"
    "#endif\n";

typedef struct {
    FILE *out;
    const tl_variant *variant;
    tl_entry_form form;
    const words *say;
} writer;

static bool in_memory(const writer *w, const tl_param *param, int argument) {
    return param->role != TL_VAL || w->form.values_in_tiles >> argument & 1;
}

/* C++ has no _Bool, and OpenCL takes no bool as a kernel's argument. */
static const char *type_of(const tl_param *param, bool is_argument) {
    if (strcmp(param->type_name, "_Bool") != 0 && strcmp(param->type_name, "bool") != 0)
        return param->type_name;
    return is_argument ? "uint8_t" : "bool";
}

static void write_size_checks(const writer *w) {
    for (const tl_param *param = w->variant->params; param->kind != TL_PARAM_END; param++)
        if (param->kind == TL_PARAM_DATA && tl_is_struct(param->type))
            fprintf(w->out,
                    "typedef char size_of_%s_differs_from_the_hosts[sizeof(%s) == %zu ? 1 : -1];\n",
                    param->name, param->type_name, tl_element_size(param->type));
}

static void write_signature(const writer *w) {
    const int *block = w->variant->block;
    fputs(w->say->entry, w->out);
    if (block[0] && w->say == &cuda_words)
        fprintf(w->out, " __launch_bounds__(%d)", block[0] * block[1]);
    else if (block[0] && w->form.access != TL_BY_COLUMNS)
        fprintf(w->out, " __attribute__((reqd_work_group_size(%d, %d, 1)))", block[1], block[0]);
    fputs(" tl_entry(const tl_where tl_here", w->out);
    int k = 0;
    for (const tl_param *param = w->variant->params; param->kind != TL_PARAM_END; param++) {
        if (param->kind != TL_PARAM_DATA)
            continue;
        if (in_memory(w, param, k))
            fprintf(w->out, ", %schar *tl_buffer%d, const tl_shape tl_given%d", w->say->global, k,
                    k);
        else
            fprintf(w->out, ", const %s tl_value%d", type_of(param, true), k);
        k++;
    }
    fputs(") {\n", w->out);
}

static void write_locals(const writer *w) {
    static const char *const promises[] = {"col_stride", "row_stride"};
    int k = 0;
    for (const tl_param *param = w->variant->params; param->kind != TL_PARAM_END; param++) {
        if (param->kind == TL_PARAM_SHARED)
            fprintf(w->out, "%s %s tl_shared_%s%s __attribute__((aligned(16)));\n", w->say->shared,
                    type_of(param, false), param->name, param->extents);
        if (param->kind == TL_PARAM_DATA && param->role != TL_VAL) {
            fprintf(w->out, "tl_shape tl_known%d = tl_given%d;\ntl_known%d.checked = 0;\n", k, k,
                    k);
            if (w->form.access < TL_STRIDED)
                fprintf(w->out, "tl_known%d.%s = tl_known%d.step = 1;\n", k,
                        promises[w->form.access], k);
        }
        k += param->kind == TL_PARAM_DATA;
    }
}

/* The axis of the grid along which an index runs. */
static int grid_axis(const writer *w, int axis) {
    return w->form.access == TL_BY_COLUMNS && axis ? 3 - axis : axis;
}

static void write_call(const writer *w) {
    const tl_variant *variant = w->variant;
    const int first = 3 - variant->rank;
    const bool checks_index = variant->kind == TL_INDEX_VARIANT && !w->form.whole_blocks;
    for (int axis = first; axis < 3; axis++)
        fprintf(w->out, "const int64_t tl_at%d = tl_here.base[%d] + %s;\n", axis,
                grid_axis(w, axis), w->say->index[grid_axis(w, axis)]);
    for (int axis = first; axis < 3 && checks_index; axis++)
        fprintf(w->out, "if (tl_at%d < tl_here.extent[%d])\n", axis, axis);
    fprintf(w->out, "%s(0", variant->body);
    for (int axis = first; axis < 3; axis++)
        fprintf(w->out, ", tl_at%d, tl_here.extent[%d], %s, %s", axis, axis,
                w->say->local[grid_axis(w, axis)], w->say->size[grid_axis(w, axis)]);
    int k = 0;
    for (const tl_param *param = variant->params; param->kind != TL_PARAM_END; param++) {
        if (param->kind == TL_PARAM_SHARED)
            fprintf(w->out, ", tl_shared_%s", param->name);
        if (param->kind != TL_PARAM_DATA)
            continue;
        if (!in_memory(w, param, k))
            fprintf(w->out, ", tl_value%d", k);
        else
            fprintf(w->out, ", %s(%s%s *)(tl_buffer%d + tl_given%d.offset)",
                    param->role == TL_VAL ? "*" : "", w->say->global, type_of(param, false), k, k);
        if (param->role != TL_VAL)
            fprintf(w->out, ", tl_known%d", k);
        k++;
    }
    fputs(");\n}\n", w->out);
}

char *tl_entry_text(const tl_variant *variant, tl_entry_form form, tl_dialect dialect,
                    bool has_double) {
    char *text = NULL;
    size_t size;
    const bool cuda = dialect == TL_CUDA_DIALECT;
    const writer w = {open_memstream(&text, &size), variant, form,
                      cuda ? &cuda_words : &opencl_words};
    if (!w.out)
        return NULL;
    if (!has_double)
        fputs("#define TL_WITHOUT_DOUBLE\n", w.out);
    else if (!cuda)
        fputs("#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n", w.out);
    if (!cuda && strstr(variant->opencl_text, "tl_prefetch"))
        fputs(prefetch_text, w.out);
    fputs(cuda ? variant->cuda_text : variant->opencl_text, w.out);
    fputs("#line 1 \"entry\"\ntypedef struct { int64_t base[3], extent[3]; } tl_where;\n", w.out);
    write_size_checks(&w);
    write_signature(&w);
    write_locals(&w);
    write_call(&w);
    const bool failed = ferror(w.out);
    if (fclose(w.out) == 0 && !failed)
        return text;
    free(text);
    return NULL;
}
