#include "inputs.h"
#include "power.h"
#include <inttypes.h>

static char *power_text;
static int64_t power = 1;

static outcome multiply(const request *asked, tl_dense *matrices) {
    tl_dense *a = &matrices[0], *b = &matrices[1];
    if (a->cols != b->rows)
        return fail(BAD_INPUT,
                    "the shapes do not fit: A is %" PRId64 " x %" PRId64 " and B is %" PRId64
                    " x %" PRId64 ", but A needs as many columns as B has rows",
                    a->rows, a->cols, b->rows, b->cols);
    if (power != 1)
        TRY(require_square(b, "B", "--power"));
    return report_power(asked, a, b, power);
}

static outcome run(const request *asked) {
    if (power_text)
        TRY(parse_count(power_text, "--power", 0, &power));
    return with_inputs(asked, 2, multiply);
}

static struct poptOption options[] = {
    {"power", 0, POPT_ARG_STRING, &power_text, 0, "multiply by B to this power", "K"},
    POPT_TABLEEND};

const command mul_command = {
    .name = "mul",
    .arguments = "A B",
    .summary = "Multiply A by B, or by a power of B.",
    .example = "tiller mul a.mtx b.mtx --power 3 --check -o c.npy",
    .fewest = 2,
    .most = 2,
    .groups = READS_MATRIX | TAKES_TYPE | WRITES_MATRIX | COMPUTES,
    .options = options,
    .run = run,
};
