/* The interval model of one block. Each warp runs as if alone, stalling on its control bits and scoreboards, until a
 * barrier of the whole block. Such a phase lasts as long as its slowest warp, or as its busiest resource needs. */
#include "model/trace/sampler.h"

#include "traces/format.h"

#include <math.h>

/* Added to a phase when its warps' waits and its work are equal. */
static const double PHASE_OVERLAP_LOSS = 0.35;

static void extend(struct warp_state *warp, unsigned scoreboard, cycles until)
{
    warp->ready[scoreboard] = later_of(warp->ready[scoreboard], until);
}

static void wait_for_group(struct warp_state *warp, const cycles *groups, unsigned commits, unsigned left)
{
    if (left < commits && left + 1 < COPY_GROUPS)
        warp->now = later_of(warp->now, groups[(commits - left - 1) % COPY_GROUPS]);
}

static void commit(cycles *groups, unsigned *commits)
{
    groups[(*commits + 1) % COPY_GROUPS] = groups[*commits % COPY_GROUPS];
    ++*commits;
}

static cycles use_memory_queue(struct sampler *sampler, struct warp_state *warp, const struct op *op,
                               const struct operands *operands)
{
    const struct arch *arch = sampler->arch;
    if (op->class == CLASS_SHUFFLE || op->class == CLASS_WARP_REDUCE || op->class == CLASS_TEXTURE) {
        sampler->sample->l1_cycles += arch->shared.least_cycles;
        return both(op->class == CLASS_TEXTURE ? 2 * sampler->l1_latency : arch->pipes.shuffle_cycles);
    }
    cycles latency = access_memory(sampler, op, operands), *group = &warp->groups[warp->commits % COPY_GROUPS];
    if (op->class != CLASS_ASYNC_COPY)
        return latency;
    *group = later_of(*group, warp->now + latency);
    return both(0);
}

/* Copies in bulk run ahead of their readers, so only a warp's first wait for them is seen. */
static void synchronize(struct sampler *sampler, struct warp_state *warp, const struct op *op,
                        const struct operands *operands)
{
    const struct arch *arch = sampler->arch;
    if (op->class == CLASS_COMMIT_COPIES)
        commit(warp->groups, &warp->commits);
    else if (op->class == CLASS_WAIT_COUNT)
        wait_for_group(warp, warp->groups, warp->commits, op->amount);
    else if (op->class == CLASS_WGMMA_WAIT)
        wait_for_group(warp, warp->wgmma_groups, warp->wgmma_commits, op->amount);
    else if (op->class == CLASS_FENCE || (op->flags & OP_POLLS))
        warp->now += duration_cycles(arch->l2.fence_latency, arch->sm.clock_hz);
    else if (op->class == CLASS_CLUSTER_WAIT)
        warp->now += duration_cycles(arch->cluster.latency, arch->sm.clock_hz);
    else if (op->class == CLASS_SLEEP && operands->mask)
        warp->now += operands->values[0] * arch->sm.clock_hz * 1e-9;
    else if (op->class == CLASS_BARRIER)
        warp->now += arch->sm.barrier_cycles;
    else if (op->class == CLASS_MBARRIER_WAIT && sampler->has_bulk_loads && !warp->has_waited)
        warp->now += sampler->miss_latency + duration_cycles(arch->tma.latency, arch->sm.clock_hz);
    else if (class_has(op->class, TRAIT_BULK_COPY) && operands->mask)
        warp->groups[warp->commits % COPY_GROUPS] =
            later_of(warp->groups[warp->commits % COPY_GROUPS], warp->now) + access_in_bulk(sampler, op, operands);
    warp->has_waited |= op->class == CLASS_MBARRIER_WAIT;
}

/* True at a barrier of the whole block. */
static bool act(struct sampler *sampler, struct warp_state *warp, const struct op *op, cycles start)
{
    struct operands operands = {.mask = warp->active_mask};
    if (op->flags & OP_RECORDED)
        cursor_next_operands(warp->cursor, &operands);
    cycles done = start + op->latency_cycles;
    if (class_has(op->class, TRAIT_MEMORY_QUEUE)) {
        done = start + use_memory_queue(sampler, warp, op, &operands);
    } else if (op->class == CLASS_WGMMA) {
        done = warp->wgmma_groups[warp->wgmma_commits % COPY_GROUPS] =
            warp->pipe_free[PIPE_TENSOR] + op->latency_cycles;
        sampler->sample->l1_cycles += op->amount / 4.0;
        if (op->flags & OP_COMMITS_GROUP)
            commit(warp->wgmma_groups, &warp->wgmma_commits);
    } else if (!class_has(op->class, TRAIT_STAYS_IN_WARP) && op->class != CLASS_CONSTANT_LOAD) {
        done = start + (op->space == SPACE_NONE ? sampler->arch->pipes.source_read_cycles
                                                : sampler->arch->shared.mbarrier_cycles);
    }
    if (!class_has(op->class, TRAIT_STAYS_IN_WARP))
        synchronize(sampler, warp, op, &operands);
    extend(warp, op->write_scoreboard, done);
    extend(warp, op->read_scoreboard, start + sampler->arch->pipes.source_read_cycles);
    uint32_t threads = operands.values[BARRIER_THREADS];
    return op->class == CLASS_BARRIER && operands.mask &&
           (!threads || threads >= dimensions_volume(sampler->launch->block));
}

static bool next_run(struct sampler *sampler, struct warp_state *warp)
{
    struct run run;
    warp->has_ended = !cursor_next_run(warp->cursor, &run);
    if (warp->has_ended)
        return false;
    warp->now += sampler->arch->sm.branch_cycles +
                 (run.active_mask != warp->active_mask ? sampler->arch->sm.divergence_cycles : 0);
    warp->next = run.first;
    warp->end = run.first + run.count;
    warp->active_mask = run.active_mask;
    sampler->sample->instructions += run.count;
    sampler->sample->lane_instructions += (double)run.count * count_bits(run.active_mask);
    return true;
}

struct phase {
    uint64_t pipe_ticks[PIPE_COUNT], issues;
};

static void run_to_barrier(struct sampler *sampler, struct warp_state *warp, struct phase *phase)
{
    for (bool is_at_barrier = false; !is_at_barrier && (warp->next < warp->end || next_run(sampler, warp));) {
        const struct op *op = &sampler->program->ops[warp->next++];
        for (uint32_t waits = op->wait_mask; waits; waits &= waits - 1)
            warp->now = later_of(warp->now, warp->ready[lowest_bit(waits)]);
        cycles start = later_of(warp->now, warp->pipe_free[op->pipe]);
        warp->pipe_free[op->pipe] = start + op->hold_ticks * (1.0 / TICKS_PER_CYCLE);
        warp->now = later_of(warp->now, start - op->slack_ticks * (1.0 / TICKS_PER_CYCLE));
        phase->pipe_ticks[op->pipe] += op->hold_ticks;
        sampler->class_ticks[op->class] += op->hold_ticks;
        phase->issues += !(op->flags & OP_PAIRS);
        is_at_barrier = op->flags & OP_NEEDS_UNIT && act(sampler, warp, op, start);
        warp->now += op->flags & OP_PAIRS ? 0 : op->stall_cycles;
    }
}

/* Adds the phase's work to the sample, and gives the cycles that its busiest resource needs. */
static double account(struct sampler *sampler, const struct phase *phase, double l1_cycles)
{
    struct launch_sample *sample = sampler->sample;
    double sub_cores = sampler->arch->sm.sub_cores, busiest = fmax(l1_cycles, (double)phase->issues / sub_cores);
    sample->issue_cycles += (double)phase->issues / sub_cores;
    for (unsigned pipe = 0; pipe < PIPE_COUNT; pipe++) {
        double pipe_cycles = (double)phase->pipe_ticks[pipe] / TICKS_PER_CYCLE / sub_cores;
        sample->pipe_cycles[pipe] += pipe_cycles;
        busiest = fmax(busiest, pipe_cycles);
    }
    return busiest;
}

cycles run_block(struct sampler *sampler, struct block_trace *block)
{
    unsigned warp_count = warps_of_block(sampler->launch->block), running = warp_count;
    for (unsigned i = 0; i < warp_count; i++)
        sampler->warps[i] = (struct warp_state){.cursor = block_warp(block, i),
                                                .active_mask = ALL_LANES,
                                                .now = both(i * sampler->arch->launch.warp_interval_cycles)};
    cycles begin = both(0);
    while (running) {
        struct phase phase = {0};
        cycles slowest = begin;
        double l1_before = sampler->sample->l1_cycles;
        for (struct warp_state *warp = sampler->warps; warp < sampler->warps + warp_count; warp++) {
            if (warp->has_ended)
                continue;
            warp->now = later_of(warp->now, begin);
            sampler->warp = (uint32_t)(warp - sampler->warps);
            run_to_barrier(sampler, warp, &phase);
            running -= warp->has_ended;
            slowest = later_of(slowest, warp->now);
        }
        double busiest = account(sampler, &phase, sampler->sample->l1_cycles - l1_before);
        for (int outcome = 0; outcome < OUTCOMES; outcome++)
            begin[outcome] += overlapped(slowest[outcome] - begin[outcome], busiest, PHASE_OVERLAP_LOSS) +
                              running * sampler->arch->sm.barrier_cycles_per_warp;
    }
    return begin;
}
