#include "sim/sm/cache_read.h"
#include "sim/sm/host_prefetch.h"

/* The scoreboard that a ticket keeps pending. Any ticket keeps its warp from ending. */
static unsigned scoreboard_of(const struct ticket *ticket)
{
    return ticket->kind == TICKET_SCOREBOARD ? ticket->target : DRAIN_SCOREBOARD;
}

uint32_t ticket_open(struct sm *sm, struct warp *warp, struct ticket ticket)
{
    ticket.slot = warp->slot;
    ticket.open_requests = 1; /* for its instruction, until that calls ticket_close */
    uint32_t number = NO_TICKET;
    if (sm->free_tickets.count) {
        number = sm->free_tickets.items[--sm->free_tickets.count];
        sm->tickets.items[number] = ticket;
    } else if (array_reserve(&sm->free_tickets, sm->tickets.count + 1) && array_push(&sm->tickets, ticket)) {
        number = (uint32_t)sm->tickets.count - 1;
    } else {
        sm->is_out_of_memory = true;
    }
    scoreboard_add_pending(warp, scoreboard_of(&ticket));
    return number;
}

static void change_mbarriers(struct block *block, const struct ticket *ticket, uint64_t cycle)
{
    struct mbarrier_change change = ticket->change;
    if (!ticket->ranks)
        mbarrier_send(block, change, cycle);
    FOR_EACH_BIT (rank, ticket->ranks) {
        change.address = change.address % (1U << SHARED_RANK_SHIFT) | rank << SHARED_RANK_SHIFT;
        mbarrier_send(block, change, cycle);
    }
}

/* Two kinds of ticket use the internal scoreboard: a fence's, which has added cycles, and a fetch's, which has none. */
static enum counter stall_of(const struct ticket *ticket)
{
    if (scoreboard_of(ticket) != INTERNAL_SCOREBOARD)
        return COUNTER_STALL_LONG_SCOREBOARD;
    return ticket->added_cycles ? COUNTER_STALL_MEMBAR : COUNTER_STALL_NO_INSTRUCTION;
}

void ticket_close(struct sm *sm, uint32_t number, uint64_t cycle)
{
    if (number == NO_TICKET)
        return;
    struct ticket *ticket = &sm->tickets.items[number];
    ticket->done_cycle = max_u64(ticket->done_cycle, cycle);
    if (--ticket->open_requests)
        return;
    struct warp *warp = &sm->warps[ticket->slot];
    uint64_t done_cycle = ticket->done_cycle + ticket->added_cycles;
    if (ticket->kind == TICKET_GROUP)
        group_ticket_end(sm, warp, ticket->target, done_cycle);
    else if (ticket->kind == TICKET_MBARRIER)
        change_mbarriers(warp->block, ticket, done_cycle);
    scoreboard_resolve(sm, warp, scoreboard_of(ticket), done_cycle, stall_of(ticket));
    sm->free_tickets.items[sm->free_tickets.count++] = number;
}

void ticket_await_all(struct sm *sm, uint32_t number, struct tally *tally, uint64_t cycle)
{
    struct request request = {
        .kind = REQUEST_AWAIT_ALL, .cycle = cycle, .tally = tally, .ticket = number, .set = NO_SET};
    sm_send(sm, QUEUE_L1, &request);
}

/* Tells the request's line when its data arrives, and gives that cycle. Its line may have been evicted meanwhile. */
static uint64_t note_fill(struct cache *cache, const struct request *request)
{
    struct cache_line *line = request->set < cache->sets ? cache_peek(cache, request->set, request->line) : NULL;
    if (!line)
        return request->done_cycle;
    uint64_t ready_cycle = max_u64(ready_cycle_of(line), request->done_cycle);
    if (request->kind == REQUEST_AWAIT_FILL)
        return ready_cycle;
    line->ready = (double)(int64_t)ready_cycle;
    line->unanswered -= line->unanswered > 0;
    return request->done_cycle;
}

static void take_answers(struct sm *sm, enum queue_name name, uint32_t end)
{
    struct request_queue *queue = &sm->port.queues[name];
    struct cache *cache = name == QUEUE_FETCH ? &sm->fetch.cache : &sm->l1.cache;
    prefetch_for_answers(sm, queue, cache, end);
    while (queue->answered != end) {
        if (end - queue->answered > SETS_AHEAD)
            prefetch_set(cache, queue_at(queue, queue->answered + SETS_AHEAD));
        const struct request *request = queue_take_answer(queue);
        uint64_t cycle = note_fill(cache, request);
        if (request->ticket != NO_TICKET)
            ticket_close(sm, request->ticket,
                         sm->tickets.items[request->ticket].ends_when_sent ? request->cycle : cycle);
        else if (name == QUEUE_L1) /* a kernel outlasts its prefetches */
            request->tally->last_write_cycle = max_u64(request->tally->last_write_cycle, request->done_cycle);
    }
}

void sm_take_answers(struct sm *sm, bool is_lagging)
{
    for (enum queue_name name = 0; name < QUEUE_COUNT; name++) {
        const struct request_queue *queue = &sm->port.queues[name];
        uint32_t end = is_lagging ? queue->sent_earlier : queue->sent;
        if (queue->answered != end)
            take_answers(sm, name, end);
    }
}
