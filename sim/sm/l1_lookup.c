/* The front of L1: how long a global or local access holds the data path, while its tags are looked up and its data
 * passes through the banks. l1.c then says which lines hit. Start reading at the end, with l1_look_up. */
#include "sim/sm/accesses.h"
#include "sim/sm/warp.h"

/* A pass moves up to a line and takes a cycle, but a load of only a few passes takes a little longer for each. A wider
 * path shortens the passes, but not the lookups of tags. */
static uint64_t lookup_ticks(const struct sm_timing *timing, const struct op *op, const struct coalesced *coalesced,
                             uint64_t passes)
{
    const struct arch_l1 *l1 = &timing->arch->l1;
    uint64_t ticks =
        passes * (passes <= l1->narrow_passes && op->class == CLASS_LOAD ? timing->narrow_pass_ticks : TICKS_PER_CYCLE);
    if (l1->bytes_per_cycle == LINE_BYTES)
        return ticks;
    return max_u64(divide_up(ticks * LINE_BYTES, l1->bytes_per_cycle),
                   (uint64_t)coalesced->tag_passes * l1->lookup_cycles * TICKS_PER_CYCLE);
}

/* What the time is put down to, should L1 turn out to be the kernel's limiter. */
static enum sm_cause lookup_cause(const struct sm_timing *timing, const struct coalesced *coalesced, uint64_t ticks)
{
    const struct arch_l1 *l1 = &timing->arch->l1;
    if (ticks > (uint64_t)coalesced->tag_passes * l1->lookup_cycles * timing->narrow_pass_ticks)
        return CAUSE_L1_DATA;
    return coalesced->tag_passes > 1 && coalesced->tag_passes * l1->lookup_cycles > coalesced->passes ? CAUSE_L1_TAGS
                                                                                                      : CAUSE_FIXED;
}

static void count_access(const struct l1_access *access)
{
    const struct op *op = access->op;
    uint64_t *counts = access->tally->counts, sectors = access->coalesced->sector_count;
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

/* A load's ticket clears the scoreboard of its result. A store has no result, but its warp ends only once it has left
 * the SM. */
static uint32_t open_ticket(struct sm *sm, struct warp *warp, const struct coalesced *coalesced)
{
    const struct op *op = warp->op;
    struct ticket ticket = {.target = op->write_scoreboard,
                            .added_cycles = sm->timing->arch->l1.pass_cycles * (coalesced->passes - 1U)};
    if (op->class == CLASS_STORE || op->class == CLASS_REDUCTION || op->class == CLASS_PREFETCH)
        ticket = (struct ticket){
            .target = DRAIN_SCOREBOARD, .added_cycles = sm->timing->arch->l1.drain_cycles, .ends_when_sent = true};
    return op->class == CLASS_ASYNC_COPY ? group_ticket_open(sm, warp, ticket) : ticket_open(sm, warp, ticket);
}

/* A load that misses holds the data path for longer than its passes, in two ways. Its misses leave at one a cycle. And
 * when their data returns, the lines that had hit go through the banks again, with their share of the conflicts. */
static void load_through_l1(struct sm *sm, const struct l1_access *access, uint64_t passes)
{
    const struct request_queue *queue = &sm->port.queues[QUEUE_L1];
    uint32_t first = queue->tail; /* what l1_load queues from here on are its misses */
    l1_load(sm, access);
    if (sm->timing->arch->l1.tags_per_cycle == 1)
        return; /* each line has had a pass of its own already, so neither adds anything */
    uint64_t misses = 0;
    for (; first != queue->tail; first++)
        misses += queue_at(queue, first)->kind == REQUEST_READ;
    if (!misses)
        return;
    const struct coalesced *coalesced = access->coalesced;
    uint64_t hits =
        access->op->class == CLASS_LOAD ? coalesced->line_count - min_u64(misses, coalesced->line_count) : 0;
    uint32_t conflicts = (uint32_t)((coalesced->passes - coalesced->ideal_passes) * hits) / coalesced->line_count;
    uint64_t ticks = (max_u64(misses, passes) - passes + conflicts) * TICKS_PER_CYCLE;
    sm->data_path.free_tick += ticks;
    access->tally->l1_ticks += ticks;
}

/* The ticket ends at the time of a hit, or when the last miss is answered if that is later. */
static void send_to_l1(struct sm *sm, struct warp *warp, struct l1_access *access, uint64_t passes)
{
    uint64_t hit_cycle = access->cycle + passes - min_u64(passes, access->coalesced->passes) + sm->timing->l1_cycles;
    access->ticket = open_ticket(sm, warp, access->coalesced);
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

void l1_look_up(struct sm *sm, struct warp *warp, const struct address_set *addresses, bool is_local,
                uint64_t added_passes)
{
    const struct op *op = warp->op;
    if (!is_local) /* for the host's speed only */
        cache_prefetch(&sm->l1.cache, cache_set_of(&sm->l1.cache, line_number(addresses->base)));
    enum access_kind kind = l1_access_kind(op, is_local);
    struct l1_access access = {.op = op,
                               .coalesced = coalesce_for(sm, warp, addresses, kind),
                               .address =
                                   is_local ? local_address(warp->grid->launch, sm->index, warp->slot, addresses->base)
                                            : addresses->base,
                               .tally = warp->tally,
                               .is_local = is_local};
    uint64_t passes = l1_passes(&sm->timing->arch->l1, op, access.coalesced) + added_passes;
    uint64_t ticks = lookup_ticks(sm->timing, op, access.coalesced, passes);
    access.cycle = lsu_take_data_path(sm, warp, ticks, lookup_cause(sm->timing, access.coalesced, ticks));
    count_access(&access);
    if (warp->grid->observer) {
        warp->record.last->requests++;
        warp->record.last->sectors += access.coalesced->sector_count;
    }
    send_to_l1(sm, warp, &access, passes);
}
