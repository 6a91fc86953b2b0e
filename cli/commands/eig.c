#include "exact/exact.h"
#include "verify.h"
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static char *vectors_path;

typedef struct {
    double keys[3]; /* the magnitude, the real part and the imaginary part */
    int64_t index;
} eigenvalue;

static int by_falling_key(const void *a, const void *b, void *level) {
    const eigenvalue *x = a, *y = b;
    const double difference = y->keys[*(int *)level] - x->keys[*(int *)level];
    return difference != 0 ? (difference > 0) - (difference < 0) : x->index > y->index ? 1 : -1;
}

/* Keys that differ by rounding alone, like the magnitudes of 1 and -1, leave it to the next key. */
static void sort(eigenvalue *values, int64_t count, int level, double closeness) {
    qsort_r(values, count, sizeof *values, by_falling_key, &level);
    for (int64_t first = 0, end; level < 2 && first < count; first = end) {
        const double least = values[first].keys[level] - closeness * values[first].keys[0];
        for (end = first + 1; end < count && values[end].keys[level] >= least;)
            end++;
        sort(values + first, end - first, level + 1, closeness);
    }
}

/* Sorts the row of values, and the columns of V, which may be null, with it. */
static outcome put_in_order(algebra *job, operand **values, operand **V) {
    const int64_t n = job->A.rows;
    eigenvalue *sorted = calloc(n + 1, sizeof *sorted + sizeof(int64_t));
    if (!sorted)
        return fail(MACHINE_FAILED, "there is no memory to sort the eigenvalues");
    int64_t *order = (int64_t *)(sorted + n);
    for (int64_t k = 0; k < n; k++) {
        double parts[2];
        tl_dense_value(&(*values)->host, 0, k, parts);
        sorted[k] = (eigenvalue){{hypot(parts[0], parts[1]), parts[0], parts[1]}, k};
    }
    sort(sorted, n, 0, (is_single(job->type) ? 32 * FLT_EPSILON : 256 * DBL_EPSILON));
    for (int64_t k = 0; k < n; k++)
        order[k] = sorted[k].index;
    outcome result = take_columns(job, (*values)->tile, order, n, values);
    if (result == DONE && *V)
        result = take_columns(job, (*V)->tile, order, n, V);
    free(sorted);
    return result;
}

static bool is_hermitian(const tl_dense *A) {
    for (int64_t i = 0; i < A->rows; i++)
        for (int64_t j = 0; j <= i; j++) {
            double below[2], above[2];
            tl_dense_value(A, i, j, below);
            tl_dense_value(A, j, i, above);
            if (below[0] != above[0] || below[1] != -above[1])
                return false;
        }
    return true;
}

/* A copy in another float type. */
static outcome converted(algebra *job, tl_tile tile, tl_type type, operand **copy) {
    TRY(fetch(job, tile, copy));
    TRY(outcome_of(tl_free((*copy)->tile)));
    const tl_status status = tl_dense_convert(&(*copy)->host, type);
    (*copy)->tile = tl_wrap_dense(&(*copy)->host);
    return outcome_of(status);
}

static outcome verify(algebra *job, const operand *values, const operand *V) {
    const tl_type type = V->host.type;
    operand *A, *factors, *scaled;
    TRY(converted(job, job->A, type, &A));
    TRY(converted(job, values->tile, type, &factors));
    TRY(fetch(job, V->tile, &scaled));
    for (int64_t k = 0; k < job->A.rows; k++)
        tl_scal(job->dev, tl_element(factors->tile, 0, k), tl_col(scaled->tile, k));
    return verify_product(job, "A v = x v for each eigenvalue x", A->tile, V->tile, &scaled->tile);
}

static outcome over_a_field(algebra *job) {
    if (tl_type_modulus(job->type))
        return report_eigenvalues(job, vectors_path);
    const int64_t n = job->A.rows;
    const bool hermitian = is_hermitian(&job->operands[0].host), single = is_single(job->type);
    const tl_type pair = single ? TL_C64 : TL_C128, real = single ? TL_F32 : TL_F64;
    operand *values, *V = NULL;
    if (vectors_path)
        TRY(outcome_of(tl_can_save(vectors_path, hermitian ? job->type : pair)));
    TRY(make_matrix(job, hermitian ? real : pair, 1, n, &values));
    if (vectors_path || job->asked->check)
        TRY(make_matrix(job, hermitian ? job->type : pair, n, n, &V));
    const tl_tile *vectors = V ? &V->tile : NULL;
    TRY(outcome_of(hermitian ? tl_eigh(job->dev, TL_LOWER, job->A, values->tile, vectors)
                             : tl_eig(job->dev, job->A, values->tile, vectors)));
    TRY(bring_back(job, values));
    TRY(put_in_order(job, &values, &V));
    stop_clock(job);
    put_flag(job->facts, "hermitian", hermitian);
    if (V && job->asked->check)
        TRY(verify(job, values, V));
    if (V && vectors_path) {
        TRY(bring_back(job, V));
        TRY(outcome_of(tl_save(vectors_path, NULL, &V->host)));
    }
    if (job->asked->json && !job->asked->output)
        TRY(converted(job, values->tile, pair, &values));
    TRY(bring_back(job, values));
    tl_dense column = values->host;
    column.rows = n;
    column.cols = 1;
    return report_list(job->asked, job->type, "eigenvalues", &column, job->facts);
}

static outcome exactly(algebra *job) {
    return report_eigenvalues(job, vectors_path);
}

static struct poptOption options[] = {{"vectors", 0, POPT_ARG_STRING, &vectors_path, 0,
                                       "write the eigenvectors too, as columns", "FILE"},
                                      POPT_TABLEEND};

static outcome run(const request *asked) {
    if (vectors_path && strcmp(vectors_path, "-") == 0)
        return fail(BAD_INPUT, "--vectors needs a file, since the eigenvalues are printed");
    if (vectors_path && asked->output && strcmp(vectors_path, asked->output) == 0)
        return fail(BAD_INPUT, "--vectors and -o name the same file");
    static const method eig = {"eig", .square = true, .rounds = true, .over_a_field = over_a_field,
                               .exactly = exactly};
    return run_method(asked, &eig);
}

const command eig_command = {
    .name = "eig",
    .arguments = "A",
    .summary = "Find the eigenvalues, by falling magnitude.",
    .example = "tiller eig a.mtx --vectors v.npy",
    .fewest = 1,
    .most = 1,
    .groups = READS_MATRIX | TAKES_TYPE | WRITES_MATRIX | COMPUTES,
    .options = options,
    .run = run,
};
