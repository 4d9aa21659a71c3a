/* A launch as seen in a few of its blocks: what a block asks of each resource, how long it would take alone, and which
 * memory it touches. Instructions are decoded, and lanes coalesced, by the simulator's code. */
#ifndef MODEL_TRACE_SAMPLE_H
#define MODEL_TRACE_SAMPLE_H

#include "archs/occupancy.h"
#include "decode/coalescer.h"
#include "decode/program.h"
#include "decode/sizing.h"
#include "traces/reader.h"

/* Times are kept twice, until the share of misses is known: as if every access that leaves L1 hit in L2, and missed. */
enum { IF_HITS, IF_MISSES, OUTCOMES };

/* Addresses that some instructions touch, and how many bytes blocks find new to them there, summed over blocks. */
struct region {
    uint64_t first, end;
    double read_bytes, written_bytes, atomic_ns;
    double lines, partial_bytes; /* that hold those bytes; and sectors that a store only partly fills */
    double scattered_bytes;      /* by lanes that follow no pattern */
};

/* Sums over the whole grid, scaled up from the sampled blocks. Cycles are an SM's. */
struct launch_sample {
    struct occupancy occupancy;
    struct sizing sizing;
    double blocks;
    double instructions, lane_instructions, issue_cycles;
    double pipe_cycles[PIPE_COUNT], l1_cycles;
    const char *keys[LIMITER_COUNT]; /* that set the bounds of the pipes and of atomics */
    double alone_cycles[OUTCOMES], longest_cycles[OUTCOMES];
    double l2_read_bytes, l2_written_bytes, l2_requests, l2_partial_writes;
    double counters[COUNTER_COUNT];
    ARRAY(struct region) regions; /* disjoint */
};

struct sampler;

struct sampler *sampler_create(const struct arch *arch);
void sampler_free(struct sampler *sampler);

/* `sample` starts zeroed, and its regions need freeing even after a failure. */
bool sample_launch(struct sampler *sampler, struct trace *trace, uint32_t operation, const struct program *program,
                   struct launch_sample *sample, struct error *error);

#endif
