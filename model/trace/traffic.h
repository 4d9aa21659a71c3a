/* What a launch asks of the memory behind L1, from the addresses of all its blocks. */
#ifndef MODEL_TRACE_TRAFFIC_H
#define MODEL_TRACE_TRAFFIC_H

#include "model/trace/sample.h"
#include "model/trace/sampled_caches.h"

struct launch_traffic {
    struct memory_traffic traffic;
    double longest_block_instructions;
    const char *atomic_key; /* that sets the time of its atomics */
};

/* Takes a sampled launch through its GPU's caches, which it leaves as the launch does. */
bool follow_traffic(struct sampler *sampler, struct sampled_caches *caches, struct trace *trace, uint32_t operation,
                    const struct program *program, const struct launch_sample *sample, struct launch_traffic *outcome,
                    struct error *error);

#endif
