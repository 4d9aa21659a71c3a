#include "sim/sm/sm.h"

#include <string.h>

void observe_stall(struct warp *warp, enum counter stall, uint64_t cycles)
{
    struct warp_record *record = &warp->record;
    uint64_t *stall_cycles = warp->has_ended && record->last ? record->last->stall_cycles : record->stall_cycles;
    stall_cycles[stall - COUNTER_FIRST_STALL] += cycles;
}

/* What the warp waited for since its last issue is put down to this instruction. Cycles with no other reason are those
 * in which it was ready, and the scheduler picked another. */
void observe_issue(const struct sm *sm, struct warp *warp, uint64_t cycle)
{
    struct observer *observer = warp->grid->observer;
    struct warp_record *record = &warp->record;
    struct issue_event event = {.cycle = cycle,
                                .waited_cycles = cycle - min_u64(cycle, record->next_cycle),
                                .operation = observer->operation,
                                .instruction = (uint32_t)(warp->op - warp->grid->program->ops),
                                .slot = warp->slot,
                                .sub_core = warp->sub_core};
    uint64_t *waits = record->stall_cycles, unexplained_cycles = event.waited_cycles;
    for (int i = 0; i < STALL_COUNT; i++)
        unexplained_cycles -= min_u64(unexplained_cycles, waits[i]);
    waits[COUNTER_STALL_NOT_SELECTED - COUNTER_FIRST_STALL] += unexplained_cycles;
    struct instruction_profile *profile = record->last = &observer->instructions[event.instruction];
    int longest = 0;
    for (int i = 0; i < STALL_COUNT; i++) {
        profile->stall_cycles[i] += waits[i];
        longest = waits[i] > waits[longest] ? i : longest;
    }
    profile->executed++;
    profile->stall_cycles[COUNTER_STALL_SELECTED - COUNTER_FIRST_STALL]++;
    event.stall = COUNTER_FIRST_STALL + longest;
    if (sm->index == 0 && observer->options->warp_issued)
        observer->options->warp_issued(observer->options->context, event);
    memset(waits, 0, sizeof record->stall_cycles);
    waits[COUNTER_STALL_WAIT - COUNTER_FIRST_STALL] = warp->op->stall_cycles - min_u64(warp->op->stall_cycles, 1);
    record->next_cycle = cycle + 1;
}
