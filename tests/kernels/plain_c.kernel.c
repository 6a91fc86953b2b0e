#include "plain_c.h"

TL_KERNEL(evaluate, (k), VAL(float, x), VAL(bool, on), IN(bool, wanted), INOUT(double, results)) {
    if (on && AT(wanted, k))
        AT(results, k) = plain_c(k, x);
}
