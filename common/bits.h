/* Sets of warps, lanes or scoreboards are masks, with a bit for each member. */
#ifndef COMMON_BITS_H
#define COMMON_BITS_H

#include "common/numbers.h"

#include <stdbool.h>

/* Runs its body with `member` as the number of each set bit, from the lowest up. `mask` is read once. */
#define FOR_EACH_BIT(member, mask)                                          \
    for (uint64_t member##_left = (mask), member; /* NOLINT: declares it */ \
         member##_left && ((member) = lowest_bit(member##_left), true); member##_left &= member##_left - 1)

static inline uint64_t bit_of(uint64_t member)
{
    return UINT64_C(1) << member;
}

/* `mask` must not be 0. */
static inline bool is_one_bit(uint64_t mask)
{
    return !(mask & (mask - 1));
}

#endif
