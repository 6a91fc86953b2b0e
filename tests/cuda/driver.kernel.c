#include <tiller/kernel.h>

#if TL_HOST
TL_KERNEL(host_only, (i), OUT(float, x)) {
    AT(x, i) = 1;
}
#endif

TL_KERNEL_FOR(trap, cuda, (i), OUT(float, x)) {
    AT(x, i) = 1;
#ifdef TL_FOR_CUDA
    __trap();
#endif
}
