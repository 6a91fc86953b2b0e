/* gemm modulo p beside FLINT and FFLAS-FFPACK, whose results it must equal.
 *
 *     modular DEVICE SHAPES [MODULI [PEER]]
 *     modular cpu:0 8,64,1500x2000x1000 251,65521 FLINT
 *
 * A shape is n, or m x n x k. The peer "one" is Tiller on one core, and "none" gives only the rate.
 */
#include "peer.h"
#include "timing.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usual_moduli[] = "251,65521,1048573,67108859,2147483647,2305843009213693951";
static const modular_peer *const peers[] = {
#ifdef WITH_FLINT
    &flint_peer,
#endif
#ifdef WITH_FFLAS
    &fflas_peer,
#endif
    NULL};

typedef struct {
    tl_ctrl *dev;
    tl_tile A, B, C;
    const modular_peer *peer;
    void *state;
} contest;

static void by_tiller(void *context, long times) {
    const contest *run = context;
    while (times--)
        tl_gemm(run->dev, 1, run->A, run->B, 0, run->C);
    bench_must(tl_wait(run->dev));
}

static void by_one_core(void *context, long times) {
    const contest *run = context;
    bench_must(tl_limit_threads(run->dev, 1));
    by_tiller(context, times);
    bench_must(tl_limit_threads(run->dev, 0));
}

static void by_peer(void *context, long times) {
    const contest *run = context;
    while (times--)
        run->peer->multiply(run->state);
}

static uint64_t *random_residues(int64_t count, uint64_t p) {
    uint64_t *entries = bench_random(TL_F64, count);
    for (int64_t at = 0; at < count; at++)
        entries[at] = ((uint64_t)mrand48() << 32 ^ (uint32_t)mrand48()) % p;
    return entries;
}

static tl_tile tile_of(tl_type type, int64_t rows, int64_t cols, const uint64_t *entries) {
    const tl_tile tile = tl_new(type, rows, cols);
    bench_must(tl_discard(tile));
    char *data = tl_host_array(tile).data;
    const size_t size = tl_type_size(type);
    for (int64_t at = 0; at < rows * cols; at++)
        memcpy(data + at * size, &entries[at], size);
    return tile;
}

static void check_against_peer(const contest *run) {
    bench_must(tl_read(run->C));
    const char *data = tl_host_array(run->C).data;
    const size_t size = tl_type_size(run->C.type);
    for (int64_t at = 0; at < run->C.rows * run->C.cols; at++) {
        const uint64_t theirs = run->peer->entry(run->state, at / run->C.cols, at % run->C.cols);
        if (memcmp(data + at * size, &theirs, size) != 0)
            bench_must(tl_fail(TL_BAD_STATE, "the product differs from %s's", run->peer->name));
    }
}

static void report(const modular_case *given, const char *peer, bench_result result) {
    const double operations = 2e-9 * given->m * given->n * given->k;
    printf("p=%-19" PRIu64 " %5" PRId64 " x %5" PRId64 " x %5" PRId64 " %12.2f us %8.1f Gop/s",
           given->p, given->m, given->n, given->k, 1e6 * result.seconds,
           operations / result.seconds);
    if (peer)
        printf("  %-12s %7.1f Gop/s  ratio %5.2f", peer, operations / result.peer_seconds,
               result.ratio);
    putchar('\n');
    fflush(stdout);
}

static void measure(tl_ctrl *dev, modular_case given, const char *wanted) {
    uint64_t *a = random_residues(given.m * given.k, given.p),
             *b = random_residues(given.k * given.n, given.p);
    given.a = a;
    given.b = b;
    const tl_type type = tl_mod(given.p >> 32 ? TL_U64 : TL_U32, given.p);
    contest run = {dev,
                   tile_of(type, given.m, given.k, a),
                   tile_of(type, given.k, given.n, b),
                   tl_new(type, given.m, given.n),
                   NULL,
                   NULL};
    if (strcmp(wanted, "one") == 0)
        report(&given, "one core", bench_compare(by_tiller, by_one_core, &run));
    else if (strcmp(wanted, "none") == 0 || !peers[0])
        report(&given, NULL, (bench_result){.seconds = bench_time(by_tiller, &run)});
    for (const modular_peer *const *peer = peers; (run.peer = *peer); peer++)
        if (strncmp(run.peer->name, wanted, strlen(wanted)) == 0 &&
            (run.state = run.peer->start(&given))) {
            report(&given, run.peer->name, bench_compare(by_tiller, by_peer, &run));
            check_against_peer(&run);
            run.peer->end(run.state);
        }
    tl_free(run.A);
    tl_free(run.B);
    tl_free(run.C);
    free(a);
    free(b);
}

/* The number at *text, which moves past it and the mark that follows. */
static uint64_t take_number(const char **text) {
    char *end;
    const uint64_t number = strtoull(*text, &end, 10);
    if (number == 0) {
        fprintf(stderr, "\"%s\" does not start with a positive number\n", *text);
        exit(2);
    }
    *text = end + (*end != '\0');
    return number;
}

int main(int count, char **words) {
    if (count < 3)
        bench_must(tl_fail(TL_BAD_ARGUMENT, "usage: modular DEVICE SHAPES [MODULI [PEER]]"));
    tl_ctrl *dev = tl_open(words[1]);
    bench_must(tl_ctrl_status(dev));
    for (const char *shapes = words[2]; *shapes;) {
        modular_case given = {0};
        given.m = given.n = given.k = (int64_t)take_number(&shapes);
        if (shapes[-1] == 'x') {
            given.n = (int64_t)take_number(&shapes);
            given.k = (int64_t)take_number(&shapes);
        }
        for (const char *moduli = count > 3 && *words[3] ? words[3] : usual_moduli; *moduli;) {
            given.p = take_number(&moduli);
            measure(dev, given, count > 4 ? words[4] : "");
        }
    }
    bench_must(tl_close(dev));
    return 0;
}
