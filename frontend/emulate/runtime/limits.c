/* The defaults, the ranges and the rounding are those of an H200's driver. */
#include "frontend/emulate/runtime/limits.h"

#include "frontend/emulate/runtime/device.h"
#include "frontend/emulate/runtime/streams.h"

enum { PRINTF_BYTES_PER_THREAD = 32 };
enum { L2_STEPS = 16, DEFAULT_PERSISTING_STEPS = 3, DEFAULT_FETCH_BYTES = 64 };

/* A smaller value is raised to the least, and a larger one than the most is refused. */
struct limit_rule {
    uint64_t first, least, most, unit;
};

static struct {
    uint64_t value;
    bool is_set, is_in_use;
} limits[cudaLimitPersistingL2CacheSize + 1];

/* All zeros for a limit that the card lacks. */
static struct limit_rule rule_of(enum cudaLimit limit)
{
    const struct arch *arch = &runtime.settings.arch;
    uint64_t printf_bytes = (uint64_t)arch->sm.count * arch->sm.max_warps * WARP_LANES * PRINTF_BYTES_PER_THREAD;
    uint64_t persisting_bytes = device_max_persisting_bytes(), step_bytes = arch->l2.cache.size_bytes / L2_STEPS;
    bool launches = device_is_at_least(SM_KEPLER_GK110);
    const struct limit_rule none = {0},
                            rules[] = {
                                [cudaLimitStackSize] = {KIB, 0, 512 * KIB, 16},
                                [cudaLimitPrintfFifoSize] = {max_u64(printf_bytes, MIB), 512 * KIB,
                                                             arch->dram.size_bytes, 256},
                                [cudaLimitMallocHeapSize] = {8 * MIB, 4 * MIB, UINT64_MAX / 2, 64 * KIB},
                                [cudaLimitDevRuntimeSyncDepth] = {2, 0, 24, launches && !device_is_at_least(SM_HOPPER)},
                                [cudaLimitDevRuntimePendingLaunchCount] = {2048, 32, UINT32_MAX, launches},
                                [cudaLimitMaxL2FetchGranularity] = {DEFAULT_FETCH_BYTES, 0, 128, 1},
                                [cudaLimitPersistingL2CacheSize] = {min_u64(DEFAULT_PERSISTING_STEPS * step_bytes,
                                                                            persisting_bytes),
                                                                    0, persisting_bytes, max_u64(step_bytes, 1)},
                            };
    return (size_t)limit < COUNT_OF(rules) && rules[limit].unit ? rules[limit] : none;
}

size_t device_limit(enum cudaLimit limit)
{
    return limits[limit].is_set ? limits[limit].value : rule_of(limit).first;
}

static void set(enum cudaLimit limit, uint64_t value)
{
    struct limit_rule rule = rule_of(limit);
    limits[limit].value = min_u64(round_up(max_u64(value, rule.least), max_u64(rule.unit, 1)), rule.most);
    limits[limit].is_set = true;
}

void limits_note_launch(const struct CUkern_st *function)
{
    const struct cubin *cubin = machine_module_cubin(function->module->loaded);
    const struct cubin_kernel *kernel = machine_kernel_info(function->kernel);
    if (kernel->stack_bytes > device_limit(cudaLimitStackSize))
        set(cudaLimitStackSize, kernel->stack_bytes);
    limits[cudaLimitPrintfFifoSize].is_in_use |= cubin_kernel_calls(cubin, kernel, "vprintf");
    limits[cudaLimitMallocHeapSize].is_in_use |=
        cubin_kernel_calls(cubin, kernel, "malloc") || cubin_kernel_calls(cubin, kernel, "free");
}

void limits_reset(void)
{
    for (size_t i = 0; i < COUNT_OF(limits); i++)
        limits[i].is_set = limits[i].is_in_use = false;
}

static cudaError_t check_limit(enum cudaLimit limit)
{
    return rule_of(limit).unit
               ? cudaSuccess
               : refuse(cudaErrorUnsupportedLimit, "%s has no limit %d", runtime.settings.arch.name, limit);
}

cudaError_t cudaDeviceGetLimit(size_t *pValue, enum cudaLimit limit)
{
    RUNTIME_CALL;
    RETURN_IF_REFUSED(check_limit(limit));
    return answer(pValue, device_limit(limit));
}

cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value)
{
    RUNTIME_CALL;
    RETURN_IF_REFUSED(check_limit(limit));
    RETURN_IF_REFUSED(capture_check_unsafe_call());
    uint64_t most = rule_of(limit).most;
    if (!most)
        return refuse(cudaErrorUnsupportedLimit, "%s cannot set aside a part of L2", runtime.settings.arch.name);
    if (value > most)
        return refuse(cudaErrorInvalidValue, "the limit may be at most %zu, not %zu", (size_t)most, value);
    if (limits[limit].is_in_use)
        return refuse(cudaErrorInvalidValue, "set this limit before the first launch of a kernel that calls %s",
                      limit == cudaLimitMallocHeapSize ? "malloc or free" : "printf");
    if (limit == cudaLimitMaxL2FetchGranularity && value != DEFAULT_FETCH_BYTES)
        runtime_note_once("the trace does not hold L2's fetch granularity, so predictions leave out its effect");
    set(limit, value);
    return limit == cudaLimitStackSize ? host_wait_for_all() : cudaSuccess;
}
