#include "sim/crew.h"

#include "common/host_cache.h"

#include <pthread.h>
#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { LOOKS_BEFORE_YIELD = 2000, YIELDS_BEFORE_SLEEP = 4000 };

struct worker {
    alignas(HOST_LINE_BYTES) atomic_int tasks_left; /* of its own share, which others take too once theirs is done */
    uint32_t index, first_task, task_count;
    struct crew *crew;
    pthread_t thread;
};

struct crew {
    struct worker workers[MAX_WORKERS];
    uint32_t worker_count, started_count, task_count;
    crew_task *task;
    void *context;
    alignas(HOST_LINE_BYTES) atomic_uint round, sleepers;
    alignas(HOST_LINE_BYTES) atomic_uint unfinished_tasks;
    atomic_bool is_dismissed;
    pthread_mutex_t lock;
    pthread_cond_t has_round;
};

static void work(struct crew *crew, uint32_t index)
{
    for (uint32_t i = 0; i < crew->worker_count; i++) {
        struct worker *owner = &crew->workers[(index + i) % crew->worker_count];
        for (int left; atomic_load(&owner->tasks_left) > 0 && (left = atomic_fetch_sub(&owner->tasks_left, 1)) > 0;) {
            crew->task(crew->context, owner->first_task + (uint32_t)left - 1, index);
            atomic_fetch_sub(&crew->unfinished_tasks, 1);
        }
    }
}

/* A call to the system costs more than most waits last. After a while, the thread awaited may need this core. */
static void wait_briefly(int look)
{
    if (look >= LOOKS_BEFORE_YIELD)
        sched_yield();
#if defined(__x86_64__)
    __builtin_ia32_pause();
#endif
}

/* Rounds follow each other closely, so it is worth looking for a while before sleeping. */
static void await_round(struct crew *crew, unsigned seen)
{
    for (int look = 0; look < LOOKS_BEFORE_YIELD + YIELDS_BEFORE_SLEEP; look++) {
        if (atomic_load(&crew->round) != seen)
            return;
        wait_briefly(look);
    }
    pthread_mutex_lock(&crew->lock);
    atomic_fetch_add(&crew->sleepers, 1);
    while (atomic_load(&crew->round) == seen)
        pthread_cond_wait(&crew->has_round, &crew->lock);
    atomic_fetch_sub(&crew->sleepers, 1);
    pthread_mutex_unlock(&crew->lock);
}

static void *run_worker(void *subject)
{
    struct worker *worker = subject;
    struct crew *crew = worker->crew;
    for (;;) {
        unsigned seen = atomic_load(&crew->round);
        if (atomic_load(&crew->is_dismissed))
            return NULL;
        work(crew, worker->index);
        await_round(crew, seen);
    }
}

struct crew *crew_create(uint32_t worker_count, uint32_t task_count, void *context)
{
    struct crew *crew = aligned_alloc(alignof(struct crew), sizeof *crew);
    if (!crew)
        return NULL;
    memset(crew, 0, sizeof *crew);
    crew->worker_count = worker_count;
    crew->started_count = 1;
    crew->task_count = task_count;
    crew->context = context;
    pthread_mutex_init(&crew->lock, NULL);
    pthread_cond_init(&crew->has_round, NULL);
    for (uint32_t i = 0; i < worker_count; i++) {
        struct worker *worker = &crew->workers[i];
        worker->index = i;
        worker->crew = crew;
        worker->first_task = i * task_count / worker_count;
        worker->task_count = (i + 1) * task_count / worker_count - worker->first_task;
    }
    return crew;
}

static void announce_round(struct crew *crew)
{
    atomic_fetch_add(&crew->round, 1);
    if (!atomic_load(&crew->sleepers))
        return;
    pthread_mutex_lock(&crew->lock);
    pthread_cond_broadcast(&crew->has_round);
    pthread_mutex_unlock(&crew->lock);
}

void crew_destroy(struct crew *crew)
{
    if (!crew)
        return;
    atomic_store(&crew->is_dismissed, true);
    announce_round(crew);
    for (uint32_t i = 1; i < crew->started_count; i++)
        pthread_join(crew->workers[i].thread, NULL);
    pthread_mutex_destroy(&crew->lock);
    pthread_cond_destroy(&crew->has_round);
    free(crew);
}

/* The share of a thread that could not be started is taken by the others. */
static void start_threads(struct crew *crew)
{
    for (; crew->started_count < crew->worker_count; crew->started_count++) {
        struct worker *worker = &crew->workers[crew->started_count];
        if (pthread_create(&worker->thread, NULL, run_worker, worker))
            return;
    }
}

void crew_run(struct crew *crew, crew_task *task, void (*prelude)(void *context))
{
    if (!atomic_load(&crew->round))
        start_threads(crew);
    crew->task = task;
    atomic_store(&crew->unfinished_tasks, crew->task_count);
    for (uint32_t i = 0; i < crew->worker_count; i++)
        atomic_store(&crew->workers[i].tasks_left, (int)crew->workers[i].task_count);
    announce_round(crew);
    if (prelude)
        prelude(crew->context);
    work(crew, 0);
    for (int look = 0; atomic_load(&crew->unfinished_tasks); look += look < LOOKS_BEFORE_YIELD)
        wait_briefly(look);
}
