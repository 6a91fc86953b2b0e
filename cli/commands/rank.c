#include "exact/exact.h"
#include "verify.h"
#include <inttypes.h>
#include <stdio.h>

static outcome over_a_field(algebra *job) {
    char text[32];
    TRY(factor(
        job, job->A,
        (tl_factor_options){.in_place = !job->asked->check, .rank_only = !job->asked->check}));
    stop_clock(job);
    put_integer(job->facts, "rank", job->F.rank);
    TRY(verify_rank(job, NULL));
    snprintf(text, sizeof text, "%" PRId64, job->F.rank);
    return report_value(job->asked, job->type, text, job->facts);
}

static outcome run(const request *asked) {
    static const method rank = {"rank", .over_a_field = over_a_field, .exactly = report_exact_rank};
    return run_method(asked, &rank);
}

const command rank_command = {
    .name = "rank",
    .arguments = "A",
    .summary = "Find the rank.",
    .example = "tiller rank a.mtx --mod 65521",
    .fewest = 1,
    .most = 1,
    .groups = READS_MATRIX | TAKES_TYPE | COMPUTES,
    .options = tolerance_options,
    .run = run,
};
