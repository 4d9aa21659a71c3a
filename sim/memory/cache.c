#include "sim/memory/cache.h"

#include "common/array.h"
#include "sim/pages.h"
#include "sim/policy.h"

#include <inttypes.h>
#include <string.h>

static const struct write_policy write_policies[] = {
    {.name = "back"},
    {.name = "through", .passes_on = true},
    {.name = "evict", .passes_on = true, .evicts = true},
};

const struct write_policy *write_policy_named(const char *cache_key, const char *name, struct error *error)
{
    struct policy_table table = {cache_key, "write_policy", write_policies, COUNT_OF(write_policies),
                                 sizeof *write_policies};
    return policy_named(table, name, error);
}

static struct cache shape_of(const struct arch_cache *config)
{
    uint64_t part_bytes = min_u64(config->line_bytes, LINE_BYTES);
    struct cache cache = {
        .ways = config->ways,
        .lines_offset_bytes = (uint32_t)round_up(config->ways * (sizeof(uint32_t) + 1), sizeof(struct cache_line)),
        .tag_shift = (uint8_t)lowest_bit(config->line_bytes / part_bytes),
        .part_shift = (uint8_t)lowest_bit(LINE_BYTES / part_bytes),
        .part_sectors = (uint8_t)(part_bytes / SECTOR_BYTES),
    };
    cache.set_bytes = (uint32_t)round_up(
        cache.lines_offset_bytes + cache_lines_per_set(&cache) * sizeof(struct cache_line), HOST_LINE_BYTES);
    cache.prefetch_parts = config->prefetch_lines << cache.tag_shift;
    cache.is_one_lookup = !cache.part_shift && !cache.prefetch_parts;
    for (unsigned sectors = 0; sectors <= ALL_SECTORS; sectors++)
        cache.widened[sectors] = widen_sectors((uint8_t)sectors, config->sector_bytes);
    return cache;
}

static uint32_t sets_in(const struct cache *cache, uint64_t size_bytes)
{
    return (uint32_t)max_u64(1, size_bytes / LINE_BYTES / cache_lines_per_set(cache)) << cache->part_shift;
}

size_t cache_storage_bytes(const struct arch_cache *config)
{
    struct cache shape = shape_of(config);
    return (size_t)sets_in(&shape, config->size_bytes) * shape.set_bytes;
}

static bool choose_policies(struct cache *cache, const char *key, const struct arch_cache *config, struct error *error)
{
    const struct set_index *index = set_index_named(key, config->index, error);
    const struct write_policy *writes = write_policy_named(key, config->write_policy, error);
    cache->replacement = replacement_named(key, config->replacement, error);
    if (!index || !writes || !cache->replacement)
        return false;
    cache->index = index->set_of;
    cache->sets_used = index->sets_used;
    cache->passes_writes = writes->passes_on;
    cache->writes_evict = writes->evicts;
    cache->allocates_on_write = config->allocates_on_write && !writes->evicts;
    return true;
}

bool cache_init(struct cache *cache, const char *key, const struct arch_cache *config, uint8_t **storage,
                struct error *error)
{
    uint64_t least_bytes = cache_size_step_bytes(config);
    if (config->size_bytes < least_bytes)
        return fail(error, "%s.size gives %" PRIu64 " B, less than one set (%" PRIu64 " B); raise it or lower %s.ways",
                    key, config->size_bytes, least_bytes, key);
    *cache = shape_of(config);
    cache->storage = pages_take(storage, cache_storage_bytes(config));
    if (!choose_policies(cache, key, config, error))
        return false;
    cache_reset(cache, config->size_bytes);
    return true;
}

void cache_reset(struct cache *cache, uint64_t size_bytes)
{
    cache->sets = sets_in(cache, size_bytes);
    if (cache->sets_used)
        cache->sets = cache->sets_used(cache->sets >> cache->part_shift) << cache->part_shift;
    cache->line_sets = divisor_of(cache->sets >> cache->part_shift);
    if (cache->allocations == cache->allocations_at_reset && cache->sets <= cache->empty_sets)
        return;
    cache->allocations_at_reset = cache->allocations;
    cache->empty_sets = cache->sets;
    uint32_t *tags = cache_tags(cache, 0);
    for (uint32_t way = 0; way < cache->ways; way++) {
        tags[way] = NO_LINE;
        cache_ranks(cache, 0)[way] = (uint8_t)way;
    }
    for (uint32_t set = 1; set < cache->sets; set++)
        memcpy(cache_tags(cache, set), tags, cache->lines_offset_bytes);
}

uint32_t matching_way(const uint32_t *tags, uint32_t ways, uint32_t tag)
{
    uint32_t way = 0;
    while (way + 4 <= ways && !four_matches(tags + way, tag))
        way += 4;
    while (way < ways && tags[way] != tag)
        way++;
    return way < ways ? way + 1 : 0;
}

static void find_victims(const struct cache *cache, uint32_t tag, const struct cache_line *lines,
                         struct victims *victims)
{
    victims->count = 0;
    if (tag == NO_LINE || (!cache->tag_shift && !lines->written_words))
        return;
    for (uint32_t i = 0; i < 1U << cache->tag_shift; i++) {
        victims->numbers[victims->count] = tag << cache->tag_shift | i;
        victims->lines[victims->count] = lines[i];
        victims->count += lines[i].written_words != 0;
    }
}

struct cache_line *cache_allocate(struct cache *cache, uint32_t set, uint32_t number, struct victims *victims)
{
    uint32_t *tags = cache_tags(cache, set);
    uint32_t way = cache->replacement->replace(cache_ranks(cache, set), cache->ways, cache->allocations++);
    struct cache_line *lines = cache_line_in(cache, set, way, 0);
    if (victims)
        find_victims(cache, tags[way], lines, victims);
    tags[way] = number >> cache->tag_shift;
    *lines = (struct cache_line){0};
    if (cache->tag_shift)
        memset(lines, 0, sizeof *lines << cache->tag_shift);
    return cache_line_in(cache, set, way, number);
}

struct line_part cache_part_ahead(const struct cache *cache, struct line_part missed, uint32_t step)
{
    uint32_t last_number = missed.number | ((1U << cache->tag_shift) - 1);
    uint32_t sector = (cache_part_of(cache, missed.sectors) + 1 + step) * cache->part_sectors;
    return (struct line_part){last_number + sector / LINE_SECTORS,
                              cache_part_around(cache, (uint8_t)(1U << sector % LINE_SECTORS))};
}
