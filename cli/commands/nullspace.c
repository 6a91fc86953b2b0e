#include "exact/exact.h"
#include "verify.h"

static outcome over_a_field(algebra *job) {
    tl_tile basis;
    operand *N;
    TRY(factor(job, job->A, (tl_factor_options){0}));
    TRY(outcome_of(tl_nullspace(job->dev, &job->F, &basis)));
    const outcome fetched = fetch(job, basis, &N);
    tl_free(basis);
    TRY(fetched);
    stop_clock(job);
    put_pivots(job);
    TRY(verify_independence(job, NULL));
    TRY(verify_product(job, "A N = 0 for the null space N", job->A, N->tile, NULL));
    return report_matrix(job->asked, &N->host, json_object_get(job->facts));
}

static outcome run(const request *asked) {
    static const method nullspace = {"nullspace", .over_a_field = over_a_field,
                                     .exactly = report_exact_nullspace};
    return run_method(asked, &nullspace);
}

const command nullspace_command = {
    .name = "nullspace",
    .arguments = "A",
    .summary = "Find a basis of the solutions of A x = 0, as columns.",
    .example = "tiller nullspace a.sms --mod 2 -o basis.mtx",
    .fewest = 1,
    .most = 1,
    .groups = READS_MATRIX | TAKES_TYPE | WRITES_MATRIX | COMPUTES,
    .options = tolerance_options,
    .run = run,
};
