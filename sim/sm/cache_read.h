/* A read through one of an SM's caches: L1, or that for code and constants. Sectors that miss become a request to L2,
 * and count as valid but filling from then on, so that a second read of them joins the first, as in an MSHR. */
#ifndef SIM_SM_CACHE_READ_H
#define SIM_SM_CACHE_READ_H

#include "sim/sm/warp.h"

/* When a line's fill arrives. The detour through a signed number spares the host a branch. */
static inline uint64_t ready_cycle_of(const struct cache_line *line)
{
    return (uint64_t)(int64_t)line->ready;
}

/* Takes a line of one of the SM's caches. Only an L1 that holds writes has to send the old one away first. */
static inline struct cache_line *allocate_line(struct sm *sm, struct cache *cache, uint32_t set, uint32_t number,
                                               const struct request *cause)
{
    return sm->l1.has_dirty_lines && cache == &sm->l1.cache ? l1_allocate(sm, set, number, cause)
                                                            : cache_allocate(cache, set, number, NULL);
}

/* Sectors with one tag, and the cache and queue that they go through. */
struct cache_read {
    struct cache *cache;
    enum queue_name queue;
    uint32_t set;
    struct line_part part;
};

static inline struct cache_read read_of(struct cache *cache, enum queue_name queue, struct line_part part)
{
    return (struct cache_read){cache, queue, cache_set_of(cache, part.number) + cache_part_of(cache, part.sectors),
                               part};
}

static inline void send_read(struct sm *sm, const struct request *common, struct cache_read read,
                             enum request_kind kind)
{
    struct request *queued = sm_send(sm, read.queue, common);
    if (!queued)
        return;
    queued->line = read.part.number;
    queued->set = read.set;
    queued->kind = (uint8_t)kind;
    queued->sectors = read.part.sectors;
}

/* A sector that is on its way counts as a hit, but the read waits for it. If L2 has not answered yet, the read queues a
 * marker behind the earlier request, and so learns the time with that answer. */
static inline void await_fill(struct sm *sm, const struct request *common, struct cache_read read,
                              const struct cache_line *line)
{
    if (common->ticket == NO_TICKET)
        return;
    struct ticket *ticket = &sm->tickets.items[common->ticket];
    ticket->done_cycle = max_u64(ticket->done_cycle, ready_cycle_of(line));
    if (line->unanswered)
        send_read(sm, common, read, REQUEST_AWAIT_FILL);
}

/* Looks the line up, asks L2 for the sectors that miss, and gives those that hit. `common` is what all requests of the
 * instruction have in common: everything but their lines, sets and sectors. */
__attribute__((always_inline)) static inline uint8_t read_through(struct sm *sm, const struct request *common,
                                                                  struct cache_read read)
{
    struct cache_line *line = cache_find(read.cache, read.set, read.part.number);
    if (!line)
        line = allocate_line(sm, read.cache, read.set, read.part.number, common);
    else if (!line->unanswered && line->ready <= (double)(int64_t)common->cycle)
        line->filling = 0; /* all its fills have arrived by now */
    uint8_t hits = read.part.sectors & line->valid;
    if (hits & line->filling)
        await_fill(sm, common, read, line);
    read.part.sectors &= (uint8_t)~hits;
    if (read.part.sectors) {
        line->valid |= read.part.sectors;
        line->filling |= read.part.sectors;
        line->unanswered++;
        send_read(sm, common, read, common->kind);
    }
    return hits;
}

#endif
