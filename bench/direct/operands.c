#include "direct/cases.h"
#include <math.h>
#include <stdlib.h>

/* The reflection in a random plane. */
static float *orthogonal(int n) {
    float *v = bench_random(TL_F32, n), *b = bench_random(TL_F32, (size_t)n * n);
    double square = 0;
    for (int i = 0; i < n; i++)
        square += (double)v[i] * v[i];
    for (size_t i = 0; i < (size_t)n; i++)
        for (size_t j = 0; j < (size_t)n; j++)
            b[i * n + j] = (i == j) - 2 / square * v[i] * v[j];
    free(v);
    return b;
}

static void place(const operands *data, const float *host, tl_tile *tile, void **memory) {
    *tile = tl_new(TL_F32, data->n, data->n);
    bench_must(tl_set(*tile, host));
    bench_must(tl_attach(data->dev, *tile));
    *memory = direct_allocate(data->bytes);
    direct_upload(*memory, host, data->bytes);
}

operands make_operands(tl_ctrl *dev, int n) {
    operands data = {dev, n, sizeof(float) * n * n, bench_random(TL_F32, (size_t)n * n),
                     .b = orthogonal(n)};
    place(&data, data.a, &data.A, &data.direct_a);
    place(&data, data.b, &data.B, &data.direct_b);
    place(&data, data.b, &data.C, &data.direct_c);
    bench_must(tl_wait(dev));
    return data;
}

void free_operands(operands *data) {
    tl_free(data->A), tl_free(data->B), tl_free(data->C);
    direct_free(data->direct_a), direct_free(data->direct_b), direct_free(data->direct_c);
    free(data->a), free(data->b);
}

void check_agreement(int n, const float *ours, const float *theirs) {
    const double tolerance = 1e-5 * sqrt(n); /* entries are about 1 */
    for (size_t k = 0; k < (size_t)n * n; k++)
        if (!(fabsf(ours[k] - theirs[k]) <= tolerance))
            bench_must(tl_fail(TL_TASK_FAILED, "element %zu is %g, and %g on the direct side", k,
                               ours[k], theirs[k]));
}

void check_tile(const operands *data, tl_tile tile, void *memory) {
    const size_t count = (size_t)data->n * data->n;
    float *ours = bench_random(TL_F32, count), *theirs = bench_random(TL_F32, count);
    bench_must(tl_get(tile, ours));
    direct_download(theirs, memory, data->bytes);
    check_agreement(data->n, ours, theirs);
    free(ours), free(theirs);
}
