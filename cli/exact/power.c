#include "device.h"
#include "exact/check.h"
#include "progress.h"
#include <math.h>

/* C = A * B^power. One product after another is cheaper for a thin A, but then nothing foresees
 * the size of the result, so it is for small powers only. */
static outcome multiply(tl_ctrl *dev, fmpq_mat_t C, const fmpq_mat_t A, const fmpq_mat_t B,
                        int64_t power) {
    if (power == 1)
        return outcome_of(tl_fmpq_mat_mul(dev, C, A, B));
    if ((double)power * (double)(A->r + 1) > (double)B->r * log2((double)power + 1)) {
        RATIONALS(raised, B->r, B->c);
        TRY(outcome_of(tl_fmpq_mat_pow(dev, raised, B, power)));
        return outcome_of(tl_fmpq_mat_mul(dev, C, A, raised));
    }
    fmpq_mat_set(C, A);
    while (power--)
        TRY(outcome_of(tl_fmpq_mat_mul(dev, C, C, B)));
    return DONE;
}

static outcome compute(algebra *job, const tl_dense *a, const tl_dense *b, int64_t power) {
    static const tl_dense none;
    put_text(job->facts, "device", tl_device_name(job->dev));
    tl_on_progress(job->dev, begin_exact_progress(), NULL);
    job->start = seconds_now();
    RATIONALS_OF(A, a ? a : &none);
    RATIONALS_OF(B, b);
    RATIONALS(C, a ? a->rows : b->rows, b->cols);
    TRY(a ? multiply(job->dev, C, A, B, power)
          : outcome_of(tl_fmpq_mat_pow(job->dev, C, B, power)));
    stop_clock(job);
    TRY(check_power(job, "the product passes Freivalds's test", a ? A : NULL, B, power, C));
    return report_rationals(job, C);
}

outcome report_exact_power(const request *asked, const tl_dense *a, const tl_dense *b,
                           int64_t power) {
    const double rows = (double)(a && power == 1 ? a->rows : b->rows);
    const double flops = 2 * rows * (double)b->rows * (double)b->cols;
    algebra job = {.asked = asked};
    TRY(open_device(asked->device, flops * (double)power, &job.dev));
    job.facts = json_object_new_object();
    const outcome so_far = compute(&job, a, b, power);
    json_object_put(job.facts);
    return close_device(job.dev, so_far);
}
