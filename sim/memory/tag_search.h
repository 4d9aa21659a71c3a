/* Finds a tag among the ways of a set. Nothing here is hardware: it is a loop over the ways, which the host's vector
 * instructions do four at a time. */
#ifndef SIM_MEMORY_TAG_SEARCH_H
#define SIM_MEMORY_TAG_SEARCH_H

#include <stdint.h>
#ifdef __SSE__
#include <xmmintrin.h>
#endif

typedef uint32_t four_tags __attribute__((vector_size(4 * sizeof(uint32_t)), aligned(sizeof(uint32_t)), may_alias));

/* A bit for each of four ways that holds the tag. */
static inline uint32_t four_matches(const uint32_t *tags, uint32_t tag)
{
    four_tags matches = (four_tags)(*(const four_tags *)tags == tag);
#ifdef __SSE__
    return (uint32_t)_mm_movemask_ps((__m128)matches);
#else
    return (matches[0] & 1) | (matches[1] & 2) | (matches[2] & 4) | (matches[3] & 8);
#endif
}

/* The first way that holds the tag, plus one, or 0. `ways` is 4, 8, 12 or 16. */
static inline uint32_t first_match(const uint32_t *tags, uint32_t ways, uint32_t tag)
{
    uint32_t matches = 0;
#pragma GCC unroll 4
    for (uint32_t way = 0; way < ways; way += 4)
        matches |= four_matches(tags + way, tag) << way;
    return (uint32_t)__builtin_ffs((int)matches);
}

/* The same for any number of ways. It is in cache.c. */
uint32_t matching_way(const uint32_t *tags, uint32_t ways, uint32_t tag);

#endif
