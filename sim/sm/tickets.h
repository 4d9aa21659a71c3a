/* A ticket follows an instruction's requests to L2 and back, as the hardware's table of pending requests does. When an
 * instruction issues, nobody knows yet when its misses will be answered. So it opens a ticket, sends its requests and
 * closes the ticket. Once the last answer is in, the ticket takes effect: most clear a scoreboard. */
#ifndef SIM_SM_TICKETS_H
#define SIM_SM_TICKETS_H

#include "sim/memory/port.h"
#include "sim/sm/barrier.h"

/* What a ticket does in the end: it clears a scoreboard, ends a copy of a commit group, or changes an mbarrier. */
enum ticket_kind { TICKET_SCOREBOARD, TICKET_GROUP, TICKET_MBARRIER };

struct ticket {
    uint64_t done_cycle;
    uint32_t open_requests;
    uint32_t added_cycles; /* from the last answer to the effect */
    uint8_t kind, slot;    /* the second is that of its warp */
    uint8_t target;        /* the scoreboard or group */
    bool ends_when_sent;   /* it waits for its requests to leave the SM, and not for their answers */
    uint16_t ranks;        /* the blocks of the cluster whose mbarrier changes, or 0 for the one addressed */
    struct mbarrier_change change;
};

/* Gives its number, or NO_TICKET when memory ran out. */
uint32_t ticket_open(struct sm *sm, struct warp *warp, struct ticket ticket);

/* Called by the instruction once it has sent all its requests, and then for each answer. The last call makes the ticket
 * take effect, at the latest of their cycles. */
void ticket_close(struct sm *sm, uint32_t number, uint64_t cycle);

/* Makes a ticket wait for all that L1 has sent by `cycle`. */
void ticket_await_all(struct sm *sm, uint32_t number, struct tally *tally, uint64_t cycle);

/* copy_groups.c: the asynchronous copies that one commit closed. A warp waits for them together. */
struct copy_group {
    uint64_t done_cycle;
    uint32_t open_tickets;
    uint8_t scoreboard;
    bool is_awaited; /* its commit keeps that scoreboard pending */
};

uint32_t group_ticket_open(struct sm *sm, struct warp *warp, struct ticket ticket);
void group_ticket_end(struct sm *sm, struct warp *warp, unsigned index, uint64_t cycle);
void group_commit(struct sm *sm, struct warp *warp);
void group_wait(struct warp *warp);

#endif
