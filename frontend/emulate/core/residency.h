/* How much of a launch the GPU holds at once. */
#ifndef FRONTEND_EMULATE_CORE_RESIDENCY_H
#define FRONTEND_EMULATE_CORE_RESIDENCY_H

#include "frontend/emulate/core/work.h"

/* 0, with the cause, if not even one block fits. */
uint32_t launch_blocks_per_sm(const struct launch_request *request, struct error *cause);

uint64_t launch_resident_clusters(const struct launch_request *request);

/* The largest block of this kernel that fits an SM. */
int function_max_threads(const struct CUkern_st *function);

#endif
