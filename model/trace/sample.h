/* A launch as seen in a few of its blocks: what a block asks of its SM, and how long it would take alone
 * there. Instructions are decoded, and lanes coalesced, by the simulator's code. */
#ifndef MODEL_TRACE_SAMPLE_H
#define MODEL_TRACE_SAMPLE_H

#include "archs/occupancy.h"
#include "decode/coalescer.h"
#include "decode/program.h"
#include "decode/sizing.h"
#include "traces/reader.h"

/* Times are kept twice, until the share of misses is known: as if every access that leaves L1 hit in L2, and missed. */
enum { IF_HITS, IF_MISSES, OUTCOMES };

/* Sums over the whole grid, scaled up from the sampled blocks. Cycles are an SM's. */
struct launch_sample {
    struct occupancy occupancy;
    struct sizing sizing;
    double blocks;
    double instructions, lane_instructions, issue_cycles;
    double pipe_cycles[PIPE_COUNT], l1_cycles;
    const char *keys[LIMITER_COUNT]; /* that set the bounds of the pipes */
    double alone_cycles[OUTCOMES], longest_cycles[OUTCOMES];
    double longest_instructions; /* of a sampled block */
    double counters[COUNTER_COUNT];
};

struct sampler;

struct sampler *sampler_create(const struct arch *arch);
void sampler_free(struct sampler *sampler);

/* `sample` starts zeroed. */
bool sample_launch(struct sampler *sampler, struct trace *trace, uint32_t operation, const struct program *program,
                   struct launch_sample *sample, struct error *error);

#endif
