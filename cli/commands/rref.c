#include "exact/exact.h"
#include "verify.h"

static outcome over_a_field(algebra *job) {
    operand *R;
    TRY(factor(job, job->A, (tl_factor_options){0}));
    TRY(make_matrix(job, job->type, job->A.rows, job->A.cols, &R));
    TRY(outcome_of(tl_rref(job->dev, &job->F, R->tile)));
    TRY(bring_back(job, R));
    stop_clock(job);
    put_pivots(job);
    TRY(verify_independence(job, NULL));
    TRY(verify_reduced_form(job, R->tile));
    return report_matrix(job->asked, &R->host, json_object_get(job->facts));
}

static outcome run(const request *asked) {
    static const method rref = {"rref", .over_a_field = over_a_field, .exactly = report_exact_rref};
    return run_method(asked, &rref);
}

const command rref_command = {
    .name = "rref",
    .arguments = "A",
    .summary = "Find the reduced row echelon form, by Gauss-Jordan elimination.",
    .example = "tiller rref a.csv --type d --tol 1e-9",
    .fewest = 1,
    .most = 1,
    .groups = READS_MATRIX | TAKES_TYPE | WRITES_MATRIX | COMPUTES,
    .options = tolerance_options,
    .run = run,
};
