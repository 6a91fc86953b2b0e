/* Tiller's own declarations of cuSOLVER, beside the toolkit's. */
#include "backend/cuda/lapack.h"
#include "declarations.h"
#include "support/test.h"
#include <cuda.h>
#include <cusolverDn.h>

#if CUDA_VERSION >= 12080
#define EVERY_FUNCTION(X) TL_CUSOLVER_FUNCTIONS(X) TL_CUSOLVER_GEEV(X)
#else
#define EVERY_FUNCTION(X) TL_CUSOLVER_FUNCTIONS(X)
#endif

TL_CUSOLVER_CONSTANTS(SAME_VALUE)
EVERY_FUNCTION(SAME_PROTOTYPE)

static void the_real_library_has_every_symbol(void **state) {
    (void)state;
    struct {
        EVERY_FUNCTION(TL_POINTER_AS)
    } table;
    EVERY_FUNCTION(NOT_RENAMED)
    assert_ok(tl_load_library(REAL_CUSOLVER, NULL, EVERY_FUNCTION(TL_SYMBOL_NAME), &table));
}

int main(void) {
    const struct CMUnitTest tests[] = {PLAIN_TEST(the_real_library_has_every_symbol)};
    return RUN_TESTS(tests);
}
