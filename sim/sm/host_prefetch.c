#include "sim/sm/host_prefetch.h"

void prefetch_sm(const struct sm *sm)
{
    host_prefetch_bytes(sm, offsetof(struct sm, warps));
    host_prefetch_bytes(sm->fetch.constant_lines, sm->timing->constant_lines * sizeof *sm->fetch.constant_lines);
}

static void prefetch_warp(const struct warp *warp)
{
    host_prefetch(warp);
    host_prefetch(warp->scoreboard_cycles);
    host_prefetch(&warp->block);
}

void prefetch_block(const struct sm *sm, const struct block *block)
{
    for (unsigned number = 0; number < block->grid->occupancy.warps_per_block; number++)
        prefetch_warp(&sm->warps[block->slots[number]]);
    block_prefetch(block->trace);
}

/* Each pass reads what the one before asked for, so the host waits three times and not once for each line. */
void prefetch_warps(const struct sm *sm, uint64_t warps)
{
    FOR_EACH_BIT (slot, warps)
        prefetch_warp(&sm->warps[slot]);
    port_prefetch(&sm->port);
    FOR_EACH_BIT (slot, warps) {
        const struct warp *warp = &sm->warps[slot];
        cursor_prefetch(warp->cursor);
        host_prefetch(&warp->block->end_cycle);
        host_prefetch(&sm->fetch.code_lines[min_u64((size_t)(warp->op - warp->grid->program->ops) / OPS_PER_LINE,
                                                    sm->timing->l0_lines - 1)]);
        if (warp->grid->program->uses_tensor_cores) {
            host_prefetch(warp->wgmma_cycles);
            host_prefetch(&warp->block->mbarriers);
            host_prefetch(warp->block->warpgroups);
        }
    }
    FOR_EACH_BIT (slot, warps)
        cursor_prefetch_operands(sm->warps[slot].cursor);
}

void prefetch_for_answers(const struct sm *sm, const struct request_queue *queue, const struct cache *cache,
                          uint32_t end)
{
    host_prefetch(&queue->reads.free_cycles[queue->reads.next_answered]);
    host_prefetch(&queue->writes.free_cycles[queue->writes.next_answered]);
    for (uint32_t position = queue->answered; position != end; position++) {
        const struct request *request = queue_at(queue, position);
        if (position - queue->answered < SETS_AHEAD)
            prefetch_set(cache, request);
        if (request->ticket != NO_TICKET)
            host_prefetch(&sm->tickets.items[request->ticket]);
    }
    uint32_t last_ticket = NO_TICKET;
    for (uint32_t position = queue->answered; position != end; position++) {
        uint32_t ticket = queue_at(queue, position)->ticket;
        if (ticket != last_ticket && ticket != NO_TICKET)
            prefetch_warp(&sm->warps[sm->tickets.items[ticket].slot]);
        last_ticket = ticket;
    }
}
