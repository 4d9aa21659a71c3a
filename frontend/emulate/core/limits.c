/* The defaults, the ranges and the rounding are those of an H200's driver. */
#include "frontend/emulate/core/limits.h"

#include "frontend/emulate/core/capture.h"

enum { PRINTF_BYTES_PER_THREAD = 32 };
enum { L2_STEPS = 16, DEFAULT_PERSISTING_STEPS = 3, DEFAULT_FETCH_BYTES = 64 };

/* A smaller value is raised to the least, and a larger one than the most is refused. */
struct limit_rule {
    uint64_t first, least, most, unit;
};

static struct {
    uint64_t value;
    bool is_set, is_in_use;
} limits[LIMIT_PERSISTING_L2 + 1];

/* All zeros for a limit that the card lacks. */
static struct limit_rule rule_of(unsigned limit)
{
    const struct arch *arch = &core.settings.arch;
    uint64_t printf_bytes = (uint64_t)arch->sm.count * arch->sm.max_warps * WARP_LANES * PRINTF_BYTES_PER_THREAD;
    uint64_t persisting_bytes = device_max_persisting_bytes(), step_bytes = arch->l2.cache.size_bytes / L2_STEPS;
    bool launches = device_is_at_least(SM_KEPLER_GK110);
    const struct limit_rule none = {0}, rules[] = {
                                            [LIMIT_STACK] = {KIB, 0, 512 * KIB, 16},
                                            [LIMIT_PRINTF_BUFFER] = {max_u64(printf_bytes, MIB), 512 * KIB,
                                                                     arch->dram.size_bytes, 256},
                                            [LIMIT_HEAP] = {8 * MIB, 4 * MIB, UINT64_MAX / 2, 64 * KIB},
                                            [LIMIT_SYNC_DEPTH] = {2, 0, 24, launches && !device_is_at_least(SM_HOPPER)},
                                            [LIMIT_PENDING_LAUNCHES] = {2048, 32, UINT32_MAX, launches},
                                            [LIMIT_L2_FETCH] = {DEFAULT_FETCH_BYTES, 0, 128, 1},
                                            [LIMIT_PERSISTING_L2] = {min_u64(DEFAULT_PERSISTING_STEPS * step_bytes,
                                                                             persisting_bytes),
                                                                     0, persisting_bytes, max_u64(step_bytes, 1)},
                                        };
    return (size_t)limit < COUNT_OF(rules) && rules[limit].unit ? rules[limit] : none;
}

size_t device_limit(enum device_limit limit)
{
    return limits[limit].is_set ? limits[limit].value : rule_of(limit).first;
}

static void set(unsigned limit, uint64_t value)
{
    struct limit_rule rule = rule_of(limit);
    limits[limit].value = min_u64(round_up(max_u64(value, rule.least), max_u64(rule.unit, 1)), rule.most);
    limits[limit].is_set = true;
}

void limits_note_launch(const struct CUkern_st *function)
{
    const struct cubin *cubin = machine_module_cubin(function->module->loaded);
    const struct cubin_kernel *kernel = machine_kernel_info(function->kernel);
    if (kernel->stack_bytes > device_limit(LIMIT_STACK))
        set(LIMIT_STACK, kernel->stack_bytes);
    limits[LIMIT_PRINTF_BUFFER].is_in_use |= cubin_kernel_calls(cubin, kernel, "vprintf");
    limits[LIMIT_HEAP].is_in_use |=
        cubin_kernel_calls(cubin, kernel, "malloc") || cubin_kernel_calls(cubin, kernel, "free");
}

void limits_reset(void)
{
    for (size_t i = 0; i < COUNT_OF(limits); i++)
        limits[i].is_set = limits[i].is_in_use = false;
}

static enum status check_limit(unsigned limit)
{
    return rule_of(limit).unit ? STATUS_OK
                               : refuse(STATUS_UNSUPPORTED_LIMIT, "%s has no limit %d", core.settings.arch.name, limit);
}

enum status limit_get(size_t *value, unsigned limit)
{
    RETURN_IF_REFUSED(check_limit(limit));
    return answer(value, device_limit(limit));
}

enum status limit_set(unsigned limit, size_t value)
{
    RETURN_IF_REFUSED(check_limit(limit));
    RETURN_IF_REFUSED(capture_check_unsafe_call());
    uint64_t most = rule_of(limit).most;
    if (!most)
        return refuse(STATUS_UNSUPPORTED_LIMIT, "%s cannot set aside a part of L2", core.settings.arch.name);
    if (value > most)
        return refuse(STATUS_INVALID_VALUE, "the limit may be at most %zu, not %zu", (size_t)most, value);
    if (limits[limit].is_in_use)
        return refuse(STATUS_INVALID_VALUE, "set this limit before the first launch of a kernel that calls %s",
                      limit == LIMIT_HEAP ? "malloc or free" : "printf");
    if (limit == LIMIT_L2_FETCH && value != DEFAULT_FETCH_BYTES)
        core_note_once("the trace does not hold L2's fetch granularity, so predictions leave out its effect");
    set(limit, value);
    return limit == LIMIT_STACK ? host_wait_for_all() : STATUS_OK;
}
