/* The thread pool: runs independent jobs, such as simulations, on several threads. */
#ifndef COMMON_JOBS_H
#define COMMON_JOBS_H

#include "common/array.h"

#include <stdint.h>

struct job {
    void (*run)(void *subject);
    void *subject;
    uint64_t size; /* how long it runs, in any unit that the jobs of a list share, such as warp instructions */
};

struct job_list {
    ARRAY(struct job) jobs;
};

/* Runs and frees the jobs. `report_progress` may be NULL; it gets the share of their sizes that is done after each job,
 * and is never called twice at once. */
void jobs_run(struct job_list *list, unsigned threads, void (*report_progress)(double done));

#endif
