/* Elimination modulo p beside FFLAS-FFPACK, FLINT and NTL, whose answers it must equal.
 *
 *     eliminate DEVICE det|rank|solve|charpoly ROWS COLS RANK PEER P...
 *     eliminate cpu:0 rank 2000 6000 1000 all 251 65521
 *
 * PEER is the start of a name, "all" or "none". A RANK below the largest is spread over the
 * columns at random. */
#include "peer.h"
#include "timing.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const jobs[JOBS] = {"det", "rank", "solve", "charpoly"};
static const field_peer *const peers[] = {
#ifdef WITH_FFLAS
    &fflas_peer,
#endif
#ifdef WITH_FLINT
    &flint_peer,
#endif
#ifdef WITH_NTL
    &ntl_peer,
#endif
    NULL};

typedef struct {
    field_case given;
    tl_ctrl *dev;
    tl_tile A, ones, x;
    const field_peer *peer;
    void *state;
    uint64_t answer, peer_answer;
} contest;

static uint64_t answer_of(const contest *run) {
    const job_kind job = run->given.job;
    tl_determinant det;
    int64_t number = 0;
    if (job == DET) {
        bench_must(tl_det(run->dev, run->A, &det));
        return det.residue;
    }
    if (job == RANK)
        bench_must(tl_rank(run->dev, run->A, &number));
    else if (job == SOLVE)
        bench_must(tl_solve(run->dev, run->A, run->ones, tl_rows(run->x, 0, run->A.cols, 1)));
    else
        bench_must(tl_charpoly(run->dev, run->A, run->x));
    if (job != RANK)
        bench_must(tl_get(tl_row(run->x, job == SOLVE ? 0 : run->A.cols - 1), &number));
    return number;
}

static void by_tiller(void *context, long times) {
    contest *run = context;
    while (times--)
        run->answer = answer_of(run);
}

static void by_peer(void *context, long times) {
    contest *run = context;
    while (times--)
        run->peer_answer = run->peer->run(run->state, run->given.job);
}

/* With steps, each row starts with zeros, so that the pivots spread over all the columns. */
static tl_tile random_tile(tl_type type, uint64_t p, int64_t rows, int64_t cols, bool steps) {
    const tl_tile tile = tl_new(type, rows, cols);
    const size_t size = tl_type_size(type);
    bench_must(tl_discard(tile));
    char *data = tl_host_array(tile).data;
    for (int64_t i = 0, start = 0; i < rows; i++, start += steps) {
        while (steps && drand48() * (double)(cols - start) >= (double)(rows - i))
            start++;
        for (int64_t j = 0; j < cols; j++) {
            const uint64_t bits = (uint64_t)mrand48() << 32 ^ (uint32_t)mrand48();
            memcpy(data + (i * cols + j) * size, &(uint64_t){j < start ? 0 : bits % p}, size);
        }
    }
    return tile;
}

static tl_tile matrix_of(tl_ctrl *dev, tl_type type, uint64_t p, int64_t m, int64_t n,
                         int64_t rank) {
    const tl_tile A = random_tile(type, p, m, n, false);
    if (rank < m && rank < n) {
        const tl_tile G = random_tile(type, p, m, rank, false),
                      R = random_tile(type, p, rank, n, true);
        bench_must(tl_gemm(dev, 1, G, R, 0, A));
        tl_free(G);
        tl_free(R);
    }
    return A;
}

static void measure(tl_ctrl *dev, field_case given, int64_t rank, const char *wanted) {
    const tl_type type = tl_mod(given.p >> 32 ? TL_U64 : TL_U32, given.p);
    contest run = {given, dev, matrix_of(dev, type, given.p, given.m, given.n, rank),
                   tl_new(type, given.m, 1), .x = tl_new(type, given.n + 1, 1)};
    uint64_t *entries = bench_random(TL_F64, given.m * given.n);
    bench_must(tl_fill(dev, 1, run.ones));
    bench_must(tl_get(run.A, entries));
    for (int64_t at = given.m * given.n - 1; at >= 0 && !(given.p >> 32); at--)
        memcpy(&entries[at], &(uint64_t){((uint32_t *)entries)[at]}, sizeof *entries);
    run.given.a = entries;
    if (strcmp(wanted, "none") == 0 || !peers[0])
        printf("%s p=%" PRIu64 ": %.6f s\n", jobs[given.job], given.p, bench_time(by_tiller, &run));
    for (const field_peer *const *peer = peers; (run.peer = *peer); peer++)
        if ((!strcmp(wanted, "all") || !strncmp(run.peer->name, wanted, strlen(wanted))) &&
            (run.state = run.peer->start(&run.given))) {
            bench_print(bench_compare(by_tiller, by_peer, &run), "%s p=%" PRIu64 ", %s",
                        jobs[given.job], given.p, run.peer->name);
            if (run.answer != run.peer_answer)
                bench_must(tl_fail(TL_BAD_STATE, "the answer differs from %s's", run.peer->name));
            run.peer->end(run.state);
        }
    free(entries);
    tl_free(run.A);
    tl_free(run.ones);
    tl_free(run.x);
}

int main(int count, char **words) {
    field_case given = {0};
    while (count > 7 && given.job < JOBS && strcmp(words[2], jobs[given.job]) != 0)
        given.job++;
    if (count <= 7 || given.job == JOBS)
        bench_must(tl_fail(TL_BAD_ARGUMENT, "usage: eliminate DEVICE det|rank|solve|charpoly ROWS "
                                            "COLS RANK PEER P..."));
    tl_ctrl *dev = tl_open(words[1]);
    bench_must(tl_ctrl_status(dev));
    given.m = strtoll(words[3], NULL, 10);
    given.n = strtoll(words[4], NULL, 10);
    for (int k = 7; k < count; k++) {
        given.p = strtoull(words[k], NULL, 10);
        measure(dev, given, strtoll(words[5], NULL, 10), words[6]);
    }
    bench_must(tl_close(dev));
    return 0;
}
