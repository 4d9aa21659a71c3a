/* Runs a sweep's points as a Slurm job array, each task being this command again with --part. */
#ifndef CLI_SWEEP_SLURM_H
#define CLI_SWEEP_SLURM_H

#include "cli/arguments.h"

/* Returns when every task has ended, well or not: the points' files tell which. */
bool slurm_run(const struct arguments *arguments, const char *state_folder, uint64_t task_count, struct error *error);

#endif
