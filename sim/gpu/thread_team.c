#include "sim/gpu/thread_team.h"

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
    struct thread_team *team;
    pthread_t thread;
};

struct thread_team {
    struct worker workers[MAX_WORKERS];
    uint32_t worker_count, started_count, task_count;
    team_task *task;
    void *context;
    alignas(HOST_LINE_BYTES) atomic_uint round, sleepers;
    alignas(HOST_LINE_BYTES) atomic_uint unfinished_tasks;
    atomic_bool is_dismissed;
    pthread_mutex_t lock;
    pthread_cond_t has_round;
};

static void work(struct thread_team *team, uint32_t index)
{
    for (uint32_t i = 0; i < team->worker_count; i++) {
        struct worker *owner = &team->workers[(index + i) % team->worker_count];
        for (int left; atomic_load(&owner->tasks_left) > 0 && (left = atomic_fetch_sub(&owner->tasks_left, 1)) > 0;) {
            team->task(team->context, owner->first_task + (uint32_t)left - 1, index);
            atomic_fetch_sub(&team->unfinished_tasks, 1);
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
static void await_round(struct thread_team *team, unsigned seen)
{
    for (int look = 0; look < LOOKS_BEFORE_YIELD + YIELDS_BEFORE_SLEEP; look++) {
        if (atomic_load(&team->round) != seen)
            return;
        wait_briefly(look);
    }
    pthread_mutex_lock(&team->lock);
    atomic_fetch_add(&team->sleepers, 1);
    while (atomic_load(&team->round) == seen)
        pthread_cond_wait(&team->has_round, &team->lock);
    atomic_fetch_sub(&team->sleepers, 1);
    pthread_mutex_unlock(&team->lock);
}

static void *run_worker(void *subject)
{
    struct worker *worker = subject;
    struct thread_team *team = worker->team;
    for (;;) {
        unsigned seen = atomic_load(&team->round);
        if (atomic_load(&team->is_dismissed))
            return NULL;
        work(team, worker->index);
        await_round(team, seen);
    }
}

struct thread_team *thread_team_create(uint32_t worker_count, uint32_t task_count, void *context)
{
    struct thread_team *team = aligned_alloc(alignof(struct thread_team), sizeof *team);
    if (!team)
        return NULL;
    memset(team, 0, sizeof *team);
    team->worker_count = worker_count;
    team->started_count = 1;
    team->task_count = task_count;
    team->context = context;
    pthread_mutex_init(&team->lock, NULL);
    pthread_cond_init(&team->has_round, NULL);
    for (uint32_t i = 0; i < worker_count; i++) {
        struct worker *worker = &team->workers[i];
        worker->index = i;
        worker->team = team;
        worker->first_task = i * task_count / worker_count;
        worker->task_count = (i + 1) * task_count / worker_count - worker->first_task;
    }
    return team;
}

static void announce_round(struct thread_team *team)
{
    atomic_fetch_add(&team->round, 1);
    if (!atomic_load(&team->sleepers))
        return;
    pthread_mutex_lock(&team->lock);
    pthread_cond_broadcast(&team->has_round);
    pthread_mutex_unlock(&team->lock);
}

void thread_team_destroy(struct thread_team *team)
{
    if (!team)
        return;
    atomic_store(&team->is_dismissed, true);
    announce_round(team);
    for (uint32_t i = 1; i < team->started_count; i++)
        pthread_join(team->workers[i].thread, NULL);
    pthread_mutex_destroy(&team->lock);
    pthread_cond_destroy(&team->has_round);
    free(team);
}

/* The share of a thread that could not be started is taken by the others. */
static void start_threads(struct thread_team *team)
{
    for (; team->started_count < team->worker_count; team->started_count++) {
        struct worker *worker = &team->workers[team->started_count];
        if (pthread_create(&worker->thread, NULL, run_worker, worker))
            return;
    }
}

void thread_team_run(struct thread_team *team, team_task *task, void (*prelude)(void *context))
{
    if (!atomic_load(&team->round))
        start_threads(team);
    team->task = task;
    atomic_store(&team->unfinished_tasks, team->task_count);
    for (uint32_t i = 0; i < team->worker_count; i++)
        atomic_store(&team->workers[i].tasks_left, (int)team->workers[i].task_count);
    announce_round(team);
    if (prelude)
        prelude(team->context);
    work(team, 0);
    for (int look = 0; atomic_load(&team->unfinished_tasks); look += look < LOOKS_BEFORE_YIELD)
        wait_briefly(look);
}
