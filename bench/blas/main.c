/* Every routine of levels 1 and 2 beside the vendor's, worst first, and on large inputs beside the
 * device's copy bandwidth. With TILLER_VENDOR=off, Tiller's side is its own kernels.
 *
 *     blas-routines [DEVICE [NAMES [SIZES]]]
 *
 * NAMES is a shell pattern such as '@(d|z)*mv', and SIZES has any of s, m and l. BENCH_ALONE=1
 * leaves the vendor out, which on OpenCL saves minutes of compiling. */
#include "peers.h"
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_ROWS = 2048 };
static const double least_ratio = 0.95, harmless_seconds = 0.5e-6, least_share_of_copy = 0.7;

typedef struct {
    char name[48];
    bench_result timing; /* the peer's part is 0 if there is none */
    double bytes;
    problem_size size;
} row;
static row rows[MOST_ROWS];
static int row_count;

static void measure(tl_ctrl *dev, const blas_routine *routine, tl_type type, problem_size size,
                    problem_variation variation) {
    static const char *const variations[] = {"", " lower/trans", " row-major"};
    contest both = {.job = problem_make(dev, routine, type, size, variation)};
    row *next = &rows[row_count++];
    snprintf(next->name, sizeof next->name, "%s %ld%s", routine->names[type - TL_F32],
             (long)both.job.given.n, variations[variation]);
    next->size = size;
    next->bytes = both.job.bytes;
    if (!getenv("BENCH_ALONE") && find_peer(&both))
        next->timing = bench_compare(problem_run, peer_run, &both);
    else
        next->timing.seconds = bench_time(problem_run, &both);
    problem_free(&both.job);
}

static void measure_routine(tl_ctrl *dev, const blas_routine *routine, tl_type type,
                            const char *sizes) {
    const int variations = routine_has(routine, "A") ? 3 : routine_has(routine, "BP") ? 2 : 1;
    for (int size = 0; size < SIZES; size++)
        for (int variation = 0; variation < variations && strchr(sizes, "sml"[size]); variation++)
            if (variation != LOWER_TRANSPOSED || routine_has(routine, "ut"))
                measure(dev, routine, type, size, variation);
}

static bool misses(const row *item) {
    const bench_result *timing = &item->timing;
    return timing->peer_seconds > 0 && timing->ratio < least_ratio &&
           timing->seconds - timing->peer_seconds > harmless_seconds;
}

static int worst_first(const void *left, const void *right) {
    const row *a = left, *b = right;
    if (misses(a) != misses(b))
        return misses(b) - misses(a);
    return (a->timing.ratio > b->timing.ratio) - (a->timing.ratio < b->timing.ratio);
}

static double bandwidth_of(const row *item) {
    return item->bytes / item->timing.seconds;
}

static int narrowest_first(const void *left, const void *right) {
    return (bandwidth_of(left) > bandwidth_of(right)) - (bandwidth_of(left) < bandwidth_of(right));
}

static void report_peers(void) {
    int compared = 0, missed = 0;
    qsort(rows, row_count, sizeof *rows, worst_first);
    for (const row *item = rows; item < rows + row_count; item++)
        if (item->timing.peer_seconds > 0) {
            bench_print(item->timing, "%s%s", misses(item) ? "* " : "  ", item->name);
            compared++;
            missed += misses(item);
        }
    printf("%d of %d (*) are below %.2f of the vendor's speed and over %.1f us behind\n", missed,
           compared, least_ratio, 1e6 * harmless_seconds);
}

static void report_bandwidth(tl_ctrl *dev) {
    problem copy = problem_make(dev, &level1_routines[0], TL_F32, LARGE, PLAIN);
    const double copied = copy.bytes / bench_time(problem_run, &copy);
    problem_free(&copy);
    printf("\ncopy bandwidth, read and written: %.1f GB/s\n", 1e-9 * copied);
    qsort(rows, row_count, sizeof *rows, narrowest_first);
    for (const row *item = rows; item < rows + row_count; item++)
        if (item->size == LARGE)
            printf("%s%-42s %8.1f GB/s  %4.0f%% of copy\n",
                   bandwidth_of(item) < least_share_of_copy * copied ? "* " : "  ", item->name,
                   1e-9 * bandwidth_of(item), 100 * bandwidth_of(item) / copied);
}

int main(int argc, char **argv) {
    tl_ctrl *dev = tl_open(argc > 1 ? argv[1] : NULL);
    const char *names = argc > 2 ? argv[2] : "*", *sizes = argc > 3 ? argv[3] : "sml";
    tl_device_info info;
    bench_must(tl_describe(dev, &info));
    printf("%s: %s; %s\n", info.name, info.model, info.libraries);
    const blas_routine *const levels[] = {level1_routines, level2_routines};
    for (int level = 0; level < 2; level++)
        for (const blas_routine *routine = levels[level]; routine->family; routine++)
            for (tl_type type = TL_F32; type <= TL_C128; type++) {
                const char *name = routine->names[type - TL_F32];
                if (name && fnmatch(names, name, FNM_EXTMATCH) == 0 &&
                    (info.has_double || (real_type_of(type) == TL_F32 && !strstr(name, "dsdot"))))
                    measure_routine(dev, routine, type, sizes);
            }
    report_peers();
    if (strchr(sizes, 'l'))
        report_bandwidth(dev);
    bench_must(tl_close(dev));
    return 0;
}
