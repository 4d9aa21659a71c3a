/* A hash table holds each address's total. The latest writes stay in a circular history, chained by address, so that
 * those after a given time can be taken off again. */
#include "frontend/waits/signals.h"

#include <pthread.h>
#include <stdlib.h>

enum { HISTORY_WRITES = 1 << 20, FIRST_SLOT_COUNT = 1 << 10 };

struct slot {
    uint64_t address;
    uint64_t total;  /* 0 in a free slot */
    uint64_t latest; /* the number of its last write; they count from 1 */
};

struct past_write {
    uint64_t time, previous;
};

struct signal_log {
    pthread_mutex_t lock;
    struct slot *slots;
    size_t slot_count, used_count;
    uint64_t write_count;
    struct past_write history[HISTORY_WRITES];
};

struct signal_log *signal_log_create(void)
{
    struct signal_log *log = calloc(1, sizeof *log);
    struct slot *slots = calloc(FIRST_SLOT_COUNT, sizeof *slots);
    if (!log || !slots) {
        free(log);
        free(slots);
        return NULL;
    }
    pthread_mutex_init(&log->lock, NULL);
    log->slots = slots;
    log->slot_count = FIRST_SLOT_COUNT;
    return log;
}

void signal_log_free(struct signal_log *log)
{
    if (!log)
        return;
    pthread_mutex_destroy(&log->lock);
    free(log->slots);
    free(log);
}

static struct slot *find(struct slot *slots, size_t slot_count, uint64_t address)
{
    size_t i = mix_bits(address) & (slot_count - 1);
    while (slots[i].total && slots[i].address != address)
        i = (i + 1) & (slot_count - 1);
    return &slots[i];
}

static bool make_room(struct signal_log *log)
{
    if (2 * (log->used_count + WARP_LANES) <= log->slot_count)
        return true;
    struct slot *slots = calloc(2 * log->slot_count, sizeof *slots);
    if (!slots)
        return false;
    for (size_t i = 0; i < log->slot_count; i++)
        if (log->slots[i].total)
            *find(slots, 2 * log->slot_count, log->slots[i].address) = log->slots[i];
    free(log->slots);
    log->slots = slots;
    log->slot_count *= 2;
    return true;
}

bool signal_log_add(struct signal_log *log, const struct lane_operands *write, uint64_t time)
{
    pthread_mutex_lock(&log->lock);
    bool has_room = make_room(log);
    for (uint32_t lanes = has_room ? write->mask & write->address_masks[0] : 0; lanes; lanes &= lanes - 1) {
        uint64_t address = write->addresses[0][lowest_bit(lanes)];
        if (address >= GENERIC_SHARED_BASE) /* each block or thread has its own */
            continue;
        struct slot *slot = find(log->slots, log->slot_count, address);
        log->used_count += !slot->total;
        log->history[++log->write_count % HISTORY_WRITES] = (struct past_write){time, slot->latest};
        *slot = (struct slot){address, slot->total + 1, log->write_count};
    }
    pthread_mutex_unlock(&log->lock);
    return has_room;
}

static uint64_t count_before(const struct signal_log *log, uint64_t address, uint64_t time)
{
    const struct slot *slot = find(log->slots, log->slot_count, address);
    uint64_t count = slot->total;
    for (uint64_t n = slot->latest; n && log->write_count - n < HISTORY_WRITES; count--) {
        if (log->history[n % HISTORY_WRITES].time < time)
            break;
        n = log->history[n % HISTORY_WRITES].previous;
    }
    return count;
}

static bool is_first_of_its_address(const struct lane_operands *read, unsigned lane)
{
    for (unsigned earlier = 0; earlier < lane; earlier++)
        if (read->address_masks[0] >> earlier & 1 && read->addresses[0][earlier] == read->addresses[0][lane])
            return false;
    return true;
}

uint32_t signal_log_count(struct signal_log *log, const struct lane_operands *read, uint64_t time)
{
    uint64_t count = 0;
    pthread_mutex_lock(&log->lock);
    for (uint32_t lanes = read->mask & read->address_masks[0]; lanes; lanes &= lanes - 1)
        if (is_first_of_its_address(read, lowest_bit(lanes)))
            count += count_before(log, read->addresses[0][lowest_bit(lanes)], time);
    pthread_mutex_unlock(&log->lock);
    return (uint32_t)min_u64(count, UINT32_MAX);
}
