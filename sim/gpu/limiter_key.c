#include "sim/gpu/limiter_key.h"

#include "archs/bounds.h"
#include "archs/limiter_key.h"
#include "decode/pipe_key.h"

static const char *data_path_key(const struct tally *tally)
{
    const uint64_t *ticks = tally->cause_ticks;
    double unexplained = (double)tally->l1_ticks;
    for (enum sm_cause cause = CAUSE_BANK_CONFLICTS; cause <= CAUSE_L1_INTERVAL; cause++)
        unexplained -= (double)ticks[cause];
    return KEY_OF_LONGEST({(double)ticks[CAUSE_BANK_CONFLICTS], "shared.banks"},
                          {(double)ticks[CAUSE_SHARED_ATOMICS], "shared.atomic_interval"},
                          {(double)ticks[CAUSE_SHARED_INTERVAL], "shared.least_interval"},
                          {(double)ticks[CAUSE_L1_DATA], "l1.bandwidth"},
                          {(double)ticks[CAUSE_L1_TAGS], "l1.tags_per_cycle"},
                          {(double)ticks[CAUSE_L1_INTERVAL], "l1.least_interval"}, {unexplained, CLOCK_KEY});
}

static const char *interconnect_key(const struct gpu *gpu, const struct tally *tally,
                                    const struct kernel_result *result)
{
    /* The few SMs of a small grid can fill their own ports, but not their GPCs'. */
    double gpc_share = result->limiter == LIMITER_INTERCONNECT ? 1.0 / gpu->gpc_count : 0;
    double tick_ns = 1e3 / (result->clock_mhz * TICKS_PER_CYCLE * gpu->arch->sm.count);
    bool sends_little_data = 2 * tally->cause_ticks[CAUSE_PORT_DATA] < tally->port_write_ticks;
    return KEY_OF_LONGEST({(double)tally->port_read_ticks * tick_ns, "interconnect.sm_read"},
                          {(double)tally->port_write_ticks * tick_ns,
                           sends_little_data ? "interconnect.sm_requests" : "interconnect.sm_write"},
                          {tally->gpc_read_ns * gpc_share, "interconnect.gpc_read"},
                          {tally->gpc_write_ns * gpc_share, "interconnect.gpc_write"});
}

static const char *l2_key(const struct arch *arch, const struct tally *tally)
{
    const char *slice_key = KEY_OF_LONGEST({tally->cause_ns[CAUSE_SLICE_DATA], "l2.bandwidth"},
                                           {tally->cause_ns[CAUSE_SLICE_LOOKUPS], "l2.request_rate"});
    return KEY_OF_LONGEST({tally->l2_ns / arch->l2.slices, slice_key},
                          {tally->l2_write_ns / arch->l2.slices, "l2.write_bandwidth"},
                          {tally->link_ns / arch->l2.partitions, "l2.link_bandwidth"});
}

/* Of the waits that stall warps, only that for loads has keys of its own. Waits that are far longer than the loads'
 * latencies are spent in some queue. */
static const char *latency_key(const struct arch *arch, const struct tally *tally, const double *counters)
{
    double waiting_cycles = counters[COUNTER_STALL_LONG_SCOREBOARD];
    double missing_cycles = counters[COUNTER_L1_LOAD_REQUESTS] * duration_cycles(arch->dram.latency, arch->sm.clock_hz);
    bool waits_for_loads = 2 * waiting_cycles > (double)tally->warp_cycles && waiting_cycles < 2 * missing_cycles;
    return waits_for_loads ? load_latency_key(arch, counters) : NULL;
}

const char *replayed_limiter_key(const struct gpu *gpu, const struct kernel *kernel,
                                 const double class_ticks[CLASS_COUNT], const struct kernel_result *result)
{
    const struct arch *arch = gpu->arch;
    const struct tally *tally = &kernel->tally;
    double working_cycles = (result->time_us - result->bounds_us[LIMITER_LAUNCH]) * result->clock_mhz;
    enum limiter limiter = limiter_on_busy_sms(result, (double)tally->sm_cycles / (working_cycles * arch->sm.count));
    switch (limiter) {
    case LIMITER_LAUNCH:
        return launch_key(arch);
    case LIMITER_BLOCK_RATE:
        return KEY_OF_LONGEST({duration_ns(arch->launch.block_interval, arch->sm.clock_hz), "launch.block_interval"},
                              {duration_ns(arch->launch.sm_block_interval, arch->sm.clock_hz) / arch->sm.count,
                               "launch.sm_block_interval"});
    case LIMITER_ISSUE:
        return CLOCK_KEY;
    case LIMITER_L1:
        return data_path_key(tally);
    case LIMITER_INTERCONNECT:
        return interconnect_key(gpu, tally, result);
    case LIMITER_L2:
        return l2_key(arch, tally);
    case LIMITER_ATOMICS:
        return KEY_OF_LONGEST({tally->cause_ns[CAUSE_ATOMIC_UNIT], "l2.atomic_interval"},
                              {tally->cause_ns[CAUSE_FLOAT_CHAIN], "l2.float_atomic_interval"});
    case LIMITER_DRAM:
        return KEY_OF_LONGEST({tally->dram_ns, "dram.bandwidth"}, {tally->activate_ns, "dram.activate_interval"});
    case LIMITER_LATENCY:
        return latency_key(arch, tally, result->counters);
    default:
        return pipe_key(arch, kernel->grid.program, limiter, class_ticks);
    }
}
