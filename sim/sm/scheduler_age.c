/* Schedulers that go by a warp's age, or by how long it has not issued. */
#include "sim/sm/scheduler.h"

/* Gives the ready slot with the lowest key, or with the highest if `flip` is all ones. Each slot's number is appended
 * to its key, so that taking a minimum finds the slot with no branch for the host to mispredict. */
static inline unsigned lowest_key(uint64_t ready, const uint64_t *keys, uint64_t flip)
{
    uint64_t best = UINT64_MAX;
    FOR_EACH_BIT (slot, ready)
        best = min_u64(best, (keys[slot] ^ flip) * MAX_WARPS_PER_SM + slot);
    return best % MAX_WARPS_PER_SM;
}

/* What an H100 does: the oldest block, and of its warps the one that has waited longest. */
unsigned pick_as_hardware(uint64_t ready, unsigned last, const struct issue_history *history)
{
    (void)last;
    uint64_t best = UINT64_MAX;
    FOR_EACH_BIT (slot, ready) {
        uint64_t key = (uint64_t)history->block_order[slot] << 32 | (uint32_t)history->issue_cycles[slot];
        best = min_u64(best, key * MAX_WARPS_PER_SM + slot);
    }
    return best % MAX_WARPS_PER_SM;
}

unsigned pick_youngest(uint64_t ready, unsigned last, const struct issue_history *history)
{
    (void)last;
    return lowest_key(ready, history->warp_order, UINT64_MAX);
}

unsigned pick_oldest(uint64_t ready, unsigned last, const struct issue_history *history)
{
    (void)last;
    return lowest_key(ready, history->warp_order, 0);
}

unsigned pick_least_recent(uint64_t ready, unsigned last, const struct issue_history *history)
{
    (void)last;
    return lowest_key(ready, history->issue_cycles, 0);
}
