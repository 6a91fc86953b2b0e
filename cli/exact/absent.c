/* Takes the place of this folder in a build without FLINT. */
#include "exact/exact.h"

static outcome refuse(const char *instead) {
    return fail(BAD_INPUT,
                "this needs FLINT, which tiller was built without; install libflint-dev and build "
                "again, or %s",
                instead);
}

static outcome refuse_exact(algebra *job) {
    (void)job;
    return refuse("say --type d for a rounded answer, or --mod P for one modulo P");
}

#define REFUSES(name) outcome name(algebra *job) __attribute__((alias("refuse_exact")))
REFUSES(report_exact_det);
REFUSES(report_exact_rank);
REFUSES(report_exact_echelon);
REFUSES(report_exact_rref);
REFUSES(report_exact_nullspace);
REFUSES(report_exact_solution);
REFUSES(report_exact_inv);
REFUSES(report_exact_charpoly);

outcome report_exact_power(const request *asked, const tl_dense *a, const tl_dense *b,
                           int64_t power) {
    (void)asked, (void)a, (void)b, (void)power;
    return refuse_exact(NULL);
}

outcome report_eigenvalues(algebra *job, const char *vectors_path) {
    (void)job, (void)vectors_path;
    return refuse("say --type d for rounded eigenvalues");
}

/* They keep their value as they are. */
void reduce_long_fractions(tl_dense *matrix) {
    (void)matrix;
}
