/* Threads that keep the rings empty while a kernel runs. */
#ifndef FRONTEND_CAPTURE_DRAIN_H
#define FRONTEND_CAPTURE_DRAIN_H

#include "frontend/capture/decoder.h"

#include <pthread.h>
#include <stdatomic.h>

enum { MAX_DRAIN_THREADS = 32 };

struct drain_thread {
    struct drain *drain;
    pthread_t thread;
    uint32_t first_ring;
};

struct drain {
    struct decoder *decoder;
    uint32_t signal_ring;
    uint32_t planned_count, started_count;
    atomic_bool kernel_has_ended;
    struct drain_thread threads[MAX_DRAIN_THREADS];
};

bool drain_start(struct drain *drain, struct decoder *decoder, const struct rings *rings, struct error *error);

/* Once the kernel has ended. */
void drain_stop(struct drain *drain);

#endif
