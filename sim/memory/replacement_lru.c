/* Least recently used. A rank is the number of ways that were used since. */
#include "sim/memory/replacement.h"

static inline void age_younger_ways(uint8_t *ranks, uint32_t ways, uint8_t rank)
{
    for (uint32_t way = 0; way < ways; way++)
        ranks[way] = ranks[way] == rank ? 0 : (uint8_t)(ranks[way] + (ranks[way] < rank));
}

static inline uint32_t oldest_way(const uint8_t *ranks, uint8_t ways)
{
    uint8_t oldest = 0;
    for (uint8_t way = 0; way < ways; way++)
        oldest |= ranks[way] == ways - 1 ? way : 0;
    return oldest;
}

void lru_on_hit(uint8_t *ranks, uint32_t ways, uint32_t way)
{
    if (ways == USUAL_WAYS)
        age_younger_ways(ranks, USUAL_WAYS, ranks[way]);
    else
        age_younger_ways(ranks, ways, ranks[way]);
}

uint32_t lru_replace(uint8_t *ranks, uint32_t ways, uint32_t serial)
{
    (void)serial;
    uint32_t way = ways == USUAL_WAYS ? oldest_way(ranks, USUAL_WAYS) : oldest_way(ranks, (uint8_t)ways);
    lru_on_hit(ranks, ways, way);
    return way;
}
