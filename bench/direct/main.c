/* Tiller beside the same program on the vendor's libraries.
 *
 *     versus-cuda [CASE [N]]
 *     versus-opencl [CASE [N]]
 *
 * A ratio above 1 means that Tiller is the faster. */
#include "direct/cases.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LARGE = -1, LARGE_ON_GPU = 4096, LARGE_ON_CPU = 1024, LARGEST = 32768, SKIPPED = 77 };

static const struct {
    const char *name;
    void (*compare)(tl_ctrl *dev, int n);
    int sizes[3]; /* up to the first 0 */
} cases[] = {{"loop", compare_loop, {1000, LARGE}},  {"call", compare_small_calls, {8}},
             {"program", compare_program, {LARGE}},  {"replay", compare_replay, {32, 128}},
             {"kernels", compare_kernels, {4096}},   {"blocks", compare_block_shapes, {4096}},
             {"tiled", compare_own_product, {LARGE}}};
enum { CASES = sizeof cases / sizeof cases[0] };

static int usage(const char *program) {
    fprintf(stderr, "usage: %s [CASE [N]], with N from 3 to %d and CASE one of: all", program,
            LARGEST);
    for (int c = 0; c < CASES; c++)
        fprintf(stderr, " %s", cases[c].name);
    fputs("\n", stderr);
    return 2;
}

int main(int argc, char **argv) {
    const bool all = argc < 2 || strcmp(argv[1], "all") == 0;
    const long size = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    int first = 0;
    while (!all && first < CASES && strcmp(argv[1], cases[first].name) != 0)
        first++;
    if (first == CASES || argc > 3 || (argc > 2 && (size < 3 || size > LARGEST)))
        return usage(argv[0]);

    tl_ctrl *dev = tl_open(direct_device);
    tl_device_info info;
    if (tl_describe(dev, &info) != TL_OK) {
        printf("skipped: %s\n", tl_error());
        return SKIPPED;
    }
    printf("%s: %s; %s\n", info.name, info.model, info.libraries);
    direct_open();
    const int large = info.is_gpu ? LARGE_ON_GPU : LARGE_ON_CPU;
    for (int c = first; c < (all ? CASES : first + 1); c++) {
        if (size)
            cases[c].compare(dev, size);
        for (const int *n = cases[c].sizes; !size && *n; n++)
            cases[c].compare(dev, *n == LARGE ? large : *n);
    }
    bench_must(tl_close(dev));
    return 0;
}
