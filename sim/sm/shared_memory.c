/* The timing of shared memory. Start reading at the end, with shared_access. */
#include "sim/sm/accesses.h"
#include "sim/sm/warp.h"

/* Nsight Compute calls a pass a wavefront, and has these counters for loads and stores but not for atomics. */
static void count_shared(struct warp *warp, const struct coalesced *coalesced)
{
    const struct op *op = warp->op;
    struct tally *tally = warp->tally;
    uint64_t conflicts = coalesced->passes - coalesced->ideal_passes;
    if (warp->grid->observer)
        warp->record.last->bank_conflicts += conflicts;
    bool is_load = op->class == CLASS_LOAD || op->class == CLASS_MATRIX_LOAD;
    if (!is_load && op->class != CLASS_STORE && op->class != CLASS_MATRIX_STORE)
        return;
    tally->counts[is_load ? COUNTER_SHARED_LOAD_WAVEFRONTS : COUNTER_SHARED_STORE_WAVEFRONTS] += coalesced->passes;
    tally->counts[is_load ? COUNTER_SHARED_LOAD_CONFLICTS : COUNTER_SHARED_STORE_CONFLICTS] += conflicts;
}

/* Books the link to the other SMs of the cluster. Gives the cycle at which the bytes have crossed it. */
static uint64_t cross_cluster(struct sm *sm, uint64_t cycle, uint64_t bytes)
{
    uint64_t hold_ticks = (uint64_t)((double)bytes * TICKS_PER_CYCLE / sm->timing->arch->cluster.bytes_per_cycle);
    sm->shared.link_free_tick = max_u64(sm->shared.link_free_tick, cycle * TICKS_PER_CYCLE) + hold_ticks;
    return sm->shared.link_free_tick / TICKS_PER_CYCLE;
}

/* An access's turn on the data path. */
struct bank_turn {
    uint64_t first_cycle, cycles;
};

/* A pass takes a cycle. Banks that are two words wide, as Kepler's are, do two passes in one. */
static struct bank_turn take_banks(struct sm *sm, struct warp *warp, uint64_t passes, enum sm_cause cause)
{
    uint64_t cycles = sm->timing->arch->shared.has_wide_banks ? divide_up(passes, 2) : passes;
    return (struct bank_turn){lsu_take_data_path(sm, warp, cycles * TICKS_PER_CYCLE, cause), cycles};
}

/* Where the banks can do atomics, each pass holds them for shared.atomic_interval. Older GPUs run a loop that locks,
 * loads and stores: that takes the banks twice, and keeps the warp for the interval. */
static struct bank_turn take_banks_for_atomic(struct sm *sm, struct warp *warp, uint64_t passes)
{
    const struct arch_shared *config = &sm->timing->arch->shared;
    if (!config->atomics_by_lock)
        return take_banks(sm, warp, passes * config->atomic_cycles,
                          config->atomic_cycles > 1 ? CAUSE_SHARED_ATOMICS : CAUSE_FIXED);
    struct bank_turn turn = take_banks(sm, warp, 2 * passes, CAUSE_FIXED);
    warp_stall_until(warp, turn.first_cycle + passes * config->atomic_cycles, COUNTER_STALL_SHORT_SCOREBOARD);
    return turn;
}

uint64_t shared_access(struct sm *sm, struct warp *warp, const struct address_set *addresses)
{
    const struct op *op = warp->op;
    const struct arch *arch = sm->timing->arch;

    /* How many passes through the banks do these addresses need? */
    const struct coalesced *coalesced = coalesce_for(sm, warp, addresses, shared_kind(op));
    count_shared(warp, coalesced);

    /* The access has the data path for those passes, and every later one waits for it. */
    enum sm_cause cause = coalesced->passes > coalesced->ideal_passes ? CAUSE_BANK_CONFLICTS : CAUSE_FIXED;
    struct bank_turn turn = op_is_atomic(op) ? take_banks_for_atomic(sm, warp, coalesced->passes)
                                             : take_banks(sm, warp, coalesced->passes, cause);

    /* The result comes shared.latency after the first pass, and l1.pass_latency later for each further one. */
    uint64_t further_passes = max_u64(turn.cycles, 1) - 1;
    uint64_t done_cycle = turn.first_cycle + arch->shared.latency_cycles + further_passes * arch->l1.pass_cycles;
    if (is_remote(warp->block, addresses->base))
        done_cycle = cross_cluster(sm, turn.first_cycle, (uint64_t)count_bits(addresses->mask) * op->access_bytes) +
                     sm->timing->cluster_cycles;

    /* The instruction that needs the result waits for this scoreboard, in warp_schedule. */
    scoreboard_extend(warp, op->write_scoreboard, done_cycle, COUNTER_STALL_SHORT_SCOREBOARD);
    return done_cycle;
}
