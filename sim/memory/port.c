#include "sim/memory/port.h"

#include "sim/pages.h"

#include <math.h>
#include <stdlib.h>

/* These only concern the host. Lists start large, since room that is never used costs nothing and growing does. */
enum { FIRST_CAPACITY = 64, FIRST_TRANSFERS = 2048, TRANSFERS_AHEAD = 4 };

static size_t mshrs_bytes(uint32_t count)
{
    return round_up(count * sizeof(uint64_t), HOST_LINE_BYTES);
}

size_t port_storage_bytes(const struct arch *arch)
{
    return mshrs_bytes(arch->l1.misses_in_flight) + mshrs_bytes(arch->tma.requests_in_flight) +
           mshrs_bytes(arch->fetch.misses_in_flight) + 2 * mshrs_bytes(arch->l1.writes_in_flight) + mshrs_bytes(1);
}

static bool queue_init(struct request_queue *queue, uint32_t reads, uint32_t writes, uint8_t **storage)
{
    queue->reads = (struct mshrs){.free_cycles = pages_take(storage, mshrs_bytes(reads)), .count = reads};
    queue->writes = (struct mshrs){.free_cycles = pages_take(storage, mshrs_bytes(writes)), .count = writes};
    queue->writes.is_kept_sorted = true; /* they come in sudden bursts */
    queue->capacity = FIRST_CAPACITY;
    queue->ring = malloc(FIRST_CAPACITY * sizeof *queue->ring);
    return queue->ring != NULL;
}

static uint32_t ticks_of(double cycles)
{
    return (uint32_t)lround(cycles * TICKS_PER_CYCLE);
}

bool port_init(struct port *port, const struct arch *arch, uint8_t **storage, struct error *error)
{
    port->merged_writes = arch->l1.merged_writes;
    for (struct request_queue *queue = port->queues; queue < port->queues + QUEUE_COUNT; queue++)
        queue->acknowledge_cycles = (uint32_t)(duration_cycles(arch->l2.cache.latency, arch->sm.clock_hz) +
                                               duration_cycles(arch->l2.far_latency, arch->sm.clock_hz));
    port->request_ticks = ticks_of(1 / arch->interconnect.sm_requests_per_cycle);
    port->read_sector_ticks = ticks_of(SECTOR_BYTES / arch->interconnect.sm_read_bytes_per_cycle);
    port->write_sector_ticks = ticks_of(SECTOR_BYTES / arch->interconnect.sm_write_bytes_per_cycle);
    bool is_done =
        queue_init(&port->queues[QUEUE_L1], arch->l1.misses_in_flight, arch->l1.writes_in_flight, storage) &&
        queue_init(&port->queues[QUEUE_TMA], arch->tma.requests_in_flight, arch->l1.writes_in_flight, storage) &&
        queue_init(&port->queues[QUEUE_FETCH], arch->fetch.misses_in_flight, 1, storage);
    /* Unsorted, one late answer would hold up the misses behind it, and the MSHRs would then never look scarce again.
     */
    port->queues[QUEUE_L1].reads.is_kept_sorted = true;
    return is_done || fail_out_of_memory(error);
}

void port_free(struct port *port)
{
    for (struct request_queue *queue = port->queues; queue < port->queues + QUEUE_COUNT; queue++)
        free(queue->ring);
}

void port_limit_misses(struct port *port, uint32_t count)
{
    struct mshrs *mshrs = &port->queues[QUEUE_L1].reads;
    if (mshrs->next != mshrs->next_answered || mshrs->count == count)
        return;
    mshrs->count = count;
    mshrs->next = mshrs->next_answered = 0;
}

bool queue_grow(struct request_queue *queue)
{
    uint32_t capacity = 2 * queue->capacity;
    struct request *ring = capacity ? malloc(capacity * sizeof *ring) : NULL;
    if (!ring)
        return false;
    for (uint32_t position = queue->answered; position != queue->tail; position++)
        ring[position & (capacity - 1)] = *queue_at(queue, position);
    free(queue->ring);
    queue->ring = ring;
    queue->capacity = capacity;
    return true;
}

static bool stays_in_sm(const struct request *request)
{
    return request->kind == REQUEST_AWAIT_FILL || request->kind == REQUEST_AWAIT_ALL;
}

/* A posted request is one whose instruction does not wait for the answer. */
static bool is_posted(const struct request *request)
{
    return request->kind == REQUEST_WRITE || request->kind == REQUEST_REDUCTION;
}

static bool returns_data(const struct request *request)
{
    return request->kind == REQUEST_READ || request->kind == REQUEST_ATOMIC;
}

/* When the queue's first request can leave: it needs an MSHR, and unless it is a fetch, the port's bandwidth. */
static inline uint64_t next_send_cycle(const struct port *port, const struct request_queue *queue)
{
    if (queue->sent == queue->tail)
        return NEVER;
    const struct request *request = queue_at(queue, queue->sent);
    uint64_t cycle = max_u64(request->cycle, queue->last_sent_cycle);
    if (stays_in_sm(request))
        return cycle;
    cycle = max_u64(cycle, mshrs_free_cycle(is_posted(request) ? &queue->writes : &queue->reads));
    if (request->kind == REQUEST_FETCH)
        return cycle;
    uint64_t port_tick = max_u64(port->outbound_tick, returns_data(request) ? port->inbound_tick : 0);
    return max_u64(cycle, port_tick / TICKS_PER_CYCLE);
}

uint64_t port_next_cycle(const struct port *port)
{
    uint64_t cycle = NEVER;
    for (const struct request_queue *queue = port->queues; queue < port->queues + QUEUE_COUNT; queue++)
        cycle = min_u64(cycle, next_send_cycle(port, queue));
    return cycle;
}

/* The answer's bandwidth is taken now, not when it comes: the throughput is the same, and the order stays simple. */
static void use_bandwidth(struct port *port, const struct request *request)
{
    uint64_t now_tick = request->cycle * TICKS_PER_CYCLE;
    uint64_t sectors = count_bits(request->sectors), outbound_ticks = port->request_ticks;
    if (request->kind == REQUEST_WRITE)
        outbound_ticks = max_u64(outbound_ticks, sectors * port->write_sector_ticks);
    else if (request->kind == REQUEST_ATOMIC || request->kind == REQUEST_REDUCTION)
        outbound_ticks = max_u64(outbound_ticks, (uint64_t)request->repeats * port->write_sector_ticks);
    port->outbound_tick = max_u64(port->outbound_tick, now_tick) + outbound_ticks;
    request->tally->port_write_ticks += outbound_ticks;
    request->tally->cause_ticks[CAUSE_PORT_DATA] += outbound_ticks > port->request_ticks ? outbound_ticks : 0;
    if (!returns_data(request))
        return;
    /* Each receiver of a multicast asks for its share, so an SM gets `repeats` times what it asks for itself. */
    uint64_t inbound_ticks = sectors * port->read_sector_ticks * (request->kind == REQUEST_READ ? request->repeats : 1);
    port->inbound_tick = max_u64(port->inbound_tick, now_tick) + inbound_ticks;
    request->tally->port_read_ticks += inbound_ticks;
}

/* A store takes along the stores to its line that wait behind it. They stay in the queue as markers that send nothing.
 */
static void merge_writes(const struct port *port, struct request_queue *queue, struct request *write)
{
    uint32_t end = queue->sent + (uint32_t)min_u64(queue->tail - queue->sent, port->merged_writes);
    for (uint32_t position = queue->sent; position != end; position++) {
        struct request *other = queue_at(queue, position);
        if (other->cycle > write->cycle)
            return;
        if (other->line != write->line || other->kind != REQUEST_WRITE)
            continue;
        write->words |= other->words;
        write->sectors |= other->sectors;
        other->kind = REQUEST_AWAIT_FILL;
    }
}

/* Sends the queue's next request into `sent`. False if that is only a marker, which stays in the SM. */
static inline bool send_next(struct port *port, struct request_queue *queue, uint64_t cycle, struct request *sent)
{
    struct request *request = queue_at(queue, queue->sent);
    *sent = *request; /* before its fields change, since the host is slow to read widely what it just wrote narrowly */
    request->cycle = request->done_cycle = sent->cycle = queue->last_sent_cycle = cycle;
    sent->position = queue->sent++;
    sent->queue = (unsigned)(queue - port->queues);
    host_prefetch(queue_at(queue, queue->sent + REQUESTS_AHEAD));
    if (stays_in_sm(request))
        return false;
    if (request->kind == REQUEST_WRITE && request->can_merge)
        merge_writes(port, queue, sent);
    mshrs_take(is_posted(request) ? &queue->writes : &queue->reads);
    if (request->kind != REQUEST_FETCH)
        use_bandwidth(port, sent);
    return true;
}

/* The queue whose request can leave first, or NULL. The others' cannot leave before `until_cycle`, and sending only
 * makes them later. */
struct first_queue {
    struct request_queue *queue;
    uint64_t cycle, until_cycle;
};

static struct first_queue find_first_queue(struct port *port, uint64_t end_cycle)
{
    struct first_queue first = {NULL, end_cycle, end_cycle};
    for (struct request_queue *queue = port->queues; queue < port->queues + QUEUE_COUNT; queue++) {
        uint64_t cycle = next_send_cycle(port, queue);
        if (cycle < first.cycle)
            first = (struct first_queue){queue, cycle, first.cycle};
        else
            first.until_cycle = min_u64(first.until_cycle, cycle);
    }
    return first;
}

bool port_send(struct port *port, uint64_t end_cycle, transfer_list *transfers)
{
    size_t waiting = 0;
    for (struct request_queue *queue = port->queues; queue < port->queues + QUEUE_COUNT; queue++) {
        queue->sent_earlier = queue->sent;
        waiting += queue->tail - queue->sent;
    }
    if (waiting && !array_reserve(transfers, max_u64(transfers->count + waiting + TRANSFERS_AHEAD, FIRST_TRANSFERS)))
        return false;
    for (struct first_queue first = find_first_queue(port, end_cycle); first.queue;
         first = find_first_queue(port, end_cycle))
        do {
            struct transfer *transfer = &transfers->items[transfers->count];
            host_prefetch(transfer + TRANSFERS_AHEAD);
            transfers->count += send_next(port, first.queue, first.cycle, &transfer->request);
            first.cycle = next_send_cycle(port, first.queue);
        } while (first.cycle < first.until_cycle);
    return true;
}

/* A write counts as done once it has taken effect in L2, though its MSHR waits for the acknowledgement. */
const struct request *queue_take_answer(struct request_queue *queue)
{
    struct request *request = queue_at(queue, queue->answered++);
    if (!stays_in_sm(request))
        mshrs_answer(is_posted(request) ? &queue->writes : &queue->reads, request->cycle, request->done_cycle);
    if (is_posted(request))
        request->done_cycle -= min_u64(queue->acknowledge_cycles, request->done_cycle - request->cycle);
    queue->last_done_cycle = max_u64(queue->last_done_cycle, request->done_cycle);
    if (request->kind == REQUEST_AWAIT_ALL)
        request->done_cycle = queue->last_done_cycle;
    if (is_posted(request))
        request->tally->last_write_cycle = max_u64(request->tally->last_write_cycle, request->done_cycle);
    request->tally->open_requests--;
    return request;
}
