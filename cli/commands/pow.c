#include "inputs.h"
#include "power.h"

static int64_t power;

static outcome raise_matrix(const request *asked, tl_dense *matrix) {
    TRY(require_square(matrix, "A", "pow"));
    return report_power(asked, NULL, matrix, power);
}

static outcome run(const request *asked) {
    TRY(parse_count(asked->arguments[1], "the power K", 0, &power));
    return with_inputs(asked, 1, raise_matrix);
}

const command pow_command = {
    .name = "pow",
    .arguments = "A K",
    .summary = "Raise A to the power K, by repeated squaring.",
    .example = "tiller pow transitions.csv 100 --device cuda:0",
    .fewest = 2,
    .most = 2,
    .groups = READS_MATRIX | TAKES_TYPE | WRITES_MATRIX | COMPUTES,
    .run = run,
};
