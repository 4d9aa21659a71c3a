/* A hash map holds each address's total. The latest writes stay in a circular history, chained by address, so that
 * those after a given time can be taken off again. */
#include "frontend/waits/signals.h"

#include "common/hash_map.h"

#include <pthread.h>
#include <stdlib.h>

enum { HISTORY_WRITES = 1 << 20 };

struct address_writes {
    uint64_t total;
    uint64_t latest; /* the number of its last write; they count from 1 */
};

struct past_write {
    uint64_t time, previous;
};

struct signal_log {
    pthread_mutex_t lock;
    HASH_MAP(uint64_t, struct address_writes) addresses;
    uint64_t write_count;
    struct past_write history[HISTORY_WRITES];
};

struct signal_log *signal_log_create(void)
{
    struct signal_log *log = calloc(1, sizeof *log);
    if (log)
        pthread_mutex_init(&log->lock, NULL);
    return log;
}

void signal_log_free(struct signal_log *log)
{
    if (!log)
        return;
    pthread_mutex_destroy(&log->lock);
    hash_map_free(&log->addresses);
    free(log);
}

bool signal_log_add(struct signal_log *log, const struct lane_operands *write, uint64_t time)
{
    pthread_mutex_lock(&log->lock);
    bool has_room = true;
    for (uint32_t lanes = write->mask & write->address_masks[0]; lanes; lanes &= lanes - 1) {
        uint64_t address = write->addresses[0][lowest_bit(lanes)];
        if (address >= GENERIC_SHARED_BASE) /* each block or thread has its own */
            continue;
        struct address_writes *writes = hash_map_insert(&log->addresses, &address);
        if (!writes) {
            has_room = false;
            break;
        }
        log->history[++log->write_count % HISTORY_WRITES] = (struct past_write){time, writes->latest};
        *writes = (struct address_writes){writes->total + 1, log->write_count};
    }
    pthread_mutex_unlock(&log->lock);
    return has_room;
}

static uint64_t count_before(const struct signal_log *log, uint64_t address, uint64_t time)
{
    const struct address_writes *writes = hash_map_find(&log->addresses, &address);
    if (!writes)
        return 0;
    uint64_t count = writes->total;
    for (uint64_t n = writes->latest; n && log->write_count - n < HISTORY_WRITES; count--) {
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
