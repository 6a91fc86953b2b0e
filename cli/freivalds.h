/* Tests of a product on the host, which share no code with the product itself. */
#ifndef TILLER_CLI_FREIVALDS_H
#define TILLER_CLI_FREIVALDS_H

#include "messages.h"
#include <tiller/io.h>

/* Tests C = A * B, of one float or modular type, with random vectors. It passes whatever any order
 * of summation may give. worst is raised to the largest error, as a fraction of its bound. A wrong
 * or overflowed product is NO_ANSWER. */
outcome check_product(const tl_dense *a, const tl_dense *b, const tl_dense *c, double *worst);

/* What check_product does modulo p. A wrong product passes with a chance below 2^-40. */
outcome check_modular_product(const tl_dense *a, const tl_dense *b, const tl_dense *c);

#endif
