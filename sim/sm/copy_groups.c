/* Commit groups of cp.async and bulk stores. A warp starts some copies and commits them as a group. The
 * commit's scoreboard clears when they are done. A wait names how many of the latest groups may still be under way. */
#include "sim/sm/warp.h"

uint32_t group_ticket_open(struct sm *sm, struct warp *warp, struct ticket ticket)
{
    ticket.kind = TICKET_GROUP;
    ticket.target = warp->commits % COPY_GROUPS;
    warp->groups[ticket.target].open_tickets++;
    return ticket_open(sm, warp, ticket);
}

void group_ticket_end(struct sm *sm, struct warp *warp, unsigned index, uint64_t cycle)
{
    struct copy_group *group = &warp->groups[index];
    group->done_cycle = max_u64(group->done_cycle, cycle);
    if (--group->open_tickets)
        return;
    if (group->is_awaited) {
        group->is_awaited = false;
        scoreboard_resolve(sm, warp, group->scoreboard, group->done_cycle, COUNTER_STALL_LONG_SCOREBOARD);
    }
    if (warp->awaited_groups >> index & 1) {
        warp->awaited_groups &= ~(1U << index);
        warp_resume(sm, warp, group->done_cycle);
    }
}

void group_commit(struct sm *sm, struct warp *warp)
{
    const struct op *op = warp->op;
    struct copy_group *group = &warp->groups[warp->commits++ % COPY_GROUPS];
    if (group->is_awaited) /* the ring has come round, so these copies join that older group */
        return;
    group->scoreboard = op->write_scoreboard == NO_SCOREBOARD ? op->read_scoreboard : op->write_scoreboard;
    group->is_awaited = group->open_tickets > 0;
    if (group->is_awaited)
        scoreboard_add_pending(warp, group->scoreboard);
    scoreboard_extend(warp, group->scoreboard, max_u64(group->done_cycle, sm->cycle), COUNTER_STALL_LONG_SCOREBOARD);
}

void group_wait(struct warp *warp)
{
    unsigned spared = warp->op->amount;
    for (uint32_t age = 1; age < COPY_GROUPS && age <= warp->commits; age++) {
        unsigned index = (warp->commits - age) % COPY_GROUPS;
        const struct copy_group *group = &warp->groups[index];
        if (group->scoreboard != warp->op->counted_scoreboard)
            continue;
        if (spared) {
            spared--;
        } else if (group->open_tickets) {
            warp->awaited_groups |= 1U << index;
            warp_suspend(warp, WAIT_MEMORY, 0);
        } else {
            warp_stall_until(warp, group->done_cycle, COUNTER_STALL_LONG_SCOREBOARD);
        }
    }
}
