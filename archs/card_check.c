/* Rules that tie one parameter to another. A message points at whichever of them was set last. */
#include "archs/card.h"

#include "archs/parameters.h"
#include "common/numbers.h"
#include "common/units.h"

#include <inttypes.h>

const struct origin *card_origin_of(const struct card *card, const void *field)
{
    size_t i = 0;
    while (i + 1 < parameter_count && (const char *)&card->arch + parameters[i].offset != field)
        i++;
    return &card->origins[i];
}

const char *card_latest_place(const struct card *card, const void *const *fields)
{
    const struct origin *latest = card->origins;
    for (; *fields; fields++)
        if (card_origin_of(card, *fields)->turn > latest->turn)
            latest = card_origin_of(card, *fields);
    return latest->place;
}

static bool check_power_of_two(const struct card *card, const char *group, const char *key, const uint64_t *bytes,
                               struct error *error)
{
    if (count_bits(*bytes) == 1)
        return true;
    uint64_t below = UINT64_C(1) << (63 - __builtin_clzll(*bytes));
    return fail(error, "%s: %s.%s is %" PRIu64 " B, which is no power of two; give %" PRIu64 " or %" PRIu64,
                PLACE_OF(card, bytes), group, key, *bytes, below, 2 * below);
}

static bool check_lines(const struct card *card, const char *name, const struct arch_cache *cache, struct error *error)
{
    if (!check_power_of_two(card, name, "line_size", &cache->line_bytes, error) ||
        !check_power_of_two(card, name, "sector_size", &cache->sector_bytes, error))
        return false;
    return cache->sector_bytes <= cache->line_bytes ||
           fail(error, "%s: %s.sector_size (%" PRIu64 " B) is more than %s.line_size (%" PRIu64 " B); change one",
                PLACE_OF(card, &cache->sector_bytes, &cache->line_bytes), name, cache->sector_bytes, name,
                cache->line_bytes);
}

static bool check_bypass(const struct card *card, const char *name, const struct arch_cache *cache, struct error *error)
{
    if (!cache->is_bypassed || (!cache->is_ideal && !cache->prefetch_lines))
        return true;
    const void *other = cache->is_ideal ? (const void *)&cache->is_ideal : &cache->prefetch_lines;
    return fail(error, "%s: with %s.bypass the cache keeps nothing, which %s.%s needs; turn one off",
                PLACE_OF(card, &cache->is_bypassed, other), name, name, cache->is_ideal ? "ideal" : "prefetch");
}

static bool check_size(const struct card *card, const char *name, const struct arch_cache *cache,
                       const uint32_t *slices, struct error *error)
{
    double least_bytes = (double)cache_size_step_bytes(cache) * (slices ? *slices : 1);
    if ((double)cache->size_bytes >= least_bytes)
        return true;
    return fail(error, "%s: %s.size is %s, less than one set%s%s (%s); raise it or lower %s.ways",
                PLACE_OF(card, &cache->size_bytes, &cache->ways, &cache->line_bytes, slices), name,
                format_quantity((double)cache->size_bytes, DIMENSION_BYTES).text,
                cache->line_bytes < REQUEST_BYTES ? " for each line of a request" : "", slices ? " in each slice" : "",
                format_quantity(least_bytes, DIMENSION_BYTES).text, name);
}

static bool check_cache(const struct card *card, const char *name, const struct arch_cache *cache,
                        const uint32_t *slices, struct error *error)
{
    return check_lines(card, name, cache, error) && check_size(card, name, cache, slices, error) &&
           check_bypass(card, name, cache, error);
}

static bool check_partitions(const struct card *card, struct error *error)
{
    const struct arch_l2 *l2 = &card->arch.l2;
    if (l2->slices % l2->partitions == 0)
        return true;
    return fail(error,
                "%s: l2.slices (%" PRIu32 ") cannot be split evenly into l2.partitions (%" PRIu32 "); change one",
                PLACE_OF(card, &l2->slices, &l2->partitions), l2->slices, l2->partitions);
}

static bool check_carveouts(const struct card *card, struct error *error)
{
    const struct number_list *carveouts = &card->arch.shared.carveouts_bytes;
    for (uint32_t i = 1; i < carveouts->count; i++)
        if (carveouts->items[i] <= carveouts->items[i - 1])
            return fail(error, "%s: shared.carveouts do not rise; list them from the smallest, each once",
                        PLACE_OF(card, carveouts));
    return true;
}

static bool check_power_shares(const struct card *card, struct error *error)
{
    const struct arch_power *power = &card->arch.power;
    return power->sm_share + power->l1_share + power->l2_share <= 1 + 1e-9 ||
           fail(error, "%s: power.sm_share, power.l1_share and power.l2_share add up to more than 1; lower one",
                PLACE_OF(card, &power->sm_share, &power->l1_share, &power->l2_share));
}

bool card_check(const struct card *card, struct error *error)
{
    const struct arch *arch = &card->arch;
    return check_cache(card, "l1", &arch->l1.cache, NULL, error) &&
           check_cache(card, "l2", &arch->l2.cache, &arch->l2.slices, error) && check_partitions(card, error) &&
           check_power_of_two(card, "l1", "fetch_size", &arch->l1.fetch_bytes, error) &&
           check_power_of_two(card, "dram", "access_size", &arch->dram.access_bytes, error) &&
           check_power_of_two(card, "l2", "home_interleave", &arch->l2.home_interleave_bytes, error) &&
           check_carveouts(card, error) && check_power_shares(card, error);
}
