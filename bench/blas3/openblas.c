/* OpenBLAS, with its own threads. */
#include "blas3/vendor.h"
#include <dlfcn.h>
#include <stdio.h>

const char vendor_device[] = "cpu";

typedef void fortran_routine(const void *, const void *, const void *, const void *, const void *,
                             const void *, const void *, const void *, const void *, const void *,
                             const void *, const void *, const void *);

void vendor_run(const vendor_call *call, long times) {
    static const double zero[2];
    const routine which = call->routine == GEMMTR ? GEMM : call->routine;
    char name[16];
    snprintf(name, sizeof name, "%c%s_", "sdcz"[call->type - TL_F32], routine_names[which]);
    fortran_routine *run;
    *(void **)&run = dlsym(RTLD_DEFAULT, name);
    const void *one = vendor_one(call->type), *a = call->a.data, *b = call->b.data;
    const void *c = call->c.data;
    const int *m = &call->m, *n = &call->n, *k = &call->k;
    while (times--) {
        if (which == GEMM)
            run("N", "N", m, n, k, one, a, m, b, k, zero, c, m);
        else if (which <= HEMM)
            run("L", "L", m, n, one, a, m, b, m, zero, c, m, NULL);
        else if (which <= HERK)
            run("L", "N", n, k, one, a, n, zero, c, n, NULL, NULL, NULL);
        else if (which <= HER2K)
            run("L", "N", n, k, one, a, n, b, n, zero, c, n, NULL);
        else
            run("L", "L", "N", "N", m, n, one, a, m, c, m, NULL, NULL);
    }
}
