#include "sim/fast/demands.h"

#include "sim/memory/cache.h"

#include <math.h>

/* The shares by which bytes of DRAM may differ: between two passes, and between a pass and its replay. */
#define ALIKE_MISSES 0.08
#define AGREED_TRAFFIC 0.04

static double idle_latency_ns(const struct arch *arch, const uint64_t *counts)
{
    double clock_hz = arch->sm.clock_hz;
    double l1_ns = duration_ns(arch->l1.cache.latency, clock_hz), l2_ns = duration_ns(arch->l2.cache.latency, clock_hz);
    double dram_sectors = (double)counts[COUNTER_DRAM_READ_BYTES] / SECTOR_BYTES;
    return (double)counts[COUNTER_L1_HITS] * l1_ns + (double)counts[COUNTER_L2_SM_SECTORS] * l2_ns +
           (double)counts[COUNTER_L2_LINK_SECTORS] * duration_ns(arch->l2.far_latency, clock_hz) +
           dram_sectors * fmax(0, duration_ns(arch->dram.latency, clock_hz) - l2_ns);
}

struct demands demands_of_tally(const struct arch *arch, const struct tally *tally)
{
    struct demands demands = {.amounts = {
                                  [DEMAND_SLICE_NS] = tally->l2_ns / arch->l2.slices,
                                  [DEMAND_WRITE_PORT_NS] = tally->l2_write_ns / arch->l2.slices,
                                  [DEMAND_LINK_NS] = tally->link_ns / arch->l2.partitions,
                                  [DEMAND_CHANNEL_NS] = tally->dram_ns / arch->dram.channels,
                                  [DEMAND_ACTIVATE_NS] = tally->activate_ns / arch->dram.channels,
                                  [DEMAND_LATENCY_NS] = idle_latency_ns(arch, tally->counts),
                                  [DEMAND_DRAM_READ_BYTES] = (double)tally->counts[COUNTER_DRAM_READ_BYTES],
                                  [DEMAND_DRAM_WRITE_BYTES] = (double)tally->counts[COUNTER_DRAM_WRITE_BYTES],
                                  [DEMAND_L2_SECTORS] = (double)tally->counts[COUNTER_L2_SECTORS],
                                  [DEMAND_L2_HITS] = (double)tally->counts[COUNTER_L2_HITS],
                              }};
    for (unsigned slice = 0; slice < ATOMIC_TALLY_SLOTS; slice++)
        demands.amounts[DEMAND_ATOMIC_NS] = fmax(demands.amounts[DEMAND_ATOMIC_NS], tally->atomic_ns[slice]);
    return demands;
}

void demands_add(struct demands *sum, const struct demands *part, double weight)
{
    for (enum demand demand = 0; demand < DEMAND_COUNT; demand++)
        sum->amounts[demand] += part->amounts[demand] * weight;
    sum->longest_warp = max_u64(sum->longest_warp, part->longest_warp);
}

double busiest_unit_ns(const struct demands *demands)
{
    double ns = 0;
    for (enum demand demand = DEMAND_SLICE_NS; demand <= DEMAND_ACTIVATE_NS; demand++)
        ns = fmax(ns, demands->amounts[demand]);
    return ns;
}

/* What `other` would ask if it had the blocks of `known`. */
static double scaled(const struct demands *known, const struct demands *other, enum demand demand)
{
    return other->amounts[demand] * (known->amounts[DEMAND_BLOCKS] / other->amounts[DEMAND_BLOCKS]);
}

static double difference(const struct demands *known, const struct demands *other, enum demand demand)
{
    return fabs(scaled(known, other, demand) - known->amounts[demand]);
}

/* The bytes that would cost too little to matter, even if the kernel waited for each line of them in turn. */
static double negligible_bytes(const struct arch *arch, double time_ns)
{
    return ALIKE_TIME * time_ns / duration_ns(arch->dram.latency, arch->sm.clock_hz) * LINE_BYTES;
}

static double allowed_difference(const struct arch *arch, const struct demands *known, double known_ns,
                                 const struct demands *other, enum demand demand)
{
    double amount = known->amounts[demand];
    if (demand >= DEMAND_SLICE_NS && demand <= DEMAND_ACTIVATE_NS) {
        double limit_ns = fmax(amount, known_ns), most_ns = fmax(amount, scaled(known, other, demand));
        return most_ns > 0 && limit_ns > 0 ? ALIKE_TIME * limit_ns / time_share_of_work(most_ns / limit_ns) : 0;
    }
    /* A warp waits for its slowest load, so a few misses can weigh more than their share of the latency. */
    if (demand == DEMAND_DRAM_READ_BYTES)
        return ALIKE_MISSES * amount + negligible_bytes(arch, known_ns);
    return ALIKE_TIME * amount;
}

bool demands_are_alike(const struct arch *arch, const struct demands *known, double known_ns,
                       const struct demands *other)
{
    for (enum demand demand = DEMAND_INSTRUCTIONS; demand <= DEMAND_DRAM_READ_BYTES; demand++)
        if (difference(known, other, demand) > allowed_difference(arch, known, known_ns, other, demand))
            return false;
    return true;
}

double dram_bytes_apart(const struct demands *passed, const struct demands *replayed)
{
    return difference(replayed, passed, DEMAND_DRAM_READ_BYTES) + difference(replayed, passed, DEMAND_DRAM_WRITE_BYTES);
}

bool pass_agrees_with_replay(const struct arch *arch, const struct demands *passed, const struct demands *replayed,
                             double replayed_ns)
{
    double bytes = replayed->amounts[DEMAND_DRAM_READ_BYTES] + replayed->amounts[DEMAND_DRAM_WRITE_BYTES];
    return dram_bytes_apart(passed, replayed) <= AGREED_TRAFFIC * bytes + negligible_bytes(arch, replayed_ns);
}
