#include "inputs.h"
#include "report.h"

static outcome deliver(const request *asked, tl_dense *matrix) {
    return report_matrix(asked, matrix, json_object_new_object());
}

static outcome run(const request *asked) {
    return with_inputs(asked, 1, deliver);
}

const command convert_command = {
    .name = "convert",
    .arguments = "A",
    .summary = "Print A, or write it in the format that -o names.",
    .example = "tiller convert a.csv --cols 2-5 -o a.npy",
    .fewest = 1,
    .most = 1,
    .groups = READS_MATRIX | TAKES_TYPE | WRITES_MATRIX,
    .run = run,
};
