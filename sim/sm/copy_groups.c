/* Commit groups of cp.async and bulk stores. A commit holds its scoreboard until the copies before it are done, and a
 * counted wait lets the latest few groups stay open. */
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
    if (group->holds_scoreboard) {
        group->holds_scoreboard = false;
        scoreboard_close(sm, warp, group->scoreboard, group->done_cycle, COUNTER_STALL_LONG_SCOREBOARD);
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
    if (group->holds_scoreboard) /* still, from a whole ring ago */
        return;
    group->scoreboard = op->write_scoreboard == NO_SCOREBOARD ? op->read_scoreboard : op->write_scoreboard;
    group->holds_scoreboard = group->open_tickets > 0;
    if (group->holds_scoreboard)
        scoreboard_open(warp, group->scoreboard);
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
            warp_hold(warp, WAIT_MEMORY, 0);
        } else {
            warp_hold_until(warp, group->done_cycle, COUNTER_STALL_LONG_SCOREBOARD);
        }
    }
}
