/* The tags of a sectored, set-associative cache. It keeps no time: its users do.
 *
 * Traffic is counted in lines of LINE_BYTES and sectors of SECTOR_BYTES, whatever sizes a cache has. If its own lines
 * are longer, several of those lines share a tag. If they are shorter, each part of such a line has its own set. */
#ifndef SIM_MEMORY_CACHE_H
#define SIM_MEMORY_CACHE_H

#include "archs/arch.h"
#include "common/divisor.h"
#include "common/error.h"
#include "common/host_cache.h"
#include "common/numbers.h"
#include "decode/sectors.h"
#include "sim/memory/index.h"
#include "sim/memory/replacement.h"
#include "sim/memory/tag_search.h"

#include <stddef.h>

enum { MAX_LINES_PER_TAG = 8 };

struct cache_line {
    double ready;           /* when the `filling` sectors arrive: a cycle in an SM's caches, and nanoseconds in L2 */
    uint32_t written_words; /* dirty, a bit per 4 bytes */
    uint8_t valid;          /* a bit per sector, those still on their way included */
    uint8_t filling;        /* those on their way */
    uint16_t unanswered;    /* fills whose time is not known yet */
};

struct write_policy {
    const char *name;
    bool passes_on; /* each write goes to the next level at once */
    bool evicts;    /* and takes its sectors out of the cache */
};

const struct write_policy *write_policy_named(const char *cache_key, const char *name, struct error *error);

/* A set's tags, ranks and lines lie together, since one lookup wants all three. */
struct cache {
    uint32_t sets, ways;
    struct divisor line_sets; /* the sets in which a line's first part can lie */
    uint32_t set_bytes, lines_offset_bytes;
    uint8_t *storage; /* not owned */
    const struct replacement *replacement;
    index_function *index; /* NULL for `spread_evenly`, which is inlined */
    uint32_t (*sets_used)(uint32_t sets);
    uint32_t allocations;                      /* how many lines it has ever taken in */
    uint32_t allocations_at_reset, empty_sets; /* so that an unused cache is not emptied again */
    uint8_t tag_shift, part_shift;             /* log2 of the lines that share a tag, and of the parts of a line */
    uint8_t part_sectors;                      /* how many a part has */
    uint8_t widened[ALL_SECTORS + 1]; /* for each mask of sectors, all that lie in the same sectors of its own size */
    bool passes_writes, writes_evict, allocates_on_write;
    bool is_one_lookup;      /* each request is one lookup: no short lines, and no prefetcher */
    uint32_t prefetch_parts; /* that the prefetcher fetches after a miss */
};

/* The written lines that an allocation pushed out. */
struct victims {
    uint32_t count;
    uint32_t numbers[MAX_LINES_PER_TAG];
    struct cache_line lines[MAX_LINES_PER_TAG];
};

/* Sectors of one line that have one tag. */
struct line_part {
    uint32_t number;
    uint8_t sectors;
};

/* `key` names the cache in errors. Sizes round down to whole sets. It takes its part from the start of `storage`. */
bool cache_init(struct cache *cache, const char *key, const struct arch_cache *config, uint8_t **storage,
                struct error *error);
size_t cache_storage_bytes(const struct arch_cache *config);

/* Empties it, and from then on uses only `size_bytes`, which is at most the size that it was made with. */
void cache_reset(struct cache *cache, uint64_t size_bytes);

/* Evicts a line of the set, and gives an empty one for `number`. `victims` may be NULL. */
struct cache_line *cache_allocate(struct cache *cache, uint32_t set, uint32_t number, struct victims *victims);

/* What the prefetcher fetches in its `step`, from 0 to prefetch_parts, after a miss. The number may be NO_LINE. */
struct line_part cache_part_ahead(const struct cache *cache, struct line_part missed, uint32_t step);

/* The set of the line's first part. Those of the others follow it. */
static inline uint32_t cache_set_of(const struct cache *cache, uint32_t number)
{
    uint32_t tag = number >> cache->tag_shift;
    return (cache->index ? cache->index(tag, cache->line_sets.value) : spread_evenly(tag, cache->line_sets))
           << cache->part_shift;
}

/* Which part of a line holds the first of the sectors. */
static inline uint32_t cache_part_of(const struct cache *cache, uint8_t sectors)
{
    return cache->part_shift ? (lowest_bit(sectors | 1U << (LINE_SECTORS - 1)) << cache->part_shift) / LINE_SECTORS : 0;
}

/* All the sectors of that part. */
static inline uint8_t cache_part_around(const struct cache *cache, uint8_t sectors)
{
    return (uint8_t)(((1U << cache->part_sectors) - 1) << cache_part_of(cache, sectors) * cache->part_sectors);
}

/* Takes from `sectors` those of the first part that has any. */
static inline uint8_t cache_take_part(const struct cache *cache, uint8_t *sectors)
{
    uint8_t taken = cache->part_shift ? *sectors & cache_part_around(cache, *sectors) : *sectors;
    *sectors ^= taken;
    return taken;
}

/* Those of the sectors that add up to whole ones of the cache's own. */
static inline uint8_t cache_whole_sectors(const struct cache *cache, uint8_t sectors)
{
    return ALL_SECTORS ^ cache->widened[ALL_SECTORS ^ sectors];
}

static inline uint32_t cache_lines_per_set(const struct cache *cache)
{
    return cache->ways << cache->tag_shift;
}

/* A tag for each way, or NO_LINE. A tag is a line's number, less the low bits in which the lines that share it differ.
 */
static inline uint32_t *cache_tags(const struct cache *cache, uint32_t set)
{
    return (uint32_t *)(cache->storage + (size_t)set * cache->set_bytes);
}

/* The replacement policy's byte for each way. */
static inline uint8_t *cache_ranks(const struct cache *cache, uint32_t set)
{
    return (uint8_t *)(cache_tags(cache, set) + cache->ways);
}

static inline struct cache_line *cache_lines(const struct cache *cache, uint32_t set)
{
    return (struct cache_line *)((uint8_t *)cache_tags(cache, set) + cache->lines_offset_bytes);
}

/* The number of one of a set's lines, or NO_LINE. */
static inline uint32_t cache_number_at(const struct cache *cache, uint32_t set, uint32_t place)
{
    uint32_t tag = cache_tags(cache, set)[place >> cache->tag_shift];
    return tag == NO_LINE ? NO_LINE : tag << cache->tag_shift | (place & ((1U << cache->tag_shift) - 1));
}

/* Asks the host for a set that is needed soon: its tags, and its lines too if they are few. */
static inline void cache_prefetch(const struct cache *cache, uint32_t set)
{
    host_prefetch(cache_tags(cache, set));
    host_prefetch((const uint8_t *)cache_tags(cache, set) + HOST_LINE_BYTES);
}

/* The way that holds the line, plus one; or 0. */
static inline uint32_t cache_match(const struct cache *cache, uint32_t set, uint32_t number)
{
    const uint32_t *tags = cache_tags(cache, set);
    uint32_t tag = number >> cache->tag_shift;
    if (cache->ways == FEW_WAYS)
        return first_match(tags, FEW_WAYS, tag);
    return cache->ways == USUAL_WAYS ? first_match(tags, USUAL_WAYS, tag) : matching_way(tags, cache->ways, tag);
}

static inline struct cache_line *cache_line_in(const struct cache *cache, uint32_t set, uint32_t way, uint32_t number)
{
    if (cache->tag_shift)
        way = way << cache->tag_shift | (number & ((1U << cache->tag_shift) - 1));
    return &cache_lines(cache, set)[way];
}

/* Once the tags are there, asks the host for the line, or for all that might make room for it. Gives whether it hit. */
static inline bool cache_prefetch_line(const struct cache *cache, uint32_t set, uint32_t number)
{
    uint32_t match = cache_match(cache, set, number);
    if (match)
        host_prefetch(cache_line_in(cache, set, match - 1, number));
    else
        host_prefetch_bytes((const uint8_t *)cache_tags(cache, set) + 2 * HOST_LINE_BYTES,
                            cache->set_bytes - min_u64(cache->set_bytes, 2 * HOST_LINE_BYTES));
    return match;
}

/* Looks a line up without counting that as a use. NULL on a miss. */
static inline struct cache_line *cache_peek(const struct cache *cache, uint32_t set, uint32_t number)
{
    uint32_t match = cache_match(cache, set, number);
    return match ? cache_line_in(cache, set, match - 1, number) : NULL;
}

static inline bool cache_has_free_way(const struct cache *cache, uint32_t set)
{
    return matching_way(cache_tags(cache, set), cache->ways, NO_LINE);
}

/* Like cache_peek, and a hit counts as a use. */
__attribute__((always_inline)) static inline struct cache_line *cache_find(struct cache *cache, uint32_t set,
                                                                           uint32_t number)
{
    uint32_t match = cache_match(cache, set, number);
    if (!match)
        return NULL;
    cache->replacement->on_hit(cache_ranks(cache, set), cache->ways, match - 1);
    return cache_line_in(cache, set, match - 1, number);
}

#endif
