/* The rules were found by comparing traces with an H100's counters. An indirect branch issues once for each of its
 * targets. A WARPSYNC repeats if it had to block some lanes: once, or in a collective once for each group that waited.
 * A BSYNC repeats if BMOV has restored its barrier. */
#include "frontend/waits/joins.h"

#include <ctype.h>
#include <stdlib.h>

static bool names_barrier(const struct sass_instruction *sass, uint8_t *barrier)
{
    const char *word = sass->operand_count && sass->operands[0].kind == SASS_NAME ? sass->operands[0].word : "";
    if (word[0] != 'B' || !isdigit((unsigned char)word[1]))
        return false;
    *barrier = (uint8_t)(strtoul(word + 1, NULL, 10) % CONVERGENCE_BARRIERS);
    return true;
}

static bool branches_indirectly(const struct sass_instruction *sass)
{
    return sass_is(sass, "BRX JMX CALL RET") && sass->operand_count && sass->operands[0].kind == SASS_REGISTER;
}

/* Most kernels restore no barrier, and then need not follow them. */
void joins_mark(struct wait_role *roles, const struct sass_listing *listing)
{
    bool restores = false;
    for (uint32_t i = 0; i < listing->count; i++)
        restores |=
            sass_is(&listing->instructions[i], "BMOV") && names_barrier(&listing->instructions[i], &roles[i].barrier);
    for (uint32_t i = 0; i < listing->count; i++) {
        const struct sass_instruction *sass = &listing->instructions[i];
        if (branches_indirectly(sass))
            roles[i].join = JOIN_INDIRECT_BRANCH;
        else if (sass_is(sass, "WARPSYNC"))
            roles[i].join = sass_has_modifier(sass, "COLLECTIVE") ? JOIN_COLLECTIVE : JOIN_WARPSYNC;
        else if (restores && sass_is(sass, "BMOV BSSY BSYNC") && names_barrier(sass, &roles[i].barrier))
            roles[i].join = sass_is(sass, "BMOV")   ? JOIN_RESTORE_BARRIER
                            : sass_is(sass, "BSSY") ? JOIN_SET_BARRIER
                                                    : JOIN_AT_BARRIER;
    }
}

static void leave_behind(struct joins *joins, uint32_t branch, uint32_t lanes)
{
    joins->left_lanes |= lanes;
    for (; lanes; lanes &= lanes - 1)
        joins->left_at[lowest_bit(lanes)] = branch;
}

static void end_previous(struct joins *joins, const struct wait_plan *plan, struct run step)
{
    uint32_t end = joins->previous.first + joins->previous.count, lanes = joins->previous.active_mask;
    const struct wait_role *role = &plan->roles[end - 1];
    if (role->join == JOIN_INDIRECT_BRANCH && (lanes & step.active_mask))
        leave_behind(joins, end - 1, lanes & ~step.active_mask);
    else if (role->join == JOIN_SET_BARRIER)
        joins->restored_lanes[role->barrier] &= ~lanes;
    else if (role->join == JOIN_RESTORE_BARRIER)
        joins->restored_lanes[role->barrier] |= lanes;
    else if (role->join == JOIN_WARPSYNC && (step.first != end || step.active_mask != lanes))
        joins->blocked_lanes |= lanes;
    else if (role->join == JOIN_COLLECTIVE)
        joins->group_leaders |= lanes & -lanes;
    else if (role->join == JOIN_AT_BARRIER)
        joins->blocked_lanes |= lanes & joins->restored_lanes[role->barrier];
}

unsigned joins_repeat(struct joins *joins, const struct wait_plan *plan, struct run step, uint32_t *instruction)
{
    if (joins->previous.count)
        end_previous(joins, plan, step);
    joins->previous = step;
    uint32_t left = joins->left_lanes & step.active_mask, blocked = joins->blocked_lanes & step.active_mask;
    uint32_t leaders = joins->group_leaders & step.active_mask;
    joins->group_leaders &= ~leaders;
    joins->left_lanes &= ~left;
    joins->blocked_lanes &= ~blocked;
    if (left) {
        /* Lanes whose guard failed fall through without it. */
        *instruction = joins->left_at[lowest_bit(left)];
        return step.first != *instruction + 1 || !(plan->code->instructions[*instruction].flags & INSTRUCTION_GUARDED);
    }
    *instruction = step.first - 1;
    if (step.first == 0 || plan->roles[step.first - 1].join == JOIN_NONE)
        return 0;
    return leaders ? count_bits(leaders) - 1 : blocked != 0;
}
