#include "sim/memory/cache.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

bool cache_init(struct cache *cache, const char *key, const struct arch_cache *config, struct error *error)
{
    uint64_t set_bytes = (uint64_t)config->ways * LINE_BYTES;
    if (config->size_bytes < set_bytes)
        return fail(error, "%s.size gives %" PRIu64 " B, less than one set (%" PRIu64 " B); raise it or lower %s.ways",
                    key, config->size_bytes, set_bytes, key);
    cache->replacement = replacement_named(key, config->replacement, error);
    if (!cache->replacement)
        return false;
    size_t line_count = config->size_bytes / set_bytes * config->ways;
    cache->ways = config->ways;
    cache->tags = aligned_alloc(LINE_BYTES, round_up(line_count * sizeof *cache->tags, LINE_BYTES));
    cache->ranks = malloc(line_count);
    cache->lines = malloc(line_count * sizeof *cache->lines);
    if (!cache->tags || !cache->ranks || !cache->lines)
        return fail_out_of_memory(error);
    cache_reset(cache, config->size_bytes);
    return true;
}

void cache_free(struct cache *cache)
{
    free(cache->tags);
    free(cache->ranks);
    free(cache->lines);
}

void cache_reset(struct cache *cache, uint64_t size_bytes)
{
    cache->sets = (uint32_t)max_u64(1, size_bytes / LINE_BYTES / cache->ways);
    memset(cache->tags, 0xff, (size_t)cache->sets * cache->ways * sizeof *cache->tags);
    for (uint32_t way = 0; way < cache->ways; way++)
        cache->ranks[way] = (uint8_t)way;
    for (size_t set = 1; set < cache->sets; set++)
        memcpy(cache->ranks + set * cache->ways, cache->ranks, cache->ways);
}

struct cache_line *cache_allocate(struct cache *cache, uint32_t set, uint32_t number, struct victim *victim)
{
    size_t first = (size_t)set * cache->ways;
    size_t index = first + cache->replacement->replace(cache->ranks + first, cache->ways, cache->evictions++);
    struct cache_line *line = &cache->lines[index];
    victim->number = cache->tags[index];
    if (victim->number != NO_LINE)
        victim->line = *line;
    cache->tags[index] = number;
    *line = (struct cache_line){0};
    return line;
}
