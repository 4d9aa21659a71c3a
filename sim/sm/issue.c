/* The issue loop. It visits only cycles in which some warp is ready, and moves warps as masks. */
#include "sim/sm/units.h"

#include <string.h>

#define EACH_BYTE 0x01010101U
#define BYTE_TOPS 0x80808080U

/* An op books its register reads in a short window. Where they do not fit, the sub-core waits until they do. */
static inline void read_registers(struct sub_core *sub_core, uint32_t reads, uint64_t cycle)
{
    uint32_t drained =
        (sub_core->bank_backlog | BYTE_TOPS) - (uint32_t)min_u64(cycle - sub_core->bank_cycle, 127) * EACH_BYTE;
    uint32_t backlog = (drained & ((drained & BYTE_TOPS) >> 7) * 0x7f) + reads;
    sub_core->bank_backlog = backlog;
    sub_core->bank_cycle = cycle;
    if (!((backlog + sub_core->bank_window_bias) & BYTE_TOPS))
        return;
    uint64_t longest =
        max_u64(max_u64(backlog & 0xff, backlog >> 8 & 0xff), max_u64(backlog >> 16 & 0xff, backlog >> 24));
    sub_core->open_cycle = cycle + 1 + longest - sub_core->bank_window_cycles;
}

/* To the scheduler, the two halves of the FMA pipe are one. FP32 takes either and IMAD only the heavy one, and an op
 * that finds its half busy holds up the whole sub-core. Gives the cycle at which it starts. */
static inline uint64_t take_fma_half(struct sub_core *sub_core, const struct op *op, uint64_t cycle)
{
    bool is_light = op->pipe == PIPE_FP32 && sub_core->light_cycle <= max_u64(cycle, sub_core->heavy_cycle);
    uint64_t *free_cycle = is_light ? &sub_core->light_cycle : &sub_core->heavy_cycle;
    uint64_t start_cycle = max_u64(cycle, *free_cycle);
    *free_cycle = start_cycle + (op->pipe == PIPE_FP32 ? 2 : op->hold_ticks / TICKS_PER_CYCLE);
    sub_core->open_cycle = max_u64(sub_core->open_cycle, start_cycle + 1);
    return start_cycle;
}

/* The next op needs more than its stall count to end. */
__attribute__((noinline)) static void prepare_next_op(struct sm *sm, struct warp *warp)
{
    if (warp->op == warp->run_end)
        warp_next_run(sm, warp);
    const struct op *op = warp->op;
    if (op->flags & OP_STARTS_LINE)
        fetch_code(sm, warp, false);
    if (op->flags & OP_READS_CONSTANT)
        fetch_constant(sm, warp, op->constant_line, HOLD_SCOREBOARD);
    if (op->wait_mask | warp->hold_mask)
        warp_schedule(sm, warp);
    else
        warp_wake_at(sm, warp, warp->ready_cycle);
}

/* Gives the cycle at which the op enters its pipe. */
static inline uint64_t take_pipe(struct sub_core *sub_core, const struct op *op, uint64_t cycle)
{
    unsigned pipe = op->pipe;
    uint64_t start_tick = max_u64(sub_core->pipe_ticks[pipe], cycle * TICKS_PER_CYCLE);
    uint64_t end_tick = start_tick + op->hold_ticks, open_tick = end_tick - min_u64(end_tick, op->slack_ticks);
    sub_core->pipe_ticks[pipe] = end_tick;
    sub_core->pipe_open_cycles[pipe] = open_tick / TICKS_PER_CYCLE;
    return start_tick / TICKS_PER_CYCLE;
}

static inline void execute(struct sm *sm, struct sub_core *sub_core, unsigned slot, const struct op *op, uint64_t cycle)
{
    struct warp *warp = &sm->warps[slot];
    uint64_t bit = UINT64_C(1) << slot;
    unsigned flags = op->flags;
    if (warp->grid->observer)
        observe_issue(sm, warp, cycle);
    read_registers(sub_core, op->bank_reads[sub_core->last_slot == slot], cycle);
    sub_core->last_slot = slot;
    sub_core->favourite = flags & OP_YIELDS ? 0 : bit & sub_core->favoured_warps;
    sm->history.issue_cycles[slot] = cycle;
    sm->pipe_wanters[op->pipe] &= ~bit;
    uint64_t start_cycle = take_pipe(sub_core, op, cycle);
    warp->ready_cycle = (flags & OP_USES_FMA_HALF ? take_fma_half(sub_core, op, cycle) : cycle) + op->stall_cycles;
    if (flags & OP_ACTS)
        act(sm, warp, start_cycle);
}

static inline void issue(struct sm *sm, struct sub_core *sub_core, unsigned slot, uint64_t cycle)
{
    struct warp *warp = &sm->warps[slot];
    const struct op *op = warp->op;
    bool pairs;
    do {
        execute(sm, sub_core, slot, op, cycle);
        pairs = op->flags & OP_PAIRS;
        warp->op = ++op;
    } while (pairs && op != warp->run_end && !warp->hold_mask && sub_core->pipe_open_cycles[op->pipe] <= cycle);
    if ((op == warp->run_end) | (op->flags & (OP_STARTS_LINE | OP_READS_CONSTANT)) | op->wait_mask | warp->hold_mask)
        prepare_next_op(sm, warp);
    else
        warp_wake_at(sm, warp, warp->ready_cycle);
}

/* Sets warps aside until `open_cycle`. Past the quantum's end, they are looked at again when the next one starts. */
__attribute__((noinline)) static void defer(struct sm *sm, uint64_t warps, uint64_t open_cycle, enum counter stall)
{
    uint64_t cycles = min_u64(open_cycle, sm->end_cycle) - sm->cycle;
    struct grid *grid = sm->warps[lowest_bit(warps)].grid;
    sm->warps[lowest_bit(warps)].tally->counts[stall] += cycles * count_bits(warps);
    for (uint64_t left = warps; grid->observer && left; left &= left - 1)
        observe_stall(&sm->warps[lowest_bit(left)], stall, cycles);
    if (open_cycle < sm->end_cycle)
        wheel_add(sm, warps, open_cycle);
    else
        sm->ready_warps |= warps;
}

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

static inline unsigned pick(const struct sm *sm, const struct sub_core *sub_core, uint64_t ready)
{
    uint64_t choices = ready & sub_core->favourite ? sub_core->favourite : ready;
    if (!(choices & (choices - 1)))
        return lowest_bit(choices);
    return sm->timing->scheduler->pick(ready, sub_core->last_slot, &sm->history);
}

/* Gives those of `ready` that are still ready in the next cycle. */
static inline uint64_t issue_one(struct sm *sm, struct sub_core *sub_core, uint64_t ready, uint64_t cycle)
{
    if (sub_core->open_cycle > cycle) {
        defer(sm, ready, sub_core->open_cycle, COUNTER_STALL_DISPATCH_STALL);
        return 0;
    }
    do {
        unsigned slot = pick(sm, sub_core, ready);
        const struct warp *warp = &sm->warps[slot];
        unsigned pipe = warp->op->pipe;
        if (sub_core->pipe_open_cycles[pipe] <= cycle) {
            issue(sm, sub_core, slot, cycle);
            return ready & ~(UINT64_C(1) << slot);
        }
        uint64_t blocked = ready & sm->pipe_wanters[pipe];
        defer(sm, blocked, sub_core->pipe_open_cycles[pipe], throttle_of(warp->op));
        ready &= ~blocked;
    } while (ready);
    return 0;
}

/* Gives the warps that wake in this quantum. */
static uint64_t fill_wheel(struct sm *sm)
{
    if (sm->next_wake_cycle >= sm->end_cycle)
        return 0;
    uint64_t next_wake_cycle = NEVER, sleeping = sm->later_warps;
    for (uint64_t left = sm->later_warps; left; left &= left - 1) {
        uint64_t cycle = sm->wake_cycles[lowest_bit(left)], bit = left & -left;
        if (cycle >= sm->end_cycle) {
            next_wake_cycle = min_u64(next_wake_cycle, cycle);
            continue;
        }
        wheel_add(sm, bit, max_u64(cycle, sm->start_cycle));
        sm->later_warps &= ~bit;
    }
    sm->next_wake_cycle = next_wake_cycle;
    return sleeping & ~sm->later_warps;
}

/* Each pass reads what the one before asked for, so the host waits three times and not once for each line. */
static void prefetch_warps(const struct sm *sm, uint64_t warps)
{
    for (uint64_t left = warps; left; left &= left - 1)
        prefetch_warp(&sm->warps[lowest_bit(left)]);
    port_prefetch(&sm->port);
    for (uint64_t left = warps; left; left &= left - 1) {
        const struct warp *warp = &sm->warps[lowest_bit(left)];
        cursor_prefetch(warp->cursor);
        host_prefetch(&warp->block->end_cycle);
        host_prefetch(&sm->code_lines[min_u64((size_t)(warp->op - warp->grid->program->ops) / OPS_PER_LINE,
                                              sm->timing->l0_lines - 1)]);
        if (warp->grid->program->uses_tensor_cores) {
            host_prefetch(warp->wgmma_cycles);
            host_prefetch(&warp->block->mbarriers);
            host_prefetch(warp->block->warpgroups);
        }
    }
    for (uint64_t left = warps; left; left &= left - 1)
        cursor_prefetch_operands(sm->warps[lowest_bit(left)].cursor);
}

static inline uint64_t next_marked_offset(const struct workspace *workspace, uint64_t offset)
{
    for (; offset < MAX_QUANTUM_CYCLES; offset = (offset | 63) + 1) {
        uint64_t marks = workspace->wheel_marks[offset / 64] >> offset % 64;
        if (marks)
            return offset + lowest_bit(marks);
    }
    return MAX_QUANTUM_CYCLES;
}

__attribute__((noinline)) static void run_cycles(struct sm *sm, uint64_t ready)
{
    struct workspace *workspace = sm->workspace;
    struct sub_core *last_sub_core = sm->sub_cores + sm->timing->arch->sm.sub_cores - 1;
    uint64_t length = sm->end_cycle - sm->start_cycle;
    for (uint64_t offset = 0;; offset++) {
        if (!ready)
            offset = next_marked_offset(workspace, offset);
        if (offset >= length)
            break;
        uint64_t candidates = ready | workspace->wheel[offset], cycle = sm->cycle = sm->start_cycle + offset;
        workspace->wheel[offset] = ready = 0;
        sm->activity.busy_cycles++;
        for (struct sub_core *sub_core = sm->sub_cores; sub_core <= last_sub_core; sub_core++)
            if (candidates & sub_core->warps)
                ready |= issue_one(sm, sub_core, candidates & sub_core->warps, cycle);
    }
    sm->ready_warps |= ready;
    memset(workspace->wheel_marks, 0, sizeof workspace->wheel_marks);
}

void sm_run(struct sm *sm, struct workspace *workspace, const struct quantum *quantum)
{
    if (sm->room.placed_count || sm_next_cycle(sm) < quantum->end_cycle) {
        host_prefetch_bytes(sm, offsetof(struct sm, warps));
        host_prefetch_bytes(sm->constant_lines, sm->timing->constant_lines * sizeof *sm->constant_lines);
        sm->workspace = workspace;
        if (sm->room.placed_count)
            room_begin_blocks(sm);
        sm->start_cycle = quantum->start_cycle;
        sm->end_cycle = quantum->end_cycle;
        uint64_t ready = sm->ready_warps;
        sm->ready_warps = 0;
        lsu_check_backlog(sm);
        prefetch_warps(sm, ready | fill_wheel(sm) | sm->held_warps);
        run_cycles(sm, ready);
    }
    sm->start_cycle = sm->end_cycle = quantum->end_cycle;
    sm->cycle = quantum->end_cycle - 1;
}
