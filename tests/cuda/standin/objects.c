/* The lock, handles, and failures that tests ask for. */
#include "standin.h"
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct header {
    struct header *next;
    CUcontext context;
} header;

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static header *objects[STANDIN_KINDS];
static int live_objects, calls_until_failure;

void standin_misuse(const char *function, const char *rule) {
    fprintf(stderr, "CUDA stand-in: %s requires %s\n", function, rule);
    abort();
}

int standin_lock(void) {
    return pthread_mutex_lock(&lock);
}

void standin_unlock(const int *held) {
    (void)held;
    pthread_mutex_unlock(&lock);
}

CUresult standin_failure(const char *function) {
    const struct CUctx_st *context = standin_context(function);
    if (calls_until_failure > 0 && --calls_until_failure == 0)
        return CUDA_ERROR_OUT_OF_MEMORY;
    return context->fault;
}

int standin_fail_call(int nth) {
    LOCKED;
    const int left = calls_until_failure;
    calls_until_failure = nth;
    return left;
}

int standin_live_objects(void) {
    LOCKED;
    return live_objects;
}

void *standin_create(standin_kind kind, size_t size) {
    header *created = calloc(1, sizeof *created + size);
    REQUIRE(created);
    *created = (header){objects[kind], standin_context(__func__)};
    objects[kind] = created;
    live_objects++;
    return created + 1;
}

static header **link_to(standin_kind kind, const void *object) {
    header **link = &objects[kind];
    while (*link && *link + 1 != object)
        link = &(*link)->next;
    return link;
}

CUcontext standin_owner(standin_kind kind, const void *object) {
    const header *found = *link_to(kind, object);
    return found ? found->context : NULL;
}

void standin_destroy(standin_kind kind, void *object) {
    header **link = link_to(kind, object), *found = *link;
    REQUIRE(found && found->context == standin_context(__func__));
    *link = found->next;
    live_objects--;
    free(found);
}

void *standin_next(standin_kind kind, void *previous) {
    header *next = previous ? ((header *)previous - 1)->next : objects[kind];
    return next ? next + 1 : NULL;
}
