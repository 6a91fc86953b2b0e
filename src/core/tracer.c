#include "core/tracer.h"
#include "core/lock.h"
#include "core/workers.h"
#include <stdio.h>
#include <stdlib.h>

enum { MOST_PENDING = 4096, MOST_DEPTH = 32 };

typedef struct pending {
    struct pending *next;
    tl_span span;
    void *event;
    char name[256], variant[48], track[32];
} pending;

typedef struct tl_tracer {
    tl_device *device;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    pending *first, *last;
    int count;
    bool stopping;
    double last_end[MOST_DEPTH];
} tl_tracer;

/* A call starts when it is given to the device, or when the one before it ends. */
static void write_when_done(tl_tracer *tracer, pending *call) {
    tracer->device->backend->wait_event(tracer->device, call->event);
    tracer->device->backend->release_event(tracer->device, call->event);
    const int depth = TL_MIN(call->span.depth, MOST_DEPTH - 1);
    for (int level = 0; level <= depth; level++)
        call->span.start = TL_MAX(call->span.start, tracer->last_end[level]);
    tracer->last_end[depth] = call->span.end = tl_now();
    tl_trace_span(&call->span);
}

static void *watch(void *context) {
    tl_tracer *tracer = context;
    pthread_mutex_lock(&tracer->lock);
    while (tracer->first || !tracer->stopping) {
        pending *call = tracer->first;
        if (!call) {
            pthread_cond_wait(&tracer->changed, &tracer->lock);
            continue;
        }
        pthread_mutex_unlock(&tracer->lock);
        write_when_done(tracer, call);
        pthread_mutex_lock(&tracer->lock);
        tracer->first = call->next;
        tracer->count--;
        free(call);
        pthread_cond_broadcast(&tracer->changed);
    }
    pthread_mutex_unlock(&tracer->lock);
    return NULL;
}

static tl_tracer *tracer_of(tl_ctrl *dev) {
    if (dev->tracer)
        return dev->tracer;
    tl_tracer *tracer = malloc(sizeof *tracer);
    if (!tracer)
        return NULL;
    *tracer = (tl_tracer){.device = dev->queue.device,
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .changed = PTHREAD_COND_INITIALIZER};
    if (!tl_start_thread(&tracer->thread, NULL, watch, tracer)) {
        free(tracer);
        return NULL;
    }
    tl_lock();
    dev->tracer = tracer;
    tl_unlock();
    return tracer;
}

void tl_trace_on_stream(tl_ctrl *dev, const tl_span *span) {
    tl_tracer *tracer = tracer_of(dev);
    pending *call = tracer ? calloc(1, sizeof *call) : NULL;
    if (!call || dev->queue.device->backend->record_event(&dev->queue, &call->event) != TL_OK) {
        free(call);
        tl_trace_span(span); /* with the time that the launch took */
        return;
    }
    call->span = *span;
    snprintf(call->name, sizeof call->name, "%s", span->name);
    snprintf(call->variant, sizeof call->variant, "%s", span->variant);
    snprintf(call->track, sizeof call->track, "%s", span->track);
    call->span.name = call->name;
    call->span.variant = call->variant;
    call->span.track = call->track;
    pthread_mutex_lock(&tracer->lock);
    while (tracer->count >= MOST_PENDING)
        pthread_cond_wait(&tracer->changed, &tracer->lock);
    *(tracer->first ? &tracer->last->next : &tracer->first) = call;
    tracer->last = call;
    tracer->count++;
    pthread_cond_broadcast(&tracer->changed);
    pthread_mutex_unlock(&tracer->lock);
}

void tl_drain_tracer(tl_tracer *tracer) {
    pthread_mutex_lock(&tracer->lock);
    /* Bounded, since other threads may go on adding calls. */
    for (int left = 2 * tracer->count; tracer->first && left > 0; left--)
        pthread_cond_wait(&tracer->changed, &tracer->lock);
    pthread_mutex_unlock(&tracer->lock);
}

void tl_stop_tracer(tl_tracer *tracer) {
    pthread_mutex_lock(&tracer->lock);
    tracer->stopping = true;
    pthread_cond_broadcast(&tracer->changed);
    pthread_mutex_unlock(&tracer->lock);
    pthread_join(tracer->thread, NULL);
    free(tracer);
}
