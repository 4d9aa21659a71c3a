#include "sim/memory/replacement.h"

#include "common/array.h"
#include "sim/policy.h"

static void ignore_hit(uint8_t *ranks, uint32_t ways, uint32_t way) // NOLINT(readability-non-const-parameter)
{
    (void)ranks, (void)ways, (void)way;
}

static const struct replacement replacements[] = {
    {.name = "lru", .on_hit = lru_on_hit, .replace = lru_replace},
    {.name = "fifo", .on_hit = ignore_hit, .replace = lru_replace},
    {.name = "random", .on_hit = ignore_hit, .replace = random_replace},
    {.name = "rrip", .on_hit = rrip_on_hit, .replace = rrip_replace},
    {.name = "brrip", .on_hit = rrip_on_hit, .replace = bimodal_rrip_replace},
};

const struct replacement *replacement_named(const char *cache_key, const char *name, struct error *error)
{
    struct policy_table table = {cache_key, "replacement", replacements, COUNT_OF(replacements), sizeof *replacements};
    return policy_named(table, name, error);
}
