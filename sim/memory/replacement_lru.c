/* Least recently used. A rank is the number of ways that were used since. */
#include "common/packed_bytes.h"
#include "sim/memory/replacement.h"

#include <string.h>

/* The way with this rank was just used: it becomes the youngest, and all that were younger age by one. */
static inline void age_younger_ways(uint8_t *ranks, uint32_t ways, uint8_t rank)
{
    for (uint32_t way = 0; way < ways; way++)
        ranks[way] = ranks[way] == rank ? 0 : (uint8_t)(ranks[way] + (ranks[way] < rank));
}

/* The same for a set of four ways, whose ranks the host can add to in one word. */
static inline void age_few_ways(uint8_t *ranks, uint32_t way)
{
    uint32_t word;
    memcpy(&word, ranks, FEW_WAYS);
    word += bytes_less(word, bytes_all(ranks[way]));
    memcpy(ranks, &word, FEW_WAYS);
    ranks[way] = 0;
}

static inline uint32_t oldest_way(const uint8_t *ranks, uint8_t ways)
{
    uint8_t oldest = 0;
    for (uint8_t way = 0; way < ways; way++)
        oldest |= ranks[way] == ways - 1 ? way : 0;
    return oldest;
}

static inline uint32_t oldest_of_few_ways(const uint8_t *ranks)
{
    return (ranks[1] == FEW_WAYS - 1) + 2 * (ranks[2] == FEW_WAYS - 1) + 3 * (ranks[3] == FEW_WAYS - 1);
}

void lru_on_hit(uint8_t *ranks, uint32_t ways, uint32_t way)
{
    if (ways == USUAL_WAYS)
        age_younger_ways(ranks, USUAL_WAYS, ranks[way]);
    else if (ways == FEW_WAYS)
        age_few_ways(ranks, way);
    else
        age_younger_ways(ranks, ways, ranks[way]);
}

uint32_t lru_replace(uint8_t *ranks, uint32_t ways, uint32_t serial)
{
    (void)serial;
    uint32_t way = ways == USUAL_WAYS ? oldest_way(ranks, USUAL_WAYS)
                   : ways == FEW_WAYS ? oldest_of_few_ways(ranks)
                                      : oldest_way(ranks, (uint8_t)ways);
    lru_on_hit(ranks, ways, way);
    return way;
}
