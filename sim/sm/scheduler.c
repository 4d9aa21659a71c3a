#include "sim/sm/scheduler.h"

#include "common/array.h"
#include "sim/policy.h"

static const struct scheduler_policy schedulers[] = {
    {.name = "hardware", .is_greedy = true, .pick = pick_as_hardware},
    {.name = "gty", .is_greedy = true, .pick = pick_youngest},
    {.name = "gto", .is_greedy = true, .pick = pick_oldest},
    {.name = "glr", .is_greedy = true, .pick = pick_least_recent},
    {.name = "lrr", .pick = pick_next_in_turn},
    {.name = "two-level", .pick = pick_in_two_levels},
};

const struct scheduler_policy *scheduler_named(const char *name, struct error *error)
{
    struct policy_table table = {"sm", "scheduler", schedulers, COUNT_OF(schedulers), sizeof *schedulers};
    return policy_named(table, name, error);
}
