/* The SM's pipeline. Start reading at the end of this file, with sm_run, and then step_sub_core.
 *
 * In each cycle, each sub-core takes one instruction through these stages:
 *
 *   select    the scheduler picks a ready warp whose pipe is open       scheduler.h
 *   read      the operands are read from the register banks             register_file.h
 *   dispatch  the instruction enters its pipe                           pipes.h
 *   execute   its unit works out when its result comes                  execute.c
 *   fetch     the warp's next instruction is fetched, and the warp      fetch.c, warp.c
 *             sleeps until the results which that one needs are there
 *
 * There is no write-back stage, since no values are computed. A unit only puts the time of the result into one of the
 * warp's scoreboards. */
#include "sim/sm/host_prefetch.h"
#include "sim/sm/warp.h"

/* Sets ready warps aside until `open_cycle`, and counts that time as `stall`. If it lies past the quantum's end, they
 * are looked at again when the next quantum starts. */
__attribute__((noinline)) static void set_aside(struct sm *sm, uint64_t warps, uint64_t open_cycle, enum counter stall)
{
    uint64_t cycles = min_u64(open_cycle, sm->end_cycle) - sm->cycle;
    const struct warp *first = &sm->warps[lowest_bit(warps)];
    first->tally->counts[stall] += cycles * count_bits(warps);
    if (first->grid->observer)
        FOR_EACH_BIT (slot, warps)
            observe_stall(&sm->warps[slot], stall, cycles);
    if (open_cycle < sm->end_cycle)
        warps_wake_in_quantum(sm, warps, open_cycle);
    else
        sm->ready_warps |= warps;
}

/* Nsight Compute's name for a wait for this op's pipe. */
static inline enum counter throttle_of(const struct op *op)
{
    switch (op->pipe) {
    case PIPE_GLOBAL:
        return COUNTER_STALL_LG_THROTTLE;
    case PIPE_SHARED:
    case PIPE_CONSTANT:
    case PIPE_SPECIAL:
    case PIPE_SFU:
        return COUNTER_STALL_MIO_THROTTLE;
    default:
        return op->class == CLASS_WGMMA ? COUNTER_STALL_GMMA : COUNTER_STALL_MATH_PIPE_THROTTLE;
    }
}

/* Gives the warp that issues, and takes it out of `ready`. A pipe is open if it can take another instruction. Warps
 * that find theirs closed are set aside, and if that leaves none, this gives NULL. */
static inline struct warp *select_warp(struct sm *sm, struct sub_core *sub_core, uint64_t *ready, uint64_t cycle)
{
    if (sub_core->scheduler.open_cycle > cycle) {
        set_aside(sm, *ready, sub_core->scheduler.open_cycle, COUNTER_STALL_DISPATCH_STALL);
        return NULL;
    }
    do {
        unsigned slot = scheduler_pick(&sub_core->scheduler, sm->timing->scheduler, &sm->history, *ready);
        struct warp *warp = &sm->warps[slot];
        unsigned pipe = warp->op->pipe;
        if (sub_core->pipes.open_cycles[pipe] <= cycle) {
            *ready &= ~bit_of(slot);
            return warp;
        }
        uint64_t blocked = *ready & sm->warps_by_pipe[pipe];
        set_aside(sm, blocked, sub_core->pipes.open_cycles[pipe], throttle_of(warp->op));
        *ready &= ~blocked;
    } while (*ready);
    return NULL;
}

/* The reuse cache keeps some operands of the last instruction, which helps only if that was of the same warp. */
static inline void read_operands(struct sub_core *sub_core, const struct op *op, unsigned slot, uint64_t cycle)
{
    bool can_reuse = sub_core->scheduler.last_slot == slot;
    uint32_t conflict_cycles = register_file_read(&sub_core->register_file, op->bank_reads[can_reuse], cycle);
    if (conflict_cycles)
        sub_core->scheduler.open_cycle = cycle + 1 + conflict_cycles;
}

/* Gives the cycle at which the op enters its pipe. The warp can go on after the op's stall count. */
static inline uint64_t dispatch(struct sm *sm, struct sub_core *sub_core, struct warp *warp, const struct op *op,
                                uint64_t cycle)
{
    scheduler_note_issue(&sub_core->scheduler, &sm->history, warp->slot, op->flags & OP_YIELDS, cycle);
    sm->warps_by_pipe[op->pipe] &= ~slot_bit(warp);
    uint64_t start_cycle = pipes_take(&sub_core->pipes, op, cycle), leave_cycle = cycle;
    if (op->flags & OP_USES_FMA_HALF) {
        /* The scheduler does not see the halves, so an op that finds its half busy holds up the whole sub-core. */
        leave_cycle = pipes_take_fma_half(&sub_core->pipes, op, cycle);
        sub_core->scheduler.open_cycle = max_u64(sub_core->scheduler.open_cycle, leave_cycle + 1);
    }
    warp->ready_cycle = leave_cycle + op->stall_cycles;
    return start_cycle;
}

/* Whether the warp's next op issues in the same cycle as `last`, as it can where sm.issue_width is 2. */
static inline bool dual_issues(const struct sub_core *sub_core, const struct warp *warp, const struct op *last,
                               uint64_t cycle)
{
    return last->flags & OP_PAIRS && warp->op != warp->run_end && !warp->extra_wait_mask &&
           sub_core->pipes.open_cycles[warp->op->pipe] <= cycle;
}

/* Brings the warp's next op and its constant into the first caches, and lets the warp sleep until that op can issue. */
__attribute__((noinline)) static void fetch_and_wait(struct sm *sm, struct warp *warp)
{
    if (warp->op == warp->run_end)
        warp_next_run(sm, warp);
    const struct op *op = warp->op;
    if (op->flags & OP_STARTS_LINE)
        fetch_code(sm, warp, false);
    if (op->flags & OP_READS_CONSTANT)
        fetch_constant(sm, warp, op->constant_line, INTERNAL_SCOREBOARD);
    if (op->wait_mask | warp->extra_wait_mask)
        warp_schedule(sm, warp);
    else
        warp_wake_at(sm, warp, warp->ready_cycle);
}

/* Most ops are at hand and wait for no scoreboard, so that the warp is ready as soon as its stall count ends. The
 * conditions are joined with | and not ||, which gives the host one branch to predict in place of four. */
static inline void fetch_next(struct sm *sm, struct warp *warp)
{
    const struct op *op = warp->op;
    if ((op == warp->run_end) | (op->flags & (OP_STARTS_LINE | OP_READS_CONSTANT)) | op->wait_mask |
        warp->extra_wait_mask)
        fetch_and_wait(sm, warp);
    else
        warp_wake_at(sm, warp, warp->ready_cycle);
}

/* One cycle of one sub-core. Gives those of `ready` that were not picked, and are still ready in the next cycle. */
static inline uint64_t step_sub_core(struct sm *sm, struct sub_core *sub_core, uint64_t ready, uint64_t cycle)
{
    struct warp *warp = select_warp(sm, sub_core, &ready, cycle);
    if (!warp)
        return 0;
    const struct op *op;
    do {
        op = warp->op;
        if (warp->grid->observer)
            observe_issue(sm, warp, cycle);
        read_operands(sub_core, op, warp->slot, cycle);
        uint64_t start_cycle = dispatch(sm, sub_core, warp, op, cycle);
        if (op->flags & OP_NEEDS_UNIT)
            execute(sm, warp, start_cycle);
        warp->op = op + 1;
    } while (dual_issues(sub_core, warp, op, cycle));
    fetch_next(sm, warp);
    return ready;
}

/* Visits only the cycles in which some warp is ready. Gives the warps that are still ready at the quantum's end. */
__attribute__((noinline)) static uint64_t run_cycles(struct sm *sm, uint64_t ready)
{
    struct timing_wheel *wheel = &sm->workspace->wheel;
    struct sub_core *last_sub_core = sm->sub_cores + sm->timing->arch->sm.sub_cores - 1;
    uint64_t length = sm->end_cycle - sm->start_cycle;
    for (uint64_t offset = 0;; offset++) {
        if (!ready)
            offset = wheel_next(wheel, offset);
        if (offset >= length)
            break;
        uint64_t candidates = ready | wheel_take(wheel, offset), cycle = sm->cycle = sm->start_cycle + offset;
        ready = 0;
        sm->activity.busy_cycles++;
        for (struct sub_core *sub_core = sm->sub_cores; sub_core <= last_sub_core; sub_core++)
            if (candidates & sub_core->scheduler.warps)
                ready |= step_sub_core(sm, sub_core, candidates & sub_core->scheduler.warps, cycle);
    }
    wheel_rewind(wheel);
    return ready;
}

/* Moves the warps that wake in this quantum into the timing wheel, and gives them. */
static uint64_t wake_warps(struct sm *sm)
{
    if (sm->next_wake_cycle >= sm->end_cycle)
        return 0;
    uint64_t next_wake_cycle = NEVER, sleeping = sm->sleeping_warps;
    FOR_EACH_BIT (slot, sleeping) {
        uint64_t cycle = sm->wake_cycles[slot];
        if (cycle >= sm->end_cycle) {
            next_wake_cycle = min_u64(next_wake_cycle, cycle);
            continue;
        }
        warps_wake_in_quantum(sm, bit_of(slot), max_u64(cycle, sm->start_cycle));
        sm->sleeping_warps &= ~bit_of(slot);
    }
    sm->next_wake_cycle = next_wake_cycle;
    return sleeping & ~sm->sleeping_warps;
}

/* An SM with no new block, and no warp that wakes in this quantum, only moves its time on. */
void sm_run(struct sm *sm, struct workspace *workspace, const struct quantum *quantum)
{
    if (sm->resources.placed_count || sm_next_cycle(sm) < quantum->end_cycle) {
        prefetch_sm(sm);
        sm->workspace = workspace;
        if (sm->resources.placed_count)
            blocks_begin(sm);
        sm->start_cycle = quantum->start_cycle;
        sm->end_cycle = quantum->end_cycle;
        lsu_check_backlog(sm);
        uint64_t ready = sm->ready_warps, waking = wake_warps(sm);
        prefetch_warps(sm, ready | waking | sm->suspended_warps);
        sm->ready_warps = 0;
        ready = run_cycles(sm, ready);
        sm->ready_warps |= ready; /* beside those that `set_aside` has put there */
    }
    sm->start_cycle = sm->end_cycle = quantum->end_cycle;
    sm->cycle = quantum->end_cycle - 1;
}
