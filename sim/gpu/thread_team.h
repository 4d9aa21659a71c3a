/* Threads that share out a round of tasks. The caller works too, and never waits for a thread that has taken none. */
#ifndef SIM_GPU_THREAD_TEAM_H
#define SIM_GPU_THREAD_TEAM_H

#include <stdint.h>

enum { MAX_WORKERS = 64 };

struct thread_team;
typedef void team_task(void *context, uint32_t task, uint32_t worker);

/* Workers are numbered from 0, the caller. NULL when memory ran out. Threads start with the first round. */
struct thread_team *thread_team_create(uint32_t worker_count, uint32_t task_count, void *context);
void thread_team_destroy(struct thread_team *team);

/* Runs every task once. A worker mostly gets the same ones each round, so their data stays in its caches. The caller
 * first runs `prelude`, unless that is NULL, and the others take over its share meanwhile. */
void thread_team_run(struct thread_team *team, team_task *task, void (*prelude)(void *context));

#endif
