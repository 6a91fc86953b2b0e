#include "determinant.h"
#include "device.h"
#include "inputs.h"
#include "measure.h"
#include "plot.h"
#include "progress.h"
#include "report.h"
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MOST_SIZES = 32, MOST_OPERATIONS = 16 };

static char *sizes_text, *plot_path;

typedef struct {
    const benchmark *operations[MOST_OPERATIONS];
    int64_t sizes[MOST_SIZES];
    int operation_count, size_count;
    tl_type type;
    tl_ctrl *cpu, *dev; /* the same, if the device is the whole CPU */
    json_object *rows;
    bool as_text;
} table;

static outcome parse_sizes(table *plan) {
    char usual[] = "256,512,1024,2048";
    for (char *rest = sizes_text ? sizes_text : usual; rest;) {
        if (plan->size_count == MOST_SIZES)
            return fail(BAD_INPUT, "--sizes takes at most %d sizes", MOST_SIZES);
        TRY(parse_count(strsep(&rest, ","), "each of --sizes", 1,
                        &plan->sizes[plan->size_count++]));
    }
    return DONE;
}

static outcome parse_operations(const request *asked, table *plan) {
    for (const benchmark *known = benchmarks; known->name && asked->count == 0; known++)
        plan->operations[plan->operation_count++] = known;
    for (int k = 0; k < asked->count; k++) {
        guess near = {.word = asked->arguments[k]};
        const benchmark *known = benchmarks;
        for (; known->name && strcmp(known->name, near.word) != 0; known++)
            consider(&near, known->name);
        if (!known->name && near.best)
            return fail(BAD_INPUT, "bench has no \"%s\"; did you mean %s?", near.word, near.best);
        if (!known->name)
            return fail(BAD_INPUT, "bench has no \"%s\"; see tiller bench --help", near.word);
        plan->operations[plan->operation_count++] = known;
    }
    return DONE;
}

static outcome print_heading(const table *plan) {
    tl_device_info info;
    TRY(outcome_of(tl_describe(plan->cpu, &info)));
    printf("cpu: %s; %s\n", info.model, info.libraries);
    TRY(outcome_of(tl_describe(plan->dev, &info)));
    if (plan->dev != plan->cpu)
        printf("%s: %s; %s\n", info.name, info.model, info.libraries);
    printf("%s, copies included\n\n%-6s %6s %12s %9s", arithmetic_name(plan->type), "op", "n",
           "cpu, s", "GFLOP/s");
    if (plan->dev != plan->cpu)
        printf(" %9s, s %9s %7s", info.name, "GFLOP/s", "ratio");
    printf(" %14s  %s\n", "checksum", "check");
    return DONE;
}

static void add_determinant(const table *plan, json_object *row, bool of_cpu,
                            const measurement *found) {
    char buffer[DETERMINANT_BYTES];
    const char *text = determinant_text(plan->type, &found->det, buffer);
    put_text(row, of_cpu ? "cpu_det" : "det", text);
    put_integer(row, of_cpu ? "cpu_swaps" : "swaps", found->det.swaps);
    put_real(row, of_cpu ? "cpu_kernel_seconds" : "kernel_seconds", found->kernel_seconds);
    if (plan->as_text && (of_cpu || plan->dev != plan->cpu))
        printf("%14s%s: %s, %" PRId64 " swaps, %.6f s in kernels\n", "",
               tl_device_name(of_cpu ? plan->cpu : plan->dev), text, found->det.swaps,
               found->kernel_seconds);
}

static outcome compare_determinants(const table *plan, json_object *row, const measurement *cpu,
                                    const measurement *device) {
    const double difference = determinant_difference(plan->type, &device->det, &cpu->det);
    add_determinant(plan, row, true, cpu);
    add_determinant(plan, row, false, device);
    put_flag(row, "agree", difference <= cpu->allowance);
    put_real(row, "kernel_ratio", cpu->kernel_seconds / device->kernel_seconds);
    put_real(row, "error_over_bound", difference > 0 ? difference / cpu->allowance : 0);
    if (!(difference <= cpu->allowance))
        return fail(NO_ANSWER,
                    "the check failed: the determinants of the CPU and the device differ");
    return DONE;
}

static outcome add_row(table *plan, const benchmark *operation, int64_t size) {
    measurement cpu, device;
    TRY(operation->measure(plan->cpu, plan->type, size, &cpu));
    device = cpu;
    if (plan->dev != plan->cpu)
        TRY(operation->measure(plan->dev, plan->type, size, &device));
    const double ratio = cpu.seconds / device.seconds;
    const char *verdict = "passed";
    if (cpu.has_det && plan->dev != plan->cpu)
        verdict = determinant_difference(plan->type, &device.det, &cpu.det) <= cpu.allowance
                      ? "agree"
                      : "DIFFER";
    clear_progress();
    if (plan->as_text) {
        printf("%-6s %6" PRId64 " %12.6f %9.1f", operation->name, size, cpu.seconds, cpu.gflops);
        if (plan->dev != plan->cpu)
            printf(" %12.6f %9.1f %7.2f", device.seconds, device.gflops, ratio);
        printf(" %14.7g  %s\n", device.checksum, verdict);
    }
    json_object *row = json_object_new_object();
    put_text(row, "op", operation->name);
    put_integer(row, "n", size);
    put_real(row, "cpu_seconds", cpu.seconds);
    put_real(row, "cpu_gflops", cpu.gflops);
    put_real(row, "cpu_checksum", cpu.checksum);
    put_real(row, "seconds", device.seconds);
    put_real(row, "gflops", device.gflops);
    put_real(row, "checksum", device.checksum);
    put_real(row, "ratio", ratio);
    put_text(row, "check", "passed");
    put_real(row, "error_over_bound", fmax(cpu.worst, device.worst));
    json_object_array_add(plan->rows, row);
    const outcome result = cpu.has_det ? compare_determinants(plan, row, &cpu, &device) : DONE;
    fflush(stdout);
    return result;
}

static outcome add_rows(table *plan) {
    double total = 0, done = 0;
    for (int k = 0; k < plan->size_count; k++)
        total += plan->operation_count * pow((double)plan->sizes[k], 3);
    begin_progress();
    for (int i = 0; i < plan->operation_count; i++)
        for (int k = 0; k < plan->size_count; k++) {
            progress_within("timing", done / total, done / total);
            TRY(add_row(plan, plan->operations[i], plan->sizes[k]));
            done += pow((double)plan->sizes[k], 3);
        }
    return DONE;
}

static outcome print_table(const request *asked, table *plan) {
    if ((plan->as_text = !asked->json))
        TRY(print_heading(plan));
    json_object *result = json_object_new_object();
    put_text(result, "device", tl_device_name(plan->dev));
    put_text(result, "arithmetic", arithmetic_name(plan->type));
    json_object_object_add(result, "rows", plan->rows = json_object_new_array());
    const double start = seconds_now();
    outcome so_far = add_rows(plan);
    put_real(result, "seconds", seconds_now() - start);
    if (so_far == DONE && plot_path)
        so_far = write_plot(plot_path, plan->rows,
                            plan->dev == plan->cpu ? NULL : tl_device_name(plan->dev),
                            arithmetic_name(plan->type));
    if (so_far == DONE && asked->json)
        print_json(result);
    else
        json_object_put(result);
    return so_far;
}

static outcome run(const request *asked) {
    table plan = {.type = asked->reading.type ? asked->reading.type : TL_F64};
    TRY(parse_operations(asked, &plan));
    TRY(parse_sizes(&plan));
    if (plot_path)
        TRY(check_plot(plot_path));
    TRY(open_device(asked->device, INFINITY, &plan.dev));
    plan.cpu = plan.dev;
    outcome so_far = DONE;
    if (strcmp(tl_device_name(plan.dev), "cpu") == 0)
        so_far = print_table(asked, &plan);
    else if ((so_far = open_device("cpu", INFINITY, &plan.cpu)) == DONE)
        so_far = close_device(plan.cpu, print_table(asked, &plan));
    return close_device(plan.dev, so_far);
}

static struct poptOption options[] = {{"sizes", 0, POPT_ARG_STRING, &sizes_text, 0,
                                       "the matrices' sizes; by default 256,512,1024,2048",
                                       "N,..."},
                                      {"plot", 0, POPT_ARG_STRING, &plot_path, 0,
                                       "draw speed against size, through gnuplot", "FILE.svg"},
                                      POPT_TABLEEND};

const command bench_command = {
    .name = "bench",
    .arguments = "[gemm] [chain] [det]",
    .summary = "Time and check A*B (gemm), A*B^3 (chain) and det on the CPU and a device.",
    .example = "tiller bench chain --device opencl:0 --type s --sizes 500,1000",
    .most = MOST_OPERATIONS,
    .groups = TAKES_TYPE | COMPUTES,
    .options = options,
    .run = run,
};
