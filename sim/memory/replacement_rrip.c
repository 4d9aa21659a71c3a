/* Re-reference interval prediction with two bits (Jaleel et al., ISCA 2010). A new line is expected back late and one
 * that has hit soon, so a scan does not push out lines that are in use. */
#include "sim/memory/replacement.h"

#include "common/numbers.h"

/* Ranks start as way numbers, so those below SOON are empty ways. */
enum { SOON = 0x80, LATE = SOON + 2, DISTANT = SOON + 3, BIMODAL_PERIOD = 32 };

void rrip_on_hit(uint8_t *ranks, uint32_t ways, uint32_t way)
{
    (void)ways;
    ranks[way] = SOON;
}

/* An empty way, or else the first of the most distant, with all aged until that one is DISTANT. */
static uint32_t choose_way(uint8_t *ranks, uint32_t ways)
{
    uint32_t chosen = 0;
    for (uint32_t way = 0; way < ways; way++) {
        if (ranks[way] < SOON)
            return way;
        chosen = ranks[way] > ranks[chosen] ? way : chosen;
    }
    uint8_t age = DISTANT - ranks[chosen];
    for (uint32_t way = 0; way < ways; way++)
        ranks[way] += age;
    return chosen;
}

uint32_t rrip_replace(uint8_t *ranks, uint32_t ways, uint32_t serial)
{
    (void)serial;
    uint32_t way = choose_way(ranks, ways);
    ranks[way] = LATE;
    return way;
}

/* Most new lines are the next to go, so a loop that is too large for the cache keeps a part of itself. */
uint32_t bimodal_rrip_replace(uint8_t *ranks, uint32_t ways, uint32_t serial)
{
    uint32_t way = choose_way(ranks, ways);
    ranks[way] = mix_bits(serial) % BIMODAL_PERIOD ? DISTANT : LATE;
    return way;
}
