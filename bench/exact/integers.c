/* libtiller-exact beside FLINT. Usage: integers DEVICE OPERATION,... SIZE,... [BITS [THREADS]]
 *
 * Entries are in -100..100, or have this many bits. THREADS are FLINT's. */
#include "timing.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tiller/exact.h>

typedef struct {
    tl_ctrl *dev;
    fmpz_mat_t A, B, low, b, x, X; /* low has half the rank */
    fmpq_mat_t Q, R;
    nmod_mat_t M, Y;
    fmpz_t number;
    fmpz_poly_t polynomial;
    nmod_poly_t image;
    slong rank;
    ulong residue;
} job;

#define SIDE(name, call)                                                                           \
    static void name(void *context, long times) {                                                  \
        job *j = context;                                                                          \
        while (times--)                                                                            \
            call;                                                                                  \
    }

/* An operation: its name, Tiller's call and FLINT's. */
#define OPERATIONS(X_)                                                                             \
    X_(mul, tl_fmpz_mat_mul(j->dev, j->X, j->A, j->B), fmpz_mat_mul(j->X, j->A, j->B))             \
    X_(det, tl_fmpz_mat_det(j->dev, j->number, j->A), fmpz_mat_det(j->number, j->A))               \
    X_(solve, tl_fmpz_mat_solve(j->dev, j->x, j->number, j->A, j->b, NULL),                        \
       fmpz_mat_solve(j->x, j->number, j->A, j->b))                                                \
    X_(inv, tl_fmpz_mat_inv(j->dev, j->X, j->number, j->A), fmpz_mat_inv(j->X, j->number, j->A))   \
    X_(rank, tl_fmpz_mat_rank(j->dev, j->A, &j->rank), fmpz_mat_rank(j->A))                        \
    X_(half_rank, tl_fmpz_mat_rank(j->dev, j->low, &j->rank), fmpz_mat_rank(j->low))               \
    X_(echelon, tl_fmpz_mat_echelon(j->dev, j->X, j->A, NULL),                                     \
       fmpz_mat_fflu(j->X, j->number, NULL, j->A, 0))                                              \
    X_(rref, tl_fmpz_mat_rref(j->dev, j->X, j->number, j->low, NULL),                              \
       fmpz_mat_rref(j->X, j->number, j->low))                                                     \
    X_(nullspace, tl_fmpz_mat_nullspace(j->dev, j->X, j->low, NULL),                               \
       fmpz_mat_nullspace(j->X, j->low))                                                           \
    X_(charpoly, tl_fmpz_mat_charpoly(j->dev, j->polynomial, j->A),                                \
       fmpz_mat_charpoly(j->polynomial, j->A))                                                     \
    X_(q_mul, tl_fmpq_mat_mul(j->dev, j->R, j->Q, j->Q), fmpq_mat_mul(j->R, j->Q, j->Q))           \
    X_(q_inv, tl_fmpq_mat_inv(j->dev, j->R, j->Q), fmpq_mat_inv(j->R, j->Q))                       \
    X_(mod_mul, tl_nmod_mat_mul(j->dev, j->Y, j->M, j->M), nmod_mat_mul(j->Y, j->M, j->M))         \
    X_(mod_det, tl_nmod_mat_det(j->dev, j->M, &j->residue), nmod_mat_det(j->M))                    \
    X_(mod_inv, tl_nmod_mat_inv(j->dev, j->Y, j->M), nmod_mat_inv(j->Y, j->M))                     \
    X_(mod_charpoly, tl_nmod_mat_charpoly(j->dev, j->image, j->M),                                 \
       nmod_mat_charpoly(j->image, j->M))

#define DEFINE(name, ours, theirs)                                                                 \
    SIDE(tiller_##name, if (ours != TL_OK) bench_must(TL_TASK_FAILED)) SIDE(peer_##name, theirs)
OPERATIONS(DEFINE)

#define LIST(name, ours, theirs) {#name, tiller_##name, peer_##name},
static const struct {
    const char *name;
    bench_side *tiller, *peer;
} operations[] = {OPERATIONS(LIST)};

static void fill(fmpz_mat_t A, slong rows, slong cols, slong bits) {
    fmpz_mat_init(A, rows, cols);
    for (slong k = 0; k < rows * cols; k++) {
        fmpz *entry = fmpz_mat_entry(A, k / cols, k % cols);
        for (slong done = 0; done < bits; done += 31) {
            fmpz_mul_2exp(entry, entry, 31);
            fmpz_add_ui(entry, entry, (ulong)random());
        }
        fmpz_fdiv_r_2exp(entry, entry, bits);
        if (!bits)
            fmpz_set_si(entry, random() % 101);
        if (random() % 2)
            fmpz_neg(entry, entry);
    }
}

static void prepare(job *j, slong n, slong bits) {
    const ulong p = 2147483647;
    fill(j->A, n, n, bits), fill(j->B, n, n, bits), fill(j->low, n, n, bits);
    fill(j->b, n, 1, bits);
    fmpz_mat_init(j->x, n, 1), fmpz_mat_init(j->X, n, n);
    fmpq_mat_init(j->Q, n, n), fmpq_mat_init(j->R, n, n);
    nmod_mat_init(j->M, n, n, p), nmod_mat_init(j->Y, n, n, p);
    fmpz_poly_init(j->polynomial), nmod_poly_init(j->image, p);
    for (slong i = 0; i < n; i++)
        for (slong k = 0; k < n; k++) {
            if (i >= (n + 1) / 2)
                fmpz_sub(fmpz_mat_entry(j->low, i, k), fmpz_mat_entry(j->low, n - 1 - i, k),
                         fmpz_mat_entry(j->low, i / 2, k));
            fmpq_set_fmpz_frac(fmpq_mat_entry(j->Q, i, k), fmpz_mat_entry(j->A, i, k),
                               (fmpz_t){1 + random() % 4});
            nmod_mat_entry(j->M, i, k) = (ulong)random() % p;
        }
}

static void finish(job *j) {
    fmpz_mat_struct *all[] = {j->A, j->B, j->low, j->b, j->x, j->X};
    for (size_t k = 0; k < sizeof all / sizeof all[0]; k++)
        fmpz_mat_clear(all[k]);
    fmpq_mat_clear(j->Q), fmpq_mat_clear(j->R);
    nmod_mat_clear(j->M), nmod_mat_clear(j->Y);
    fmpz_poly_clear(j->polynomial), nmod_poly_clear(j->image);
    fmpz_clear(j->number);
}

static void measure(tl_ctrl *dev, const char *name, const char *sizes, slong bits) {
    for (size_t k = 0; k < sizeof operations / sizeof operations[0]; k++) {
        if (strcmp(name, "all") != 0 && strcmp(name, operations[k].name) != 0)
            continue;
        for (char *rest = (char *)sizes; *rest; rest += *rest != '\0') {
            job j = {.dev = dev};
            const slong n = strtol(rest, &rest, 10);
            prepare(&j, n, bits);
            bench_print(bench_compare(operations[k].tiller, operations[k].peer, &j), "%s %ld",
                        operations[k].name, n);
            finish(&j);
        }
    }
}

int main(int argc, char **argv) {
    if (argc < 4) {
        fputs("Usage: integers DEVICE OPERATION,... SIZE,... [BITS [THREADS]]\nOperations: all",
              stderr);
        for (size_t k = 0; k < sizeof operations / sizeof operations[0]; k++)
            fprintf(stderr, " %s", operations[k].name);
        fputs("\n", stderr);
        return 2;
    }
    tl_ctrl *dev = tl_open(argv[1]);
    bench_must(tl_ctrl_status(dev));
    flint_set_num_threads(argc > 5 ? atoi(argv[5]) : 1);
    printf("FLINT %s\n", flint_version);
    for (char *name; (name = strsep(&argv[2], ","));)
        measure(dev, name, argv[3], argc > 4 ? atol(argv[4]) : 0);
    bench_must(tl_close(dev));
    return 0;
}
