/* Copies and memsets take a time by formula, and leave their lines in L2. */
#ifndef SIM_GPU_COPIES_H
#define SIM_GPU_COPIES_H

#include "sim/memory/l2.h"
#include "traces/operation.h"

enum { COPY_ENGINES = 3 };

/* Copies of one engine take turns. */
unsigned copy_engine(const struct arch *arch, const struct copy *copy);
double copy_ns(const struct arch *arch, const struct copy *copy);
void copy_leave_lines(const struct arch *arch, const struct copy *copy, struct l2 *l2);

#endif
