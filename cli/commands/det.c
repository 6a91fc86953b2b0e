#include "determinant.h"
#include "exact/exact.h"
#include "verify.h"
#include <math.h>

/* The transpose takes other pivots and other roundings to the same value. */
static outcome verify(algebra *job, const tl_determinant *det) {
    tl_determinant other;
    double rcond = 1;
    if (tl_type_modulus(job->type))
        TRY(verify_rank(job, NULL));
    else
        TRY(outcome_of(tl_rcond(job->dev, &job->F, &rcond)));
    const double allowance = determinant_allowance(job->type, job->A.rows, rcond);
    if (isinf(allowance))
        say("at this order and condition number rounding could leave no digit of this value, so "
            "the check proves nothing");
    TRY(outcome_of(tl_det(job->dev, tl_transposed(job->A), &other)));
    return judge(job, "the transpose has the same determinant",
                 determinant_difference(job->type, det, &other), allowance);
}

static void put_sign_and_size(algebra *job, const tl_determinant *det) {
    if (is_complex(job->type)) {
        json_object *sign = json_object_new_array();
        json_object_array_add(sign, json_object_new_double(det->sign[0]));
        json_object_array_add(sign, json_object_new_double(det->sign[1]));
        json_object_object_add(job->facts, "sign", sign);
    } else {
        put_integer(job->facts, "sign", (int64_t)det->sign[0]);
    }
    put_real(job->facts, "log10_abs", det->log10_abs);
}

static outcome over_a_field(algebra *job) {
    tl_determinant det;
    char buffer[DETERMINANT_BYTES];
    TRY(factor(job, job->A, (tl_factor_options){.equilibrate = true}));
    TRY(outcome_of(tl_det_factored(job->dev, &job->F, &det)));
    stop_clock(job);
    const char *text = determinant_text(job->type, &det, buffer);
    put_text(job->facts, "det", text);
    if (!tl_type_modulus(job->type))
        put_sign_and_size(job, &det);
    put_integer(job->facts, "swaps", det.swaps);
    if (job->asked->check)
        TRY(verify(job, &det));
    return report_value(job->asked, job->type, text, job->facts);
}

static outcome run(const request *asked) {
    static const method det = {"det", .square = true, .over_a_field = over_a_field,
                               .exactly = report_exact_det};
    return run_method(asked, &det);
}

const command det_command = {
    .name = "det",
    .arguments = "A",
    .summary = "Find the determinant.",
    .example = "tiller det a.mtx --type d --device opencl:0",
    .fewest = 1,
    .most = 1,
    .groups = READS_MATRIX | TAKES_TYPE | COMPUTES,
    .run = run,
};
