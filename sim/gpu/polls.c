#include "sim/gpu/polls.h"

#include <string.h>

/* At a barrier of the whole grid, every block adds to a counter. A block that was slow to look while traced also saw
 * others arrive at the next barrier. It does not wait for those, or the blocks would pass one by one. */
static uint32_t needed_writes(struct polls *polls, uint32_t seen_writes)
{
    if (polls->next.address_count != 1 || !seen_writes)
        return seen_writes;
    polls->has_short_wait |= seen_writes < polls->block_count;
    return polls->has_short_wait ? seen_writes : (uint32_t)(seen_writes - seen_writes % polls->block_count);
}

bool polls_take(struct polls *polls, const struct message *message)
{
    polls->has_news = true;
    if (message->kind == MESSAGE_POLL_ADDRESS) {
        polls->next.addresses[polls->next.address_count++] = message->address;
    } else if (message->kind == MESSAGE_SIGNAL) {
        struct signal *signal = hash_map_insert(&polls->signals, &message->address);
        if (!signal)
            return false;
        *signal = (struct signal){signal->writes ? signal->first_cycle : message->cycle,
                                  max_u64(signal->cycle, message->cycle), signal->writes + message->count};
    } else {
        polls->next.sm = message->block->sm;
        polls->next.warp = &message->block->sm->warps[message->slot];
        polls->next.awaited_writes = needed_writes(polls, message->count);
        if (!array_push(&polls->pollers, polls->next))
            return false;
        polls->next.address_count = 0;
    }
    return true;
}

/* A scan's look-back reads a flag for each earlier block, written once with its own sum and again with the running one.
 * The first write lets it go on. Whether the trace also saw the second was chance, and would chain the blocks. */
static bool resume_if_written(struct polls *polls, const struct poller *poller, uint64_t delay_cycles)
{
    uint64_t writes = 0, written_addresses = 0, first_cycle = 0, cycle = 0;
    for (uint32_t i = 0; i < poller->address_count; i++) {
        const struct signal *signal = hash_map_find(&polls->signals, &poller->addresses[i]);
        if (!signal)
            continue;
        writes += signal->writes;
        written_addresses += signal->writes > 0;
        first_cycle = max_u64(first_cycle, signal->first_cycle);
        cycle = max_u64(cycle, signal->cycle);
    }
    bool looks_back = poller->address_count > 1 && poller->awaited_writes <= 2 * poller->address_count;
    if (writes < poller->awaited_writes && !(looks_back && written_addresses == poller->address_count))
        return false;
    warp_resume(poller->sm, poller->warp,
                poller->awaited_writes ? (looks_back ? first_cycle : cycle) + delay_cycles : 0);
    return true;
}

void polls_resume(struct polls *polls, uint64_t delay_cycles)
{
    if (!polls->has_news)
        return;
    polls->has_news = false;
    size_t kept = 0;
    for (size_t i = 0; i < polls->pollers.count; i++)
        if (!resume_if_written(polls, &polls->pollers.items[i], delay_cycles))
            polls->pollers.items[kept++] = polls->pollers.items[i];
    polls->pollers.count = kept;
}

bool polls_give_up(struct polls *polls, uint64_t cycle)
{
    if (!polls->pollers.count)
        return false;
    struct poller *pollers = polls->pollers.items;
    warp_resume(pollers->sm, pollers->warp, cycle);
    memmove(pollers, pollers + 1, --polls->pollers.count * sizeof *pollers);
    return true;
}

void polls_free(struct polls *polls)
{
    hash_map_free(&polls->signals);
    array_free(&polls->pollers);
}
