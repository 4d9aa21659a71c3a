/* An SM's way out to L2. Requests queue in order, and leave when the port has bandwidth and an MSHR is free. L1, the
 * TMA and instruction fetch each have a queue, so that none holds up the others. */
#ifndef SIM_MEMORY_PORT_H
#define SIM_MEMORY_PORT_H

#include "archs/arch.h"
#include "common/error.h"
#include "common/host_cache.h"
#include "sim/memory/mshrs.h"
#include "sim/memory/transfer.h"

#include <stddef.h>

enum { REQUESTS_AHEAD = 4 }; /* that the host's cache is asked for */
enum queue_name { QUEUE_L1, QUEUE_TMA, QUEUE_FETCH, QUEUE_COUNT };

/* A request stays in the ring until its answer has been taken. */
struct request_queue {
    struct request *ring;
    uint32_t capacity; /* a power of two */
    /* How many requests were ever answered, sent before this quantum, sent, and queued. Each is a position in the ring.
     */
    uint32_t answered, sent_earlier, sent, tail;
    uint64_t last_sent_cycle, last_done_cycle;
    struct mshrs reads, writes;
    uint32_t acknowledge_cycles; /* of a write's time, the part after it has taken effect */
};

struct port {
    struct request_queue queues[QUEUE_COUNT];
    uint64_t outbound_tick, inbound_tick;                          /* until when each direction is busy */
    uint32_t request_ticks, read_sector_ticks, write_sector_ticks; /* how long each of these takes */
    uint32_t sm, gpc, partition;
    uint32_t merged_writes; /* how far back in the queue a store looks for others to its line */
};

/* It takes its part from the start of `storage`. */
bool port_init(struct port *port, const struct arch *arch, uint8_t **storage, struct error *error);
size_t port_storage_bytes(const struct arch *arch);
void port_free(struct port *port);

/* Gives L1 only `count` MSHRs, at most l1.misses_in_flight. This does nothing while a load is under way. */
void port_limit_misses(struct port *port, uint32_t count);

bool queue_grow(struct request_queue *queue);

static inline struct request *queue_at(const struct request_queue *queue, uint32_t position)
{
    return &queue->ring[position & (queue->capacity - 1)];
}

/* Gives the queue's copy, or NULL when memory ran out. */
static inline struct request *queue_push(struct request_queue *queue, const struct request *request)
{
    if (queue->tail - queue->answered == queue->capacity && !queue_grow(queue))
        return NULL;
    struct request *queued = queue_at(queue, queue->tail++);
    host_prefetch(queue_at(queue, queue->tail + REQUESTS_AHEAD));
    request->tally->open_requests++;
    *queued = *request;
    return queued;
}

/* Asks the host for where the next requests go. */
static inline void port_prefetch(const struct port *port)
{
    for (const struct request_queue *queue = port->queues; queue < port->queues + QUEUE_FETCH; queue++) {
        host_prefetch(queue_at(queue, queue->tail));
        host_prefetch(queue_at(queue, queue->sent));
        host_prefetch(&queue->reads.free_cycles[queue->reads.next]);
        host_prefetch(&queue->writes.free_cycles[queue->writes.next]);
    }
}

/* When the next request can leave, or NEVER. */
uint64_t port_next_cycle(const struct port *port);

/* Adds a transfer for each request that leaves before `end_cycle`, and sets only its request. That comes back to
 * port_answer. False when memory ran out. */
bool port_send(struct port *port, uint64_t end_cycle, transfer_list *transfers);

static inline void port_answer(struct port *port, const struct request *served)
{
    const struct request_queue *queue = &port->queues[served->queue];
    host_prefetch(queue_at(queue, served->position + 2 * REQUESTS_AHEAD));
    queue_at(queue, served->position)->done_cycle = served->done_cycle;
}

/* The oldest request that has left and was not yet taken, with its done_cycle set. It is valid until the next push. */
const struct request *queue_take_answer(struct request_queue *queue);

#endif
