/* A way by chance, once the set is full. The first way's rank counts the ways in use. */
#include "sim/memory/replacement.h"

#include "common/numbers.h"

uint32_t random_replace(uint8_t *ranks, uint32_t ways, uint32_t serial)
{
    return ranks[0] < ways ? ranks[0]++ : (uint32_t)(mix_bits(serial) % ways);
}
