/* What some blocks ask of the GPU, as a functional pass counts it. Blocks of one code whose demands are alike take
 * alike times, so one replay can stand for them all. */
#ifndef SIM_FAST_DEMANDS_H
#define SIM_FAST_DEMANDS_H

#include "archs/arch.h"
#include "sim/tally.h"

#include <math.h>

#define ALIKE_TIME 0.02 /* the share by which any one difference may move the time */

/* Chance, such as a refresh of DRAM, moves a replay of this length by a tenth. Its error falls as it gets longer, so a
 * replay of N times this length may stand for N times its own. */
#define SHORT_REPLAY_NS 2e3

#define LONG_REPLAY 4 /* times a short one; a still longer launch keeps a few percent of chance */

/* One replay's luck must not be copied to all. So like launches are replayed now and then: ever more rarely, and more
 * rarely if they are long, since the error of a mean falls with the root of its count. */
static inline bool replay_is_used_up(uint32_t replays, uint32_t uses, double time_ns)
{
    return sqrt(uses + 1) > replays * fmin(time_ns / SHORT_REPLAY_NS, LONG_REPLAY);
}

enum demand {
    DEMAND_BLOCKS,
    /* Work within the SMs, which does not depend on the caches. */
    DEMAND_INSTRUCTIONS,
    DEMAND_PIPE_TICKS,
    DEMAND_BANK_PASSES,
    DEMAND_SLEEP_NS,
    /* How long the busiest unit of each kind is busy. */
    DEMAND_SLICE_NS,
    DEMAND_WRITE_PORT_NS,
    DEMAND_LINK_NS,
    DEMAND_ATOMIC_NS,
    DEMAND_CHANNEL_NS,
    DEMAND_ACTIVATE_NS,
    /* The latency of each sector on an idle GPU, summed. */
    DEMAND_LATENCY_NS,
    /* Traffic. */
    DEMAND_DRAM_READ_BYTES,
    DEMAND_DRAM_WRITE_BYTES,
    DEMAND_L2_SECTORS,
    DEMAND_L2_HITS,
    DEMAND_COUNT
};

struct demands {
    double amounts[DEMAND_COUNT];
    uint64_t longest_warp; /* in instructions */
};

/* Those on the memory system, from its tally. That knows only the mean of most units. */
struct demands demands_of_tally(const struct arch *arch, const struct tally *tally);

void demands_add(struct demands *sum, const struct demands *part, double weight);

/* How much of a change in a unit's work shows in the time: all of it at full load, and little at a light one. */
static inline double time_share_of_work(double load)
{
    return load < 1 ? load * load : 1;
}

static inline double dram_busy_ns(const struct arch *arch, double bytes)
{
    return bytes * 1e9 / (arch->dram.bandwidth_bytes_per_s * arch->dram.efficiency);
}

/* How long the busiest unit of the memory system is busy. */
double busiest_unit_ns(const struct demands *demands);

/* Whether, block for block, `other` would take the time of `known`, whose blocks take `known_ns` in all. */
bool demands_are_alike(const struct arch *arch, const struct demands *known, double known_ns,
                       const struct demands *other);

/* By how many bytes, read or written, a pass differs from a replay, for the blocks of the replay. */
double dram_bytes_apart(const struct demands *passed, const struct demands *replayed);

/* Whether, block for block, a pass found the DRAM traffic that a replay had. A pass only approximates the order of
 * accesses and the places of blocks, and where data just about fits in L2, those decide. */
bool pass_agrees_with_replay(const struct arch *arch, const struct demands *passed, const struct demands *replayed,
                             double replayed_ns);

#endif
