/* Keeping several primes in flight on one device. */
#include "exact/primes.h"
#include "exact/route.h"
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <tiller/io.h>
#include <unistd.h>

enum { MOST_IN_FLIGHT = 8 };

typedef struct {
    const char *device;
    tl_prime_work *work;
    void *job;
    slong count;
    _Atomic slong next;
    _Atomic tl_status status;
    char message[TL_MESSAGE_BYTES];
} flight;

static void note_failure(flight *all, tl_status status) {
    tl_status none = TL_OK;
    if (status != TL_OK && atomic_compare_exchange_strong(&all->status, &none, status))
        snprintf(all->message, sizeof all->message, "%s", tl_error());
}

static void take_primes(flight *all, tl_ctrl *dev) {
    for (slong index; all->status == TL_OK && (index = all->next++) < all->count;) {
        note_failure(all,
                     tl_report_stage(dev, "exact: primes", (double)index / (double)all->count));
        if (all->status == TL_OK)
            note_failure(all, all->work(all->job, dev, index));
    }
}

/* If no further controller opens, the others do its share. */
static void *assist(void *context) {
    flight *all = context;
    tl_ctrl *dev = tl_open(all->device);
    if (tl_ctrl_status(dev) == TL_OK) {
        take_primes(all, dev);
        note_failure(all, tl_wait(dev));
    }
    tl_close(dev);
    return NULL;
}

/* Together they take at most a quarter of the device's memory, and of the host's. */
static slong how_many(tl_ctrl *dev, slong count, double bytes) {
    tl_device_info info;
    if (count < 2 || tl_is_cpu(dev) || tl_describe(dev, &info) != TL_OK)
        return 1;
    const double fitting = (double)TL_MIN(info.memory, tl_usable_memory()) / 4 / bytes;
    const slong wanted = TL_MIN(count, TL_MIN(MOST_IN_FLIGHT, sysconf(_SC_NPROCESSORS_ONLN)));
    return (slong)TL_MIN(fitting, (double)wanted);
}

tl_status tl_for_each_prime(tl_ctrl *dev, slong count, double bytes, tl_prime_work *work,
                            void *job) {
    flight all = {.device = tl_device_name(dev), .work = work, .job = job, .count = count};
    pthread_t threads[MOST_IN_FLIGHT];
    slong started = 0;
    TL_TRY(tl_ctrl_status(dev));
    for (slong wanted = how_many(dev, count, bytes); wanted > 1; wanted--)
        started += pthread_create(&threads[started], NULL, assist, &all) == 0;
    take_primes(&all, dev);
    while (started)
        pthread_join(threads[--started], NULL);
    return all.status == TL_OK ? TL_OK : tl_fail(all.status, "%s", all.message);
}
