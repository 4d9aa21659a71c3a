/* A bulk copy is cut into requests for lines, which bypass L1. */
#include "sim/sm/accesses.h"
#include "sim/sm/warp.h"

#include <math.h>

/* How long a request keeps the unit busy. It is slower while a wgmma takes much of the bandwidth of shared memory. */
static uint64_t request_ticks(const struct sm *sm, uint32_t bytes)
{
    const struct arch_tma *tma = &sm->timing->arch->tma;
    double bytes_per_cycle = tma->bytes_per_cycle;
    if (sm->tma.free_tick < sm->tensor.until_cycle * TICKS_PER_CYCLE)
        bytes_per_cycle = fmin(bytes_per_cycle, LINE_BYTES * (1 + tma->spare_share - sm->tensor.share));
    return (uint64_t)(TICKS_PER_CYCLE * fmax(1 / tma->requests_per_cycle, bytes / bytes_per_cycle));
}

static void send_range(struct sm *sm, struct request *request, uint64_t address, uint64_t bytes)
{
    for (uint64_t end = address + bytes; address < end;) {
        uint32_t taken_bytes = request_first_line(request, address, end);
        request->cycle = sm->tma.free_tick / TICKS_PER_CYCLE;
        /* Each receiver of a multicast asks for its share, so an SM gets `repeats` times what it asks for itself. */
        sm->tma.free_tick +=
            request_ticks(sm, request->kind == REQUEST_READ ? taken_bytes * request->repeats : taken_bytes);
        sm_send(sm, QUEUE_TMA, request);
        address += taken_bytes;
    }
}

static void send_requests(struct sm *sm, struct warp *warp, const struct operands *operands, struct request *request)
{
    struct bulk_walk walk = bulk_walk_begin(sm->timing->arch, bulk_layout(warp->grid, warp->op, operands), operands);
    if (walk.is_between_blocks)
        sm->tma.free_tick +=
            (uint64_t)((double)walk.left_bytes * TICKS_PER_CYCLE / sm->timing->arch->cluster.bytes_per_cycle);
    request->fetches_line = walk.fetches_lines;
    for (struct tensor_range range; bulk_walk_next(&walk, &range);)
        send_range(sm, request, range.address, range.bytes);
}

/* A load ends at an mbarrier. A store ends, for those who wait for it, once shared memory has been read. */
static uint32_t open_ticket(struct sm *sm, struct warp *warp, const struct operands *operands)
{
    struct ticket ticket = {.added_cycles = sm->timing->tma_cycles};
    if (warp->op->class == CLASS_BULK_PREFETCH)
        return NO_TICKET;
    if (warp->op->class != CLASS_BULK_LOAD && !operands->values[BULK_MBARRIER]) {
        ticket.ends_when_sent = true;
        return group_ticket_open(sm, warp, ticket);
    }
    ticket.kind = TICKET_MBARRIER;
    ticket.ranks = (uint16_t)operands->values[BULK_MULTICAST];
    uint32_t bytes = bulk_bytes(sm->timing->arch, bulk_layout(warp->grid, warp->op, operands), operands);
    ticket.change = (struct mbarrier_change){operands->values[BULK_MBARRIER], 0, -(int32_t)bytes};
    return ticket_open(sm, warp, ticket);
}

void tma_fetch_maps(struct sm *sm)
{
    sm->tma.maps_cycle = min_u64(sm->tma.maps_cycle, sm->cycle + sm->timing->l2_cycles + sm->timing->l1_cycles);
}

void tma_copy(struct sm *sm, struct warp *warp, const struct operands *operands)
{
    if (warp->op->flags & OP_MULTICASTS && !operands->values[BULK_MULTICAST])
        return;
    struct request request = {.tally = warp->tally,
                              .ticket = open_ticket(sm, warp, operands),
                              .set = NO_SET,
                              .kind = (uint8_t)request_kind_of(warp->op),
                              .repeats = (uint8_t)max_u64(1, count_bits(operands->values[BULK_MULTICAST]))};
    sm->tma.free_tick = max_u64(sm->tma.free_tick, sm->cycle * TICKS_PER_CYCLE);
    if (warp->op->flags & OP_USES_TENSOR_MAP) {
        tma_fetch_maps(sm);
        sm->tma.free_tick = max_u64(sm->tma.free_tick, sm->tma.maps_cycle * TICKS_PER_CYCLE);
    }
    send_requests(sm, warp, operands, &request);
    ticket_close(sm, request.ticket,
                 sm->tma.free_tick / TICKS_PER_CYCLE +
                     (warp->op->class == CLASS_BULK_LOAD ? sm->timing->cluster_cycles : sm->timing->l1_cycles));
}
