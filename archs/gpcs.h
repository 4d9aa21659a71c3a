/* How a GPU's SMs are grouped into GPCs. A GPC has one port to L2, and a cluster of blocks must lie within one. */
#ifndef ARCHS_GPCS_H
#define ARCHS_GPCS_H

#include "archs/arch.h"

enum { SMS_PER_TPC = 2 };

struct gpc_layout {
    uint32_t sm_count, gpc_count;
    struct number_list given_sizes; /* one for each GPC, or one for all; empty if the GPCs are even */
    uint32_t step_sms;              /* by which even GPCs may differ */
};

/* A list that adds up to sm.count is kept, and so is one size for all. Any other describes a chip with another count,
 * so only its largest GPC carries over: the SMs are spread evenly over the fewest GPCs of that size. */
struct gpc_layout gpc_layout_of(const struct arch *arch);

/* `most_sms` is a multiple of `step_sms`. */
struct gpc_layout even_gpc_layout(uint32_t sm_count, uint32_t most_sms, uint32_t step_sms);

static inline bool gpcs_are_even(const struct gpc_layout *layout)
{
    return !layout->given_sizes.count;
}

uint32_t gpc_size(const struct gpc_layout *layout, uint32_t gpc);
uint32_t largest_gpc_size(const struct gpc_layout *layout);

/* The L2 partition of the SM at `place` in a GPC. */
uint32_t gpc_partition(const struct gpc_layout *layout, uint32_t partitions, uint32_t gpc, uint32_t place);

/* How many clusters the GPU holds at once. */
uint64_t resident_clusters(const struct gpc_layout *layout, uint64_t cluster_blocks, uint64_t blocks_per_sm);

#endif
