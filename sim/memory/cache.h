/* The tags of a sectored, set-associative cache. It keeps no time: its users do. */
#ifndef SIM_MEMORY_CACHE_H
#define SIM_MEMORY_CACHE_H

#include "archs/arch.h"
#include "common/error.h"
#include "common/numbers.h"
#include "sim/memory/replacement.h"

#include <stddef.h>

enum { LINE_BYTES = 128, SECTOR_BYTES = 32, LINE_SECTORS = 4, ALL_SECTORS = 15, WORD_BYTES = 4, SECTOR_WORDS = 8 };
enum { HOST_LINE_BYTES = 64 };
#define NO_LINE UINT32_MAX

struct cache_line {
    double ready;           /* when the `filling` sectors arrive, in the user's unit of time */
    uint32_t written_words; /* dirty, a bit per 4 bytes */
    uint8_t valid;          /* a bit per sector, those still on their way included */
    uint8_t filling;
    uint16_t unanswered; /* fills whose time is not known yet */
};

/* A set's tags, ranks and lines lie together, since one lookup wants all three. */
struct cache {
    uint32_t sets, ways;
    uint32_t set_bytes, lines_offset_bytes;
    uint8_t *storage; /* its user's */
    const struct replacement *replacement;
    uint32_t allocations;
};

/* What an allocation pushed out. */
struct victim {
    uint32_t number; /* or NO_LINE */
    struct cache_line line;
};

/* `key` names the cache in errors. Sizes round down to whole sets. It takes its part from the start of `storage`. */
bool cache_init(struct cache *cache, const char *key, const struct arch_cache *config, uint8_t **storage,
                struct error *error);
size_t cache_storage_bytes(const struct arch_cache *config);

/* Empties it, and from then on uses only `size_bytes`, which is at most the size that it was made with. */
void cache_reset(struct cache *cache, uint64_t size_bytes);

/* `victim` may be NULL. */
struct cache_line *cache_allocate(struct cache *cache, uint32_t set, uint32_t number, struct victim *victim);

/* Line numbers have 32 bits. Higher address bits are folded in, so far-apart buffers stay apart. */
static inline uint32_t line_number(uint64_t address)
{
    uint32_t number = (uint32_t)(address / LINE_BYTES) + ((uint32_t)(address >> 39) * 0x9e3779b1U & 0xfff00000U);
    return number == NO_LINE ? 0 : number;
}

/* Deals consecutive items evenly over `count` places, turning each round by a hash so that no stride piles up. */
static inline uint32_t spread(uint32_t item, uint32_t count)
{
    uint32_t round = item / count;
    uint32_t turn = (round ^ (round >> 7)) * 0x9e3779b1U;
    turn = (turn ^ (turn >> 15)) * 0x85ebca6bU;
    uint32_t place = item % count + (uint32_t)((uint64_t)turn * count >> 32);
    return place < count ? place : place - count;
}

static inline uint32_t cache_set_of(const struct cache *cache, uint32_t number)
{
    return spread(number, cache->sets);
}

/* The way that holds the line, plus one, or 0. A sum has no branch, so the compiler vectorizes it. */
static inline uint32_t matching_way(const uint32_t *tags, uint32_t ways, uint32_t number)
{
    uint32_t match = 0;
    for (uint32_t way = 0; way < ways; way++)
        match += tags[way] == number ? way + 1 : 0;
    return match;
}

/* Line numbers, or NO_LINE. The replacement policy's ranks follow them. */
static inline uint32_t *cache_tags(const struct cache *cache, uint32_t set)
{
    return (uint32_t *)(cache->storage + (size_t)set * cache->set_bytes);
}

static inline struct cache_line *cache_lines(const struct cache *cache, uint32_t set)
{
    return (struct cache_line *)((uint8_t *)cache_tags(cache, set) + cache->lines_offset_bytes);
}

/* Asks the host for a set that is needed soon. */
static inline void cache_prefetch(const struct cache *cache, uint32_t set)
{
    const uint8_t *first = (const uint8_t *)cache_tags(cache, set);
    for (uint32_t offset = 0; offset < cache->set_bytes; offset += HOST_LINE_BYTES)
        __builtin_prefetch(first + offset);
}

/* NULL on a miss. */
static inline struct cache_line *cache_peek(const struct cache *cache, uint32_t set, uint32_t number)
{
    const uint32_t *tags = cache_tags(cache, set);
    uint32_t match =
        cache->ways == USUAL_WAYS ? matching_way(tags, USUAL_WAYS, number) : matching_way(tags, cache->ways, number);
    return match ? &cache_lines(cache, set)[match - 1] : NULL;
}

static inline bool cache_has_free_way(const struct cache *cache, uint32_t set)
{
    return matching_way(cache_tags(cache, set), cache->ways, NO_LINE);
}

/* Like cache_peek, and a hit counts as a use. */
static inline struct cache_line *cache_find(struct cache *cache, uint32_t set, uint32_t number)
{
    struct cache_line *line = cache_peek(cache, set, number);
    if (line)
        cache->replacement->on_hit((uint8_t *)(cache_tags(cache, set) + cache->ways), cache->ways,
                                   (uint32_t)(line - cache_lines(cache, set)));
    return line;
}

/* A bit for each sector that has any of the words, and for each that has all of them. */
static inline uint8_t sectors_touched(uint32_t words)
{
    return (uint8_t)((words & 0xff ? 1 : 0) | (words & 0xff00 ? 2 : 0) | (words & 0xff0000 ? 4 : 0) |
                     (words >> 24 ? 8 : 0));
}

static inline uint8_t sectors_covered(uint32_t words)
{
    return ALL_SECTORS & ~sectors_touched(~words);
}

/* The sectors that come along when memory is read in aligned pieces of `bytes`. */
static inline uint8_t widen_sectors(uint8_t sectors, uint64_t bytes)
{
    if (bytes <= SECTOR_BYTES)
        return sectors;
    return bytes >= LINE_BYTES ? ALL_SECTORS : (uint8_t)((sectors & 3 ? 3 : 0) | (sectors & 12 ? 12 : 0));
}

/* The words of a line that `bytes` from `offset_bytes` touch; they must end within it. */
static inline uint32_t words_of_range(uint32_t offset_bytes, uint32_t bytes)
{
    uint32_t end_word = (offset_bytes + bytes + WORD_BYTES - 1) / WORD_BYTES;
    return (uint32_t)((UINT64_C(1) << end_word) - (UINT64_C(1) << (offset_bytes / WORD_BYTES)));
}

#endif
