#include "sim/tally.h"

#include "common/numbers.h"

#include <math.h>

static void add_count(uint64_t *sum, uint64_t part, double weight)
{
    *sum += weight == 1 ? part : (uint64_t)fmin((double)part * weight + 0.5, 0x1p63);
}

void tally_add(struct tally *sum, const struct tally *part, double weight)
{
    for (unsigned i = 0; i < COUNTER_COUNT; i++)
        add_count(&sum->counts[i], part->counts[i], weight);
    for (unsigned i = 0; i < PIPE_COUNT; i++)
        add_count(&sum->pipe_ticks[i], part->pipe_ticks[i], weight);
    add_count(&sum->lane_instructions, part->lane_instructions, weight);
    add_count(&sum->warp_cycles, part->warp_cycles, weight);
    add_count(&sum->sm_cycles, part->sm_cycles, weight);
    add_count(&sum->l1_ticks, part->l1_ticks, weight);
    add_count(&sum->port_read_ticks, part->port_read_ticks, weight);
    add_count(&sum->port_write_ticks, part->port_write_ticks, weight);
    sum->gpc_read_ns += part->gpc_read_ns * weight;
    sum->gpc_write_ns += part->gpc_write_ns * weight;
    sum->l2_ns += part->l2_ns * weight;
    sum->l2_write_ns += part->l2_write_ns * weight;
    sum->link_ns += part->link_ns * weight;
    sum->dram_ns += part->dram_ns * weight;
    sum->activate_ns += part->activate_ns * weight;
    for (unsigned i = 0; i < ATOMIC_TALLY_SLOTS; i++)
        sum->atomic_ns[i] += part->atomic_ns[i] * weight;
    for (unsigned i = 0; i < SM_CAUSE_COUNT; i++)
        add_count(&sum->cause_ticks[i], part->cause_ticks[i], weight);
    for (unsigned i = 0; i < L2_CAUSE_COUNT; i++)
        sum->cause_ns[i] += part->cause_ns[i] * weight;
    sum->open_requests += part->open_requests;
    sum->last_write_cycle = max_u64(sum->last_write_cycle, part->last_write_cycle);
}
