#include "plain_c.h"

TL_KERNEL(evaluate, (k), VAL(float, x), IN(bool, wanted), INOUT(double, results)) {
    if (AT(wanted, k))
        AT(results, k) = plain_c(k, x);
}
