#include <tiller/kernel.h>

TL_KERNEL_FOR(trap, cuda, (i), OUT(float, x)) {
    AT(x, i) = 1;
#ifdef TL_FOR_CUDA
    __trap();
#endif
}
