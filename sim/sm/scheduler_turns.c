/* Schedulers that give warps turns. */
#include "sim/sm/scheduler.h"

enum { GROUP_SLOTS = 16 }; /* of the SM, and so four warps of each of four sub-cores */

/* Loose round robin: the first ready slot after the last one, going round to the start if there is none. */
unsigned pick_next_in_turn(uint64_t ready, unsigned last, const struct issue_history *history)
{
    (void)history;
    uint64_t after = ready & ~UINT64_C(1) << last;
    return lowest_bit(after ? after : ready);
}

/* Turns within a group of warps until all of them stall, so groups reach their long waits at different times
 * (Narasiman et al., MICRO 2011). */
unsigned pick_in_two_levels(uint64_t ready, unsigned last, const struct issue_history *history)
{
    uint64_t group = ((UINT64_C(1) << GROUP_SLOTS) - 1) << (last / GROUP_SLOTS * GROUP_SLOTS);
    return pick_next_in_turn(ready & group ? ready & group : ready, last, history);
}
