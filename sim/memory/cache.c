#include "sim/memory/cache.h"

#include <inttypes.h>
#include <string.h>

static uint32_t lines_offset_bytes(uint32_t ways)
{
    return (uint32_t)round_up(ways * (sizeof(uint32_t) + 1), sizeof(struct cache_line));
}

static uint32_t set_bytes_of(uint32_t ways)
{
    return (uint32_t)round_up(lines_offset_bytes(ways) + ways * sizeof(struct cache_line), HOST_LINE_BYTES);
}

size_t cache_storage_bytes(const struct arch_cache *config)
{
    return config->size_bytes / LINE_BYTES / config->ways * set_bytes_of(config->ways);
}

bool cache_init(struct cache *cache, const char *key, const struct arch_cache *config, uint8_t **storage,
                struct error *error)
{
    uint64_t least_bytes = (uint64_t)config->ways * LINE_BYTES;
    if (config->size_bytes < least_bytes)
        return fail(error, "%s.size gives %" PRIu64 " B, less than one set (%" PRIu64 " B); raise it or lower %s.ways",
                    key, config->size_bytes, least_bytes, key);
    *cache = (struct cache){.ways = config->ways,
                            .set_bytes = set_bytes_of(config->ways),
                            .lines_offset_bytes = lines_offset_bytes(config->ways),
                            .storage = *storage,
                            .replacement = replacement_named(key, config->replacement, error)};
    *storage += cache_storage_bytes(config);
    cache_reset(cache, config->size_bytes);
    return cache->replacement != NULL;
}

void cache_reset(struct cache *cache, uint64_t size_bytes)
{
    cache->sets = (uint32_t)max_u64(1, size_bytes / LINE_BYTES / cache->ways);
    uint32_t *tags = cache_tags(cache, 0);
    for (uint32_t way = 0; way < cache->ways; way++) {
        tags[way] = NO_LINE;
        ((uint8_t *)(tags + cache->ways))[way] = (uint8_t)way;
    }
    for (uint32_t set = 1; set < cache->sets; set++)
        memcpy(cache_tags(cache, set), tags, cache->lines_offset_bytes);
}

struct cache_line *cache_allocate(struct cache *cache, uint32_t set, uint32_t number, struct victim *victim)
{
    uint32_t *tags = cache_tags(cache, set);
    uint32_t way = cache->replacement->replace((uint8_t *)(tags + cache->ways), cache->ways, cache->allocations++);
    struct cache_line *line = &cache_lines(cache, set)[way];
    if (victim)
        *victim = (struct victim){tags[way], *line};
    tags[way] = number;
    *line = (struct cache_line){0};
    return line;
}
