/* Division by a number that is known ahead, as a multiplication. Older hosts take over 20 cycles to divide. */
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

#endif
