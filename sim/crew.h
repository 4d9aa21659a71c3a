/* Threads that share out a round of tasks. The caller works too, and never waits for a thread that has taken none. */
#ifndef SIM_CREW_H
#define SIM_CREW_H

#include <stdint.h>

enum { MAX_WORKERS = 64 };

struct crew;
typedef void crew_task(void *context, uint32_t task, uint32_t worker);

/* Workers are numbered from 0, the caller. NULL when memory ran out. Threads start with the first round. */
struct crew *crew_create(uint32_t worker_count, uint32_t task_count, void *context);
void crew_destroy(struct crew *crew);

/* Runs every task once. A worker mostly gets the same ones each round, so their data stays in its caches. The caller
 * first runs `prelude`, unless that is NULL, and the others take over its share meanwhile. */
void crew_run(struct crew *crew, crew_task *task, void (*prelude)(void *context));

#endif
