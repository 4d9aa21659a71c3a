/* Runs are cut into steps, which pass two stages: the first drops fruitless turns of waiting loops, and the second
 * folds a failed look at an mbarrier and its detour into one successful wait. A step that neither holds is not copied.
 */
#include "frontend/waits/filter.h"

#include <string.h>

enum { MAX_HELD_STEPS = 64 };

static const struct lane_operands no_operands;

static uint32_t last_of(struct run run)
{
    return run.first + run.count - 1;
}

static const struct wait_role *role_of(const struct wait_filter *filter, struct run run)
{
    return &filter->plan->roles[last_of(run)];
}

static uint32_t flags_of(const struct wait_filter *filter, struct run run)
{
    return filter->plan->code->instructions[last_of(run)].flags;
}

static void hold(struct wait_filter *filter, wait_steps *steps, struct run run, const struct lane_operands *operands,
                 uint64_t time)
{
    filter->lacked_memory |= !array_push(steps, (struct wait_step){run, time, *operands});
}

static bool reads_the_same(const struct lane_operands *a, const struct lane_operands *b)
{
    if (a->mask != b->mask)
        return false;
    for (uint32_t lanes = a->mask & a->address_masks[0]; lanes; lanes &= lanes - 1)
        if (a->addresses[0][lowest_bit(lanes)] != b->addresses[0][lowest_bit(lanes)])
            return false;
    return true;
}

static bool is_look(const struct wait_filter *filter, struct run run, const struct lane_operands *operands, bool passed)
{
    return role_of(filter, run)->tests_phase && operands->mask && (operands->values[MBARRIER_PASSED] != 0) == passed;
}

static void record(struct wait_filter *filter, struct run run, const struct lane_operands *operands, uint64_t time)
{
    uint32_t flags = flags_of(filter, run);
    recorder_run(filter->recorder, run);
    if (flags & INSTRUCTION_POLLS) {
        struct lane_operands poll = *operands;
        poll.values[POLL_AWAITED_WRITES] = signal_log_count(filter->signals, operands, time);
        recorder_operands(filter->recorder, last_of(run), &poll);
    } else if (flags & INSTRUCTION_RECORDED) {
        recorder_operands(filter->recorder, last_of(run), operands);
    }
}

/* ---- The second stage. Code tries an mbarrier once in line, often well ahead, and loops elsewhere if that failed.
 * ---- */

static void release_look(struct wait_filter *filter)
{
    for (size_t i = 0; i < filter->look.count; i++)
        record(filter, filter->look.items[i].run, &filter->look.items[i].operands, filter->look.items[i].time);
    filter->look.count = filter->detour_start = 0;
    filter->is_in_detour = filter->detour_passed = false;
}

/* The detour starts at the last branch before the second look. */
static bool extends_before_detour(struct wait_filter *filter, struct run run, const struct lane_operands *operands)
{
    size_t count = filter->look.count;
    if (run.first != last_of(filter->look.items[count - 1].run) + 1)
        filter->detour_start = count;
    if (role_of(filter, run)->tests_phase && operands->mask)
        return filter->is_in_detour = filter->detour_start > 0;
    if (filter->plan->code->instructions[last_of(run)].address_set_count)
        filter->detour_start = 0;
    return !role_of(filter, run)->synchronizes || ((flags_of(filter, run) & INSTRUCTION_RECORDED) && !operands->mask);
}

/* False once the step shows that the look cannot be folded, or that it has been. */
static bool extends_look(struct wait_filter *filter, struct run run, const struct lane_operands *operands)
{
    struct wait_step *steps = filter->look.items;
    if (run.active_mask != steps[0].run.active_mask || filter->look.count == MAX_HELD_STEPS ||
        (!filter->is_in_detour && !extends_before_detour(filter, run, operands)))
        return false;
    if (!filter->is_in_detour)
        return true;
    if (filter->detour_passed && run.first == last_of(steps[filter->detour_start - 1].run) + 1) {
        steps[0].operands.values[MBARRIER_PASSED] = 1;
        filter->look.count = filter->detour_start;
        return false;
    }
    if (!role_of(filter, run)->tests_phase) {
        const struct instruction *last = &filter->plan->code->instructions[last_of(run)];
        return !role_of(filter, run)->synchronizes && !last->address_set_count;
    }
    filter->detour_passed |= is_look(filter, run, operands, true);
    return !operands->mask || (reads_the_same(operands, &steps[0].operands) &&
                               operands->values[MBARRIER_PARITY] == steps[0].operands.values[MBARRIER_PARITY]);
}

static void fold_detours(struct wait_filter *filter, struct run run, const struct lane_operands *operands,
                         uint64_t time)
{
    if (filter->look.count && !extends_look(filter, run, operands))
        release_look(filter);
    if (filter->look.count || is_look(filter, run, operands, false))
        hold(filter, &filter->look, run, operands, time);
    else
        record(filter, run, operands, time);
}

/* ---- The first stage. A turn was fruitless if the next one tries the same with the same lanes. ---- */

static void remove_turn_steps(struct wait_filter *filter, size_t count)
{
    wait_steps *turns = &filter->turns;
    if (count)
        memmove(turns->items, turns->items + count, (turns->count - count) * sizeof *turns->items);
    turns->count -= count;
    filter->previous_steps = 0;
}

static void release_turn_steps(struct wait_filter *filter, size_t count)
{
    for (size_t i = 0; i < count; i++)
        fold_detours(filter, filter->turns.items[i].run, &filter->turns.items[i].operands, filter->turns.items[i].time);
    remove_turn_steps(filter, count);
}

static bool previous_was_fruitless(const struct wait_filter *filter, const struct wait_step *attempt)
{
    const struct wait_step *steps = filter->turns.items;
    bool is_repeated = false;
    for (size_t i = 0; i < filter->previous_steps; i++) {
        if (is_look(filter, steps[i].run, &steps[i].operands, true))
            return false;
        is_repeated |= last_of(steps[i].run) == last_of(attempt->run) &&
                       steps[i].run.active_mask == attempt->run.active_mask &&
                       reads_the_same(&steps[i].operands, &attempt->operands);
    }
    return is_repeated && steps[0].run.active_mask == steps[filter->previous_steps].run.active_mask;
}

static void drop_turns(struct wait_filter *filter, struct run run, const struct lane_operands *operands, uint64_t time)
{
    const struct wait_role *role = role_of(filter, run);
    wait_steps *turns = &filter->turns;
    if (turns->count && (role->loop_head != turns->items[0].run.first || turns->count == MAX_HELD_STEPS))
        release_turn_steps(filter, turns->count);
    if (run.first == role->loop_head) {
        release_turn_steps(filter, filter->previous_steps);
        filter->previous_steps = turns->count;
    } else if (!turns->count) {
        fold_detours(filter, run, operands, time);
        return;
    }
    hold(filter, turns, run, operands, time);
    if (!role->is_attempt || !filter->previous_steps || filter->lacked_memory)
        return;
    if (previous_was_fruitless(filter, &turns->items[turns->count - 1]))
        remove_turn_steps(filter, filter->previous_steps);
    else
        release_turn_steps(filter, filter->previous_steps);
}

/* ---- Steps. ---- */

static struct run next_step(const struct wait_filter *filter)
{
    struct run step = filter->rest;
    step.count = (uint32_t)min_u64(step.count, filter->plan->roles[step.first].step_end - step.first + 1);
    return step;
}

static void take_step(struct wait_filter *filter, const struct lane_operands *operands, uint64_t time)
{
    struct run step = next_step(filter);
    filter->rest.first += step.count;
    filter->rest.count -= step.count;
    struct run repeat = {.count = 1, .active_mask = step.active_mask};
    for (unsigned left = joins_repeat(&filter->joins, filter->plan, step, &repeat.first); left > 0; left--)
        drop_turns(filter, repeat, &no_operands, 0);
    drop_turns(filter, step, operands, time);
}

static void take_unrecorded_steps(struct wait_filter *filter)
{
    while (filter->rest.count && !(flags_of(filter, next_step(filter)) & INSTRUCTION_RECORDED))
        take_step(filter, &no_operands, 0);
}

static uint32_t take_next_recorded(struct wait_filter *filter)
{
    while (!(filter->plan->code->instructions[filter->rest.first].flags & INSTRUCTION_RECORDED))
        filter->rest.first++;
    return filter->rest.first++;
}

void wait_filter_run(struct wait_filter *filter, struct run run)
{
    filter->rest = run;
    if (filter->plan->roles)
        take_unrecorded_steps(filter);
    else
        recorder_run(filter->recorder, run);
}

void wait_filter_operands(struct wait_filter *filter, const struct lane_operands *operands, uint64_t time)
{
    if (filter->plan->roles) {
        take_step(filter, operands, time);
        take_unrecorded_steps(filter);
    } else {
        recorder_operands(filter->recorder, take_next_recorded(filter), operands);
    }
}

/* Most runs are one step that has nothing to do with a wait or a join, and would pass both stages unchanged. */
static bool passes_by(struct wait_filter *filter, struct run run)
{
    const struct wait_role *last = role_of(filter, run);
    return filter->plan->roles[run.first].step_end >= last_of(run) && last->loop_head == NO_LOOP &&
           !last->tests_phase && !filter->turns.count && !filter->look.count &&
           joins_pass_by(&filter->joins, filter->plan, run);
}

void wait_filter_whole_run(struct wait_filter *filter, struct run run, const struct lane_operands *operands,
                           uint64_t time)
{
    if (!filter->plan->roles) {
        recorder_run(filter->recorder, run);
        if (operands)
            recorder_operands(filter->recorder, last_of(run), operands);
    } else if (passes_by(filter, run)) {
        record(filter, run, operands ? operands : &no_operands, time);
    } else {
        wait_filter_run(filter, run);
        if (operands)
            wait_filter_operands(filter, operands, time);
    }
}

bool wait_filter_end(struct wait_filter *filter)
{
    release_turn_steps(filter, filter->turns.count);
    release_look(filter);
    recorder_end(filter->recorder);
    wait_filter_free(filter);
    return !filter->lacked_memory;
}

void wait_filter_free(struct wait_filter *filter)
{
    array_free(&filter->turns);
    array_free(&filter->look);
}
