/* Each thread reads its own share of the rings, so warps need no locks. */
#include "frontend/capture/drain.h"

#include <sched.h>
#include <signal.h>
#include <string.h>
#include <time.h>

enum { FIRST_PAUSE_NS = 10000, LONGEST_PAUSE_NS = 320000 };

/* Polls wait for the signal ring, and it is small, so the first thread comes back to it often. */
static bool read_share(const struct drain_thread *share)
{
    const struct drain *drain = share->drain;
    bool has_read = false;
    for (uint32_t ring = share->first_ring; ring < decoder_ring_count(drain->decoder); ring += drain->planned_count) {
        if (share->first_ring == 0)
            has_read |= decoder_read_ring(drain->decoder, drain->signal_ring);
        has_read |= decoder_read_ring(drain->decoder, ring);
    }
    return has_read;
}

static void *keep_reading(void *argument)
{
    const struct drain_thread *share = argument;
    for (long pause_ns = FIRST_PAUSE_NS;;) {
        bool has_ended = share->drain->kernel_has_ended;
        if (read_share(share)) {
            pause_ns = FIRST_PAUSE_NS;
            continue;
        }
        if (has_ended)
            return NULL;
        nanosleep(&(struct timespec){.tv_nsec = pause_ns}, NULL);
        pause_ns = (long)min_u64(2 * pause_ns, LONGEST_PAUSE_NS);
    }
}

static uint32_t core_count(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint32_t)CPU_COUNT(&cores) : 1;
}

/* The threads take none of the program's signals. */
bool drain_start(struct drain *drain, struct decoder *decoder, const struct rings *rings, struct error *error)
{
    uint32_t count = (uint32_t)min_u64(min_u64(core_count(), MAX_DRAIN_THREADS), decoder_ring_count(decoder));
    *drain = (struct drain){decoder, rings->layout.count, .planned_count = count};
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int status = 0;
    while (status == 0 && drain->started_count < count) {
        struct drain_thread *share = &drain->threads[drain->started_count];
        *share = (struct drain_thread){drain, .first_ring = drain->started_count};
        status = pthread_create(&share->thread, NULL, keep_reading, share);
        drain->started_count += status == 0;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (status != 0)
        drain_stop(drain);
    return status == 0 || fail(error, "no thread could be started (%s)", strerror(status));
}

void drain_stop(struct drain *drain)
{
    drain->kernel_has_ended = true;
    for (uint32_t i = 0; i < drain->started_count; i++)
        pthread_join(drain->threads[i].thread, NULL);
}
