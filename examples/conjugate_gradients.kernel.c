#include <tiller/kernel.h>

/* Once the residual is exactly 0, so are all further steps. */
TL_KERNEL(quotient, (i), VAL(float, sign), IN(float, over), IN(float, under), OUT(float, result)) {
    AT(result, i) = AT(under, i) == 0 ? 0 : sign * AT(over, i) / AT(under, i);
}
