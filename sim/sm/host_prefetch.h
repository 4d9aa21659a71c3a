/* Nothing here is hardware, and none of it changes a result. A GPU's state is far larger than the caches of the host,
 * the machine that warpclock runs on, so each step first asks those for what it is about to use. */
#ifndef SIM_SM_HOST_PREFETCH_H
#define SIM_SM_HOST_PREFETCH_H

#include "sim/sm/sm.h"

enum { SETS_AHEAD = 8 }; /* the host has only so many misses in flight, and drops or holds up further prefetches */

void prefetch_sm(const struct sm *sm);
void prefetch_block(const struct sm *sm, const struct block *block);
void prefetch_warps(const struct sm *sm, uint64_t warps);

/* For the queue's answers up to position `end`. */
void prefetch_for_answers(const struct sm *sm, const struct request_queue *queue, const struct cache *cache,
                          uint32_t end);

/* Asks for the set that an answered request fills, if any. */
static inline void prefetch_set(const struct cache *cache, const struct request *request)
{
    if (request->set < cache->sets)
        cache_prefetch(cache, request->set);
}

#endif
