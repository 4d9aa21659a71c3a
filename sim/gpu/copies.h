/* Copies and memsets take a time by formula, and leave their lines in L2. */
#ifndef SIM_GPU_COPIES_H
#define SIM_GPU_COPIES_H

#include "sim/memory/l2.h"
#include "traces/operation.h"

/* Memsets and copies within the GPU are kernels of the driver's. With one copy engine, ENGINE_IN serves both ways. */
enum engine { ENGINE_IN, ENGINE_OUT, ENGINE_SMS, COPY_ENGINES };

/* Copies of one engine take turns. */
enum engine copy_engine(const struct arch *arch, const struct copy *copy);
/* For a copy that starts at `start_ns`, given until when each engine is busy. */
double copy_ns(const struct arch *arch, const struct copy *copy, double start_ns, const double free_ns[COPY_ENGINES]);
void copy_leave_lines(const struct arch *arch, const struct copy *copy, struct l2 *l2);

#endif
