#include "sim/config.h"

#include "sim/memory/cache.h"
#include "sim/sm/scheduler.h"

#include <inttypes.h>

/* `policy` is what the lookup of the text in `field` gave. */
static bool is_known(const struct card *card, const char *field, const void *policy, struct error *error)
{
    return policy || fail_within(error, "%s", PLACE_OF(card, field));
}

static bool check_policies(const struct card *card, const char *key, const struct arch_cache *cache,
                           struct error *error)
{
    return is_known(card, cache->replacement, replacement_named(key, cache->replacement, error), error) &&
           is_known(card, cache->index, set_index_named(key, cache->index, error), error) &&
           is_known(card, cache->write_policy, write_policy_named(key, cache->write_policy, error), error);
}

bool sim_check_card(const struct card *card, struct error *error)
{
    const struct arch *arch = &card->arch;
    return card_check(card, error) &&
           is_known(card, arch->sm.scheduler, scheduler_named(arch->sm.scheduler, error), error) &&
           check_policies(card, "l1", &arch->l1.cache, error) && check_policies(card, "l2", &arch->l2.cache, error);
}

static bool note_rounding(const char *key, const struct arch_cache *cache, uint32_t partitions, struct result *result)
{
    uint64_t lost_bytes = cache->size_bytes % (cache_size_step_bytes(cache) * partitions);
    return !lost_bytes ||
           result_add_note(result, "%s.size (%" PRIu64 " B) is rounded down to whole sets: %" PRIu64 " B.", key,
                           cache->size_bytes, cache->size_bytes - lost_bytes);
}

static bool note_small_l1(const struct arch *arch, struct result *result)
{
    return !arch->l1.includes_shared || arch->l1.cache.size_bytes >= arch->shared.size_bytes ||
           result_add_note(result,
                           "l1.size includes shared memory, yet is less than shared.size. Blocks get their shared "
                           "memory all the same, and L1 keeps what is left, or one set.");
}

bool sim_note_config(const struct arch *arch, struct result *result, struct error *error)
{
    return (note_small_l1(arch, result) && note_rounding("l1", &arch->l1.cache, 1, result) &&
            note_rounding("l2", &arch->l2.cache, arch->l2.partitions, result)) ||
           fail_out_of_memory(error);
}
