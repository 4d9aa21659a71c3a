/* Rules that tie one parameter to another. A message points at whichever of them was set last. */
#include "archs/card.h"

#include "archs/parameters.h"
#include "common/units.h"

#include <inttypes.h>

enum { LINE_BYTES = 128 };

/* `fields` point into card->arch, and end with NULL. */
static const char *latest_place(const struct card *card, const void *const *fields)
{
    const struct origin *latest = card->origins;
    for (; *fields; fields++)
        for (size_t i = 0; i < parameter_count; i++)
            if ((const char *)&card->arch + parameters[i].offset == *fields && card->origins[i].turn > latest->turn)
                latest = &card->origins[i];
    return latest->place;
}

#define PLACE_OF(card, ...) latest_place((card), (const void *const[]){__VA_ARGS__, NULL})

static bool check_cache(const struct card *card, const char *name, const struct arch_cache *cache,
                        const uint32_t *slices, struct error *error)
{
    double least_bytes = (double)LINE_BYTES * cache->ways * (slices ? *slices : 1);
    if ((double)cache->size_bytes >= least_bytes)
        return true;
    return fail(error, "%s: %s.size is %s, less than one set%s (%s); raise it or lower %s.ways",
                PLACE_OF(card, &cache->size_bytes, &cache->ways, slices), name,
                format_quantity((double)cache->size_bytes, DIMENSION_BYTES).text, slices ? " in each slice" : "",
                format_quantity(least_bytes, DIMENSION_BYTES).text, name);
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

bool card_check(const struct card *card, struct error *error)
{
    const struct arch *arch = &card->arch;
    return check_cache(card, "l1", &arch->l1.cache, NULL, error) &&
           check_cache(card, "l2", &arch->l2.cache, &arch->l2.slices, error) && check_partitions(card, error) &&
           check_carveouts(card, error);
}
