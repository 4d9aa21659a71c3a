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
    sum->passed_warp_cycles += part->passed_warp_cycles;
    for (unsigned i = 0; i < TRAFFIC_COUNT; i++)
        sum->passed_traffic[i] += part->passed_traffic[i];
    sum->open_requests += part->open_requests;
    sum->last_write_cycle = max_u64(sum->last_write_cycle, part->last_write_cycle);
}

static double counter_growth(enum counter counter, const struct tally_growth *growth, double mixed)
{
    switch (counter) {
    case COUNTER_INSTRUCTIONS:
        return 0;
    case COUNTER_L1_LOAD_REQUESTS:
    case COUNTER_L1_LOAD_SECTORS:
    case COUNTER_L2_READ_SECTORS:
    case COUNTER_DRAM_READ_BYTES:
        return growth->traffic[TRAFFIC_LOAD];
    case COUNTER_L1_STORE_REQUESTS:
    case COUNTER_L1_STORE_SECTORS:
    case COUNTER_L2_WRITE_SECTORS:
    case COUNTER_DRAM_WRITE_BYTES:
        return growth->traffic[TRAFFIC_STORE];
    case COUNTER_SHARED_LOAD_WAVEFRONTS:
    case COUNTER_SHARED_LOAD_CONFLICTS:
        return growth->traffic[TRAFFIC_SHARED_LOAD];
    case COUNTER_SHARED_STORE_WAVEFRONTS:
    case COUNTER_SHARED_STORE_CONFLICTS:
        return growth->traffic[TRAFFIC_SHARED_STORE];
    default:
        return counter >= COUNTER_FIRST_STALL ? growth->time : mixed;
    }
}

/* Of something that reads and writes both use, by their amounts. */
static double mixed_growth(const struct tally_growth *growth, uint64_t reads, uint64_t writes)
{
    return ((double)reads * growth->traffic[TRAFFIC_LOAD] + (double)writes * growth->traffic[TRAFFIC_STORE]) /
           (double)max_u64(1, reads + writes);
}

void tally_grow(struct tally *tally, const struct tally_growth *growth)
{
    uint64_t *counts = tally->counts, reads = counts[COUNTER_L2_READ_SECTORS];
    double loads = growth->traffic[TRAFFIC_LOAD], stores = growth->traffic[TRAFFIC_STORE];
    double mixed = mixed_growth(growth, reads, counts[COUNTER_L2_SM_SECTORS] - reads);
    double dram = mixed_growth(growth, counts[COUNTER_DRAM_READ_BYTES], counts[COUNTER_DRAM_WRITE_BYTES]);
    for (enum counter counter = 0; counter < COUNTER_COUNT; counter++)
        add_count(&counts[counter], counts[counter], counter_growth(counter, growth, mixed));
    add_count(&tally->warp_cycles, tally->warp_cycles, growth->time);
    add_count(&tally->l1_ticks, tally->l1_ticks, growth->time);
    add_count(&tally->port_read_ticks, tally->port_read_ticks, loads);
    add_count(&tally->port_write_ticks, tally->port_write_ticks, mixed);
    tally->gpc_read_ns *= 1 + loads;
    tally->gpc_write_ns *= 1 + stores;
    tally->l2_write_ns *= 1 + stores;
    tally->l2_ns *= 1 + mixed;
    tally->link_ns *= 1 + mixed;
    tally->dram_ns *= 1 + dram;
    tally->activate_ns *= 1 + dram;
    for (unsigned i = 0; i < ATOMIC_TALLY_SLOTS; i++)
        tally->atomic_ns[i] *= 1 + stores;
}
