/* The execute stage: it hands an op that has issued to its unit, which works out when the result comes. Most FP32 and
 * integer work never gets here, since the compiler's stall counts already cover its latency. */
#include "sim/sm/accesses.h"
#include "sim/sm/warp.h"

/* For an op with a fixed latency. Its write scoreboard clears when the result is there, and its read scoreboard once
 * its source registers have been read. */
static inline void finish_in_pipe(const struct sm *sm, struct warp *warp, uint64_t start_cycle, uint64_t latency_cycles)
{
    const struct op *op = warp->op;
    scoreboard_extend(warp, op->write_scoreboard, start_cycle + latency_cycles, COUNTER_STALL_SHORT_SCOREBOARD);
    scoreboard_extend(warp, op->read_scoreboard,
                      start_cycle + min_u64(latency_cycles, sm->timing->arch->pipes.source_read_cycles),
                      COUNTER_STALL_SHORT_SCOREBOARD);
}

/* Lanes with different addresses are served one after another. */
static void load_constants(struct sm *sm, struct warp *warp, const struct operands *operands, uint64_t start_cycle)
{
    const struct op *op = warp->op;
    const struct address_set *addresses = &operands->addresses[0];
    uint64_t replay_ticks = 0;
    if (addresses->mask) {
        unsigned passes = coalesce_for(sm, warp, addresses, ACCESS_CONSTANT)->passes;
        replay_ticks = (uint64_t)(passes - 1) * op->hold_ticks;
        sm->sub_cores[warp->sub_core].pipes.free_ticks[PIPE_CONSTANT] += replay_ticks;
        /* With one pass, all lanes have the first one's address. */
        FOR_EACH_BIT (lane, passes > 1 ? addresses->mask : bit_of(lowest_bit(addresses->mask)))
            fetch_constant(sm, warp, (uint32_t)(lane_address(addresses, lane) / CONSTANT_LINE_BYTES),
                           op->write_scoreboard);
    }
    finish_in_pipe(sm, warp, start_cycle + replay_ticks / TICKS_PER_CYCLE, op->latency_cycles);
}

/* Waits until all that the SM has sent is done, and then for round trips of its own. Fences go in rounds: one that
 * has missed a round waits for the next. */
static void fence(struct sm *sm, struct warp *warp)
{
    struct ticket ticket = {.target = INTERNAL_SCOREBOARD, .added_cycles = sm->timing->fence_cycles};
    uint64_t cycle = max_u64(sm->cycle, data_path_free_cycle(&sm->data_path));
    if (cycle > sm->fence_cycle)
        sm->fence_cycle = max_u64(cycle, sm->fence_cycle + sm->timing->fence_interval_cycles);
    uint32_t number = ticket_open(sm, warp, ticket);
    warp_await_internal(warp);
    l1_flush(sm, warp->tally, cycle);
    ticket_await_all(sm, number, warp->tally, cycle);
    ticket_close(sm, number, sm->fence_cycle);
}

/* A fence within a block only waits for what is on the SM's data path. */
static void fence_block(struct sm *sm, struct warp *warp)
{
    uint64_t cycle = max_u64(sm->cycle, data_path_free_cycle(&sm->data_path));
    warp_stall_until(warp, cycle + sm->timing->arch->shared.latency_cycles, COUNTER_STALL_MEMBAR);
}

/* Ops that do something only if some lane is active. */
static void execute_for_lanes(struct sm *sm, struct warp *warp, const struct operands *operands)
{
    switch (warp->op->class) {
    case CLASS_BARRIER:
    case CLASS_BARRIER_ARRIVE:
        barrier_reach(sm, warp, operands);
        break;
    case CLASS_MBARRIER_INIT:
        mbarrier_init(sm, warp, operands);
        break;
    case CLASS_MBARRIER_ARRIVE:
        mbarrier_arrive(sm, warp, operands);
        break;
    case CLASS_MBARRIER_WAIT:
        mbarrier_wait(sm, warp, operands);
        break;
    case CLASS_COPIES_ARRIVE:
        mbarrier_arrive_after_copies(sm, warp, operands);
        break;
    case CLASS_BULK_LOAD:
    case CLASS_BULK_STORE:
    case CLASS_BULK_REDUCTION:
    case CLASS_BULK_PREFETCH:
        tma_copy(sm, warp, operands);
        break;
    case CLASS_SLEEP:
        warp_stall_until(warp, sm->cycle + (uint64_t)(operands->values[0] * sm->timing->arch->sm.clock_hz * 1e-9),
                         COUNTER_STALL_SLEEPING);
        break;
    default:
        break;
    }
}

/* Ops of the whole warp, which have no operands in a trace. */
static void execute_for_warp(struct sm *sm, struct warp *warp)
{
    switch (warp->op->class) {
    case CLASS_WGMMA_FENCE:
        warpgroup_arrive(sm, warp);
        break;
    case CLASS_WGMMA_WAIT:
        wgmma_wait(warp);
        break;
    case CLASS_COMMIT_COPIES:
        group_commit(sm, warp);
        break;
    case CLASS_WAIT_COUNT:
        group_wait(warp);
        break;
    case CLASS_FENCE:
        fence(sm, warp);
        break;
    case CLASS_BLOCK_FENCE:
        fence_block(sm, warp);
        break;
    case CLASS_INVALIDATE_L1:
        l1_flush(sm, warp->tally, sm->cycle);
        cache_reset(&sm->l1.cache, sm->l1.size_bytes);
        break;
    case CLASS_PREFETCH_TENSOR_MAP:
        tma_fetch_maps(sm);
        break;
    case CLASS_CLUSTER_ARRIVE:
        cluster_arrive(sm, warp);
        break;
    case CLASS_CLUSTER_WAIT:
        cluster_wait(warp);
        break;
    case CLASS_SET_REGISTERS:
        registers_set(sm, warp, warp->op->amount);
        break;
    default:
        break;
    }
}

/* Ops that go through the load/store unit's queue and over its data path. */
static void execute_in_lsu(struct sm *sm, struct warp *warp, const struct operands *operands)
{
    const struct arch *arch = sm->timing->arch;
    switch (warp->op->class) {
    case CLASS_SHUFFLE:
        lsu_fixed_latency(sm, warp, arch->pipes.shuffle_cycles, COUNTER_STALL_SHORT_SCOREBOARD);
        break;
    case CLASS_WARP_REDUCE:
        lsu_fixed_latency(sm, warp, arch->pipes.warp_reduce_cycles, COUNTER_STALL_SHORT_SCOREBOARD);
        break;
    case CLASS_TEXTURE:
        lsu_fixed_latency(sm, warp, sm->timing->texture_cycles, COUNTER_STALL_LONG_SCOREBOARD);
        break;
    case CLASS_ASYNC_COPY:
        lsu_copy_async(sm, warp, operands);
        break;
    case CLASS_REMOTE_STORE:
        lsu_store_remote(sm, warp, operands);
        break;
    default:
        lsu_access(sm, warp, operands);
    }
}

/* Reads the op's addresses and values from the trace. Whatever that leaves out reads as no lanes and zeros. */
static inline void take_operands(struct warp *warp, struct operands *operands)
{
    static const struct operands nothing;
    *operands = nothing; /* the host does this faster than a memset of the same size */
    operands->mask = warp->active_mask;
    if (warp->op->flags & OP_RECORDED)
        cursor_next_operands(warp->cursor, operands);
}

/* Arithmetic that the trace has operands for, or an mma. A constant that a uniform register indexes is fetched only
 * now, since its address was not known before. */
static void execute_in_pipe(struct sm *sm, struct warp *warp, const struct operands *operands, uint64_t start_cycle)
{
    const struct op *op = warp->op;
    if (operands->addresses[0].mask && op->constant_bank != NO_CONSTANT_BANK)
        fetch_constant(sm, warp, (uint32_t)(operands->addresses[0].base / CONSTANT_LINE_BYTES), INTERNAL_SCOREBOARD);
    finish_in_pipe(sm, warp, start_cycle, op->latency_cycles);
    if (op->class == CLASS_MMA)
        sm->activity.tensor_ticks += op->amount;
}

/* Barriers, fences, waits and bulk copies. Those that name an address space take an mbarrier's latency. */
static void execute_control(struct sm *sm, struct warp *warp, const struct operands *operands, uint64_t start_cycle)
{
    const struct arch *arch = sm->timing->arch;
    finish_in_pipe(sm, warp, start_cycle,
                   warp->op->space == SPACE_NONE ? arch->pipes.source_read_cycles : arch->shared.mbarrier_cycles);
    if (operands->mask)
        execute_for_lanes(sm, warp, operands);
    execute_for_warp(sm, warp);
}

void execute(struct sm *sm, struct warp *warp, uint64_t start_cycle)
{
    const struct op *op = warp->op;
    if (class_has(op->class, TRAIT_ONLY_HOLDS_PIPE) && !(op->flags & OP_RECORDED)) {
        finish_in_pipe(sm, warp, start_cycle, op->latency_cycles);
        return;
    }
    struct operands operands;
    take_operands(warp, &operands);
    if (class_has(op->class, TRAIT_MEMORY_QUEUE))
        execute_in_lsu(sm, warp, &operands);
    else if (op->class == CLASS_CONSTANT_LOAD)
        load_constants(sm, warp, &operands, start_cycle);
    else if (op->class == CLASS_WGMMA)
        wgmma_start(sm, warp, operands.mask ? start_cycle : NEVER);
    else if (class_has(op->class, TRAIT_STAYS_IN_WARP))
        execute_in_pipe(sm, warp, &operands, start_cycle);
    else
        execute_control(sm, warp, &operands, start_cycle);
}
