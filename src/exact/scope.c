#include "exact/scope.h"

void *tl_zeros(slong count, size_t size) {
    return calloc((size_t)count + 1, size);
}

void tl_end_words(void *variable) {
    free(*(void **)variable);
}
