/* What the planners of memory-bound kernels share. */
#ifndef MODEL_STREAMS_H
#define MODEL_STREAMS_H

#include "model/planners.h"

enum { INSTRUCTIONS_PER_ACCESS = 4 };

double resident_blocks(const struct arch *arch, double threads);
double issue_cycles(const struct arch *arch, double thread_instructions);

/* Adds the task's arithmetic, given per element, and its DRAM traffic. */
void add_arithmetic(const struct task *task, double instructions, double special, struct work *work);

#endif
