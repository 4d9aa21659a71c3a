/* Memory instructions queue in their sub-core, have their addresses worked out, and take turns on the SM's data path.
 */
#include "sim/sm/accesses.h"
#include "sim/sm/units.h"

#include <math.h>

static void reopen_queue(const struct sm *sm, struct sub_core *sub_core)
{
    uint64_t cycle = sub_core->queue_leave_cycles[sub_core->queue_next];
    sub_core->pipe_open_cycles[PIPE_SHARED] = cycle;
    sub_core->pipe_open_cycles[PIPE_GLOBAL] = max_u64(cycle, sm->data_path.global_open_cycle);
}

/* The port's queue holds a quantum's worth, so it never runs dry. Beyond that, global accesses wait. */
void lsu_check_backlog(struct sm *sm)
{
    const struct request_queue *queue = &sm->port.queues[QUEUE_L1];
    if (queue->tail - queue->sent < sm->timing->backlog_limit)
        return;
    sm->data_path.global_open_cycle = sm->end_cycle;
    for (struct sub_core *sub_core = sm->sub_cores; sub_core < sm->sub_cores + MAX_SUB_CORES; sub_core++)
        reopen_queue(sm, sub_core);
}

/* Gives the cycle of the first pass. */
static uint64_t take_data_path(struct sm *sm, struct warp *warp, uint64_t hold_ticks, enum sm_cause cause)
{
    struct sub_core *sub_core = &sm->sub_cores[warp->sub_core];
    struct data_path *path = &sm->data_path;
    const struct arch *arch = sm->timing->arch;
    bool is_global = warp->op->pipe == PIPE_GLOBAL;
    uint64_t least_cycles = is_global ? arch->l1.least_cycles : arch->shared.least_cycles;
    if (least_cycles > 1 && hold_ticks <= least_cycles * TICKS_PER_CYCLE)
        cause = is_global ? CAUSE_L1_INTERVAL : CAUSE_SHARED_INTERVAL;
    hold_ticks = hold_ticks ? max_u64(hold_ticks, least_cycles * TICKS_PER_CYCLE) : 0;
    uint64_t address_cycle = max_u64(sm->cycle, sub_core->address_cycle);
    /* Sub-cores reach the path out of turn by up to their queue's length, so its idle gaps are not booked. */
    uint64_t start_tick = max_u64(path->free_tick, sm->cycle * TICKS_PER_CYCLE);
    warp->tally->l1_ticks += hold_ticks;
    warp->tally->cause_ticks[cause] += hold_ticks;
    if (start_tick < path->wgmma_until_cycle * TICKS_PER_CYCLE)
        hold_ticks = (uint64_t)((double)hold_ticks / fmax(1 - path->wgmma_share, arch->l1.share_beside_wgmma));
    path->free_tick = start_tick + hold_ticks;

    uint64_t cycle = max_u64(address_cycle, start_tick / TICKS_PER_CYCLE);
    sub_core->address_cycle = address_cycle + arch->l1.address_cycles;
    sub_core->queue_leave_cycles[sub_core->queue_next] = cycle;
    sub_core->queue_next = sub_core->queue_next + 1 == arch->l1.queue_depth ? 0 : sub_core->queue_next + 1;
    reopen_queue(sm, sub_core);
    scoreboard_extend(warp, warp->op->read_scoreboard, cycle + arch->l1.source_read_cycles,
                      is_global ? COUNTER_STALL_LONG_SCOREBOARD : COUNTER_STALL_SHORT_SCOREBOARD);
    return cycle;
}

void lsu_exchange(struct sm *sm, struct warp *warp, uint32_t latency_cycles, enum counter stall)
{
    scoreboard_extend(warp, warp->op->write_scoreboard,
                      take_data_path(sm, warp, TICKS_PER_CYCLE, CAUSE_FIXED) + latency_cycles, stall);
}

static void pass_without_lanes(struct sm *sm, struct warp *warp)
{
    scoreboard_extend(warp, warp->op->write_scoreboard,
                      take_data_path(sm, warp, TICKS_PER_CYCLE, CAUSE_FIXED) + sm->timing->arch->l1.source_read_cycles,
                      COUNTER_STALL_SHORT_SCOREBOARD);
}

static const struct footprint *footprint_for(struct sm *sm, const struct warp *warp,
                                             const struct address_set *addresses, enum footprint_kind kind)
{
    return footprint_of(&sm->workspace->footprints, warp->grid->serial, addresses, kind, warp->op->access_bytes);
}

static void count_shared(struct tally *tally, const struct op *op, const struct footprint *footprint)
{
    bool is_load = op->class == CLASS_LOAD || op->class == CLASS_MATRIX_LOAD;
    if (!is_load && op->class != CLASS_STORE && op->class != CLASS_MATRIX_STORE)
        return;
    tally->counts[is_load ? COUNTER_SHARED_LOAD_WAVEFRONTS : COUNTER_SHARED_STORE_WAVEFRONTS] += footprint->passes;
    tally->counts[is_load ? COUNTER_SHARED_LOAD_CONFLICTS : COUNTER_SHARED_STORE_CONFLICTS] +=
        footprint->passes - footprint->least_passes;
}

/* Gives the cycle at which the bytes have left for another SM, or come from it. */
static uint64_t cross_cluster(struct sm *sm, uint64_t cycle, uint64_t bytes)
{
    uint64_t hold_ticks = (uint64_t)((double)bytes * TICKS_PER_CYCLE / sm->timing->arch->cluster.bytes_per_cycle);
    sm->data_path.remote_tick = max_u64(sm->data_path.remote_tick, cycle * TICKS_PER_CYCLE) + hold_ticks;
    return sm->data_path.remote_tick / TICKS_PER_CYCLE;
}

static uint64_t access_shared(struct sm *sm, struct warp *warp, const struct address_set *addresses)
{
    const struct op *op = warp->op;
    const struct arch_shared *shared = &sm->timing->arch->shared;
    const struct footprint *footprint = footprint_for(sm, warp, addresses, shared_kind(op));
    bool is_atomic = op->class == CLASS_ATOMIC || op->class == CLASS_REDUCTION;
    uint64_t turn_cycles = (uint64_t)footprint->passes * (is_atomic ? shared->atomic_cycles : 1);
    uint64_t passes = shared->atomics_by_lock ? (is_atomic ? 2U : 1U) * footprint->passes : turn_cycles;
    passes = shared->has_wide_banks ? divide_up(passes, 2) : passes;
    count_shared(warp->tally, op, footprint);
    if (warp->grid->observer)
        warp->record.last->bank_conflicts += footprint->passes - footprint->least_passes;
    enum sm_cause cause = is_atomic && !shared->atomics_by_lock && shared->atomic_cycles > 1 ? CAUSE_SHARED_ATOMICS
                          : !is_atomic && footprint->passes > footprint->least_passes        ? CAUSE_BANK_CONFLICTS
                                                                                             : CAUSE_FIXED;
    uint64_t cycle = take_data_path(sm, warp, passes * TICKS_PER_CYCLE, cause);
    uint64_t done_cycle = cycle + sm->timing->arch->l1.pass_cycles * (max_u64(passes, 1) - 1) + shared->latency_cycles;
    if (is_atomic && shared->atomics_by_lock)
        warp_hold_until(warp, cycle + turn_cycles, COUNTER_STALL_SHORT_SCOREBOARD);
    if (is_remote(warp->block, addresses->base))
        done_cycle = cross_cluster(sm, cycle, (uint64_t)count_bits(addresses->mask) * op->access_bytes) +
                     sm->timing->cluster_cycles;
    scoreboard_extend(warp, op->write_scoreboard, done_cycle, COUNTER_STALL_SHORT_SCOREBOARD);
    return done_cycle;
}

void lsu_store_remote(struct sm *sm, struct warp *warp, const struct operands *operands)
{
    if (!operands->mask || !operands->addresses[0].mask) {
        pass_without_lanes(sm, warp);
        return;
    }
    uint64_t done_cycle = access_shared(sm, warp, &operands->addresses[0]), address;
    for (uint32_t lanes = operands->addresses[1].mask; lanes;) {
        uint32_t count = take_equal_lanes(&operands->addresses[1], &lanes, &address);
        struct mbarrier_change change = {(uint32_t)address, 0, -(int32_t)(count * warp->op->access_bytes)};
        mbarrier_send(warp->block, change,
                      done_cycle - (is_remote(warp->block, address) ? sm->timing->cluster_way_cycles : 0));
    }
}

/* A store takes one pass for its address. */
static uint64_t lookup_passes(const struct arch_l1 *l1, const struct op *op, const struct footprint *footprint)
{
    uint64_t least_passes = footprint->least_passes + (op->class == CLASS_STORE);
    if (!l1->includes_shared && (op->class == CLASS_STORE || op->flags & OP_SKIPS_L1))
        return least_passes; /* it goes through another unit than shared memory, and reads no bank */
    return max_u64(max_u64(footprint->passes, least_passes), (uint64_t)footprint->tag_passes * l1->lookup_cycles);
}

/* A pass moves up to a line. A wider path shortens the passes, but not the lookups of tags. */
static uint64_t lookup_ticks(const struct sm_timing *timing, const struct op *op, const struct footprint *footprint,
                             uint64_t passes)
{
    const struct arch_l1 *l1 = &timing->arch->l1;
    uint64_t ticks =
        passes * (passes <= l1->narrow_passes && op->class == CLASS_LOAD ? timing->narrow_pass_ticks : TICKS_PER_CYCLE);
    if (l1->bytes_per_cycle == LINE_BYTES)
        return ticks;
    return max_u64(divide_up(ticks * LINE_BYTES, l1->bytes_per_cycle),
                   (uint64_t)footprint->tag_passes * l1->lookup_cycles * TICKS_PER_CYCLE);
}

static enum sm_cause lookup_cause(const struct sm_timing *timing, const struct footprint *footprint, uint64_t ticks)
{
    const struct arch_l1 *l1 = &timing->arch->l1;
    if (ticks > (uint64_t)footprint->tag_passes * l1->lookup_cycles * timing->narrow_pass_ticks)
        return CAUSE_L1_DATA;
    return footprint->tag_passes > 1 && footprint->tag_passes * l1->lookup_cycles > footprint->passes ? CAUSE_L1_TAGS
                                                                                                      : CAUSE_FIXED;
}

static void count_access(const struct l1_access *access)
{
    const struct op *op = access->op;
    uint64_t *counts = access->tally->counts, sectors = access->footprint->sector_count;
    bool is_store = op->class == CLASS_STORE;
    if (!is_store && op->class != CLASS_LOAD && op->class != CLASS_ASYNC_COPY)
        return;
    if (access->is_local) {
        counts[is_store ? COUNTER_L1_LOCAL_STORE_SECTORS : COUNTER_L1_LOCAL_LOAD_SECTORS] += sectors;
    } else {
        counts[is_store ? COUNTER_L1_STORE_REQUESTS : COUNTER_L1_LOAD_REQUESTS]++;
        counts[is_store ? COUNTER_L1_STORE_SECTORS : COUNTER_L1_LOAD_SECTORS] += sectors;
    }
}

/* A warp ends only once its stores have left the SM. */
static uint32_t open_ticket(struct sm *sm, struct warp *warp, const struct footprint *footprint)
{
    const struct op *op = warp->op;
    struct ticket ticket = {.target = op->write_scoreboard,
                            .added_cycles = sm->timing->arch->l1.pass_cycles * (footprint->passes - 1U)};
    if (op->class == CLASS_STORE || op->class == CLASS_REDUCTION || op->class == CLASS_PREFETCH)
        ticket = (struct ticket){
            .target = DRAIN_SCOREBOARD, .added_cycles = sm->timing->arch->l1.drain_cycles, .ends_when_sent = true};
    return op->class == CLASS_ASYNC_COPY ? group_ticket_open(sm, warp, ticket) : ticket_open(sm, warp, ticket);
}

/* Misses leave at one a cycle and hold up what follows, and the lines that hit meet their bank conflicts again
 * when the others return. */
static void load_through_l1(struct sm *sm, const struct l1_access *access, uint64_t passes)
{
    const struct request_queue *queue = &sm->port.queues[QUEUE_L1];
    uint32_t first = queue->tail;
    l1_load(sm, access);
    if (sm->timing->arch->l1.tags_per_cycle == 1)
        return; /* each line has had a pass of its own already */
    uint64_t misses = 0;
    for (; first != queue->tail; first++)
        misses += queue_at(queue, first)->kind == REQUEST_READ;
    if (!misses)
        return;
    const struct footprint *footprint = access->footprint;
    uint64_t hits =
        access->op->class == CLASS_LOAD ? footprint->line_count - min_u64(misses, footprint->line_count) : 0;
    uint32_t conflicts = (uint32_t)((footprint->passes - footprint->least_passes) * hits) / footprint->line_count;
    uint64_t ticks = (max_u64(misses, passes) - passes + conflicts) * TICKS_PER_CYCLE;
    sm->data_path.free_tick += ticks;
    access->tally->l1_ticks += ticks;
}

static void send_to_l1(struct sm *sm, struct warp *warp, struct l1_access *access, uint64_t passes)
{
    uint64_t hit_cycle = access->cycle + passes - min_u64(passes, access->footprint->passes) + sm->timing->l1_cycles;
    access->ticket = open_ticket(sm, warp, access->footprint);
    switch (warp->op->class) {
    case CLASS_STORE:
        l1_store(sm, access);
        hit_cycle = access->cycle;
        break;
    case CLASS_REDUCTION:
        l1_pass_on(sm, access, REQUEST_REDUCTION);
        break;
    case CLASS_PREFETCH:
        l1_pass_on(sm, access, REQUEST_PREFETCH);
        break;
    case CLASS_ATOMIC:
        l1_pass_on(sm, access, REQUEST_ATOMIC);
        break;
    default:
        load_through_l1(sm, access, passes);
    }
    ticket_close(sm, access->ticket, hit_cycle);
    lsu_check_backlog(sm);
}

static void access_l1(struct sm *sm, struct warp *warp, const struct address_set *addresses, bool is_local,
                      uint64_t added_passes)
{
    const struct op *op = warp->op;
    bool is_atomic = op->class == CLASS_ATOMIC || op->class == CLASS_REDUCTION;
    if (!is_local)
        cache_prefetch(&sm->l1, cache_set_of(&sm->l1, line_number(addresses->base)));
    enum footprint_kind kind = is_local ? FOOTPRINT_LOCAL : is_atomic ? FOOTPRINT_GLOBAL_ATOMIC : FOOTPRINT_GLOBAL;
    struct l1_access access = {.op = op,
                               .footprint = footprint_for(sm, warp, addresses, kind),
                               .address =
                                   is_local ? local_address(warp->grid->launch, sm->index, warp->slot, addresses->base)
                                            : addresses->base,
                               .tally = warp->tally,
                               .is_local = is_local};
    uint64_t passes = lookup_passes(&sm->timing->arch->l1, op, access.footprint) + added_passes;
    uint64_t ticks = lookup_ticks(sm->timing, op, access.footprint, passes);
    access.cycle = take_data_path(sm, warp, ticks, lookup_cause(sm->timing, access.footprint, ticks));
    count_access(&access);
    if (warp->grid->observer) {
        warp->record.last->requests++;
        warp->record.last->sectors += access.footprint->sector_count;
    }
    send_to_l1(sm, warp, &access, passes);
}

/* Tells the GPU of the writes that polling loops count, or of the loop that waits for them. */
static void report_polling(struct sm *sm, struct warp *warp, const struct operands *operands)
{
    bool polls = warp->op->flags & OP_POLLS;
    struct message message = {
        .block = warp->block, .slot = warp->slot, .cycle = sm->data_path.free_tick / TICKS_PER_CYCLE};
    if (polls && !operands->values[POLL_AWAITED_WRITES] && !(warp->op->flags & OP_SIGNALS))
        return;
    for (int is_poll = !(warp->op->flags & OP_SIGNALS); is_poll <= polls; is_poll++)
        for (uint32_t lanes = operands->addresses[0].mask; lanes;) {
            message.kind = is_poll ? MESSAGE_POLL_ADDRESS : MESSAGE_SIGNAL;
            message.count = take_equal_lanes(&operands->addresses[0], &lanes, &message.address);
            sm_post(sm, message);
        }
    if (!polls)
        return;
    message.kind = MESSAGE_POLL;
    message.count = operands->values[POLL_AWAITED_WRITES];
    sm_post(sm, message);
    warp_hold(warp, WAIT_POLL, operands->addresses[0].base);
}

/* A claim of work is repeated, unlike the atomic with which a block says that it is done. */
static void count_claim(const struct warp *warp, const struct address_set *addresses)
{
    struct block *block = warp->block;
    uint64_t address = addresses->base;
    if (count_bits(addresses->mask) != 1 || space_of(warp->op, address) == SPACE_SHARED ||
        (block->claim_address != address && block->claim_count > 1))
        return;
    block->claim_count = block->claim_address == address ? block->claim_count + 1 : 1;
    block->claim_address = address;
}

void lsu_access(struct sm *sm, struct warp *warp, const struct operands *operands)
{
    const struct address_set *addresses = &operands->addresses[0];
    if (!operands->mask || !addresses->mask) {
        pass_without_lanes(sm, warp);
        return;
    }
    enum address_space space = space_of(warp->op, addresses->base);
    if (space == SPACE_SHARED) {
        access_shared(sm, warp, addresses);
        return;
    }
    access_l1(sm, warp, addresses, space == SPACE_LOCAL, 0);
    if (warp->op->flags & (OP_POLLS | OP_SIGNALS))
        report_polling(sm, warp, operands);
    else if (warp->op->class == CLASS_ATOMIC)
        count_claim(warp, addresses);
}

/* Data that bypasses L1 crosses the path once, into shared memory. Data that L1 keeps crosses it twice. */
void lsu_copy_async(struct sm *sm, struct warp *warp, const struct operands *operands)
{
    const struct address_set *source = &operands->addresses[0], *destination = &operands->addresses[1];
    uint64_t passes = 0;
    if (operands->mask && destination->mask) {
        const struct footprint *footprint = footprint_for(sm, warp, destination, FOOTPRINT_SHARED_STORE);
        bool is_bypass = warp->op->flags & OP_SKIPS_L1 && source->mask;
        passes = footprint->passes - (is_bypass ? footprint->least_passes : 0U);
    }
    if (operands->mask && source->mask)
        access_l1(sm, warp, source, false, passes);
    else
        take_data_path(sm, warp, passes * TICKS_PER_CYCLE, CAUSE_FIXED);
}
