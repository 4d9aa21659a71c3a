/* Runs a sweep's points as a Slurm job array, each task being this command again with --part. */
#ifndef CLI_SWEEP_SLURM_H
#define CLI_SWEEP_SLURM_H

#include "cli/study.h"
#include "cli/sweep/reruns.h"
#include "cli/sweep/state.h"

/* Returns when every task has ended, well or not: the points' files tell which. */
bool slurm_run(const struct arguments *arguments, const struct study *study, const struct reruns *reruns,
               const struct state *state, uint64_t task_count, struct error *error);

#endif
