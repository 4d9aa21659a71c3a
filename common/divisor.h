/* Division by a number that is known ahead, as a multiplication, and the hash that is built on it. Older hosts take
 * over 20 cycles to divide. */
#ifndef COMMON_DIVISOR_H
#define COMMON_DIVISOR_H

#include <stdint.h>

struct divisor {
    uint64_t reciprocal; /* of 2^64, rounded down */
    uint32_t value;
};

/* `value` must not be 0. */
static inline struct divisor divisor_of(uint32_t value)
{
    return (struct divisor){UINT64_MAX / value, value};
}

/* Exact: the added 1 raises the product by 1 / value, and rounding the reciprocal lowers it by at most 2^-32. */
static inline uint32_t quotient_of(uint32_t amount, struct divisor divisor)
{
    return (uint32_t)((unsigned __int128)((uint64_t)amount + 1) * divisor.reciprocal >> 64);
}

#define GOLDEN_RATIO_BITS 0x9e3779b1U /* multiplying by it scatters consecutive numbers: a cheap hash */

/* The address hash that gives a line its set, slice, partition, channel and bank. It deals consecutive items over the
 * places in rounds, like cards, so that all get equally many. Each round starts at a place that a hash of its number
 * chooses, so that no stride piles up in one place. */
static inline uint32_t spread_evenly(uint32_t item, struct divisor places)
{
    uint32_t round = quotient_of(item, places), count = places.value;
    uint32_t turn = (round ^ (round >> 7)) * GOLDEN_RATIO_BITS;
    turn = (turn ^ (turn >> 15)) * 0x85ebca6bU;
    uint32_t place = item - round * count + (uint32_t)((uint64_t)turn * count >> 32);
    return place < count ? place : place - count;
}

#endif
