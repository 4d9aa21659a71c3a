/* Runs independent simulations on several threads. */
#ifndef VALIDATE_JOBS_H
#define VALIDATE_JOBS_H

#include "common/array.h"

#include <stdint.h>

struct job {
    void (*run)(void *subject);
    void *subject;
    uint64_t warp_instructions;
};

struct job_list {
    ARRAY(struct job) jobs;
};

/* Runs and frees the jobs. `report_progress` may be NULL; it gets the share of warp instructions done after each job,
 * and is never called twice at once. */
void jobs_run(struct job_list *list, unsigned threads, void (*report_progress)(double done));

#endif
