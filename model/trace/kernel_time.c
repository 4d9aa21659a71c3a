/* Waves of sampled blocks, as in model/work.c, with every demand counted from the trace. */
#include "model/trace/kernel_time.h"

#include "archs/bounds.h"
#include "archs/limiter_key.h"
#include "archs/tensor_clock.h"
#include "decode/sectors.h"

#include <math.h>
#include <string.h>

/* Chosen against the H100's validation kernels. */
static const double SM_OVERLAP_LOSS = 0.25, WAVE_OVERLAP_LOSS = 0.4, PARTIAL_WRITE_REQUESTS = 1,
                    MEMORY_OVERLAP_LOSS = 0.2, DRAM_SHARE = 0.95, L2_SHARE = 0.95, START_TRIPS = 1.5;
static const double WAITING_RATIO = 1.3;

/* Of a grid that was sized for another GPU, the traced blocks are timed as on its stand-in. */
static double blocks_per_sm(const struct arch *arch, const struct launch_sample *sample)
{
    return sample->sizing.needs_stand_in ? sample->sizing.blocks_per_sm : ceil(sample->blocks / arch->sm.count);
}

static void set_sm_bounds(const struct arch *arch, const struct launch_sample *sample, double us_per_cycle,
                          double *bounds_us, const char **keys)
{
    const double *pipes = sample->pipe_cycles;
    double scale = us_per_cycle / arch->sm.count;
    bounds_us[LIMITER_ISSUE] = scale * sample->issue_cycles;
    bounds_us[LIMITER_FP32] = scale * pipes[PIPE_FP32];
    bounds_us[LIMITER_INTEGER] = scale * fmax(pipes[PIPE_ALU], pipes[PIPE_IMAD]);
    bounds_us[LIMITER_FP16] = scale * pipes[PIPE_FP16];
    bounds_us[LIMITER_FP64] = scale * pipes[PIPE_FP64];
    bounds_us[LIMITER_SFU] = scale * pipes[PIPE_SFU];
    bounds_us[LIMITER_TENSOR] = scale * pipes[PIPE_TENSOR];
    bounds_us[LIMITER_L1] = scale * sample->l1_cycles;
    double conflict_cycles =
        sample->counters[COUNTER_SHARED_LOAD_CONFLICTS] + sample->counters[COUNTER_SHARED_STORE_CONFLICTS];
    keys[LIMITER_ISSUE] = CLOCK_KEY;
    keys[LIMITER_L1] = 2 * conflict_cycles > sample->l1_cycles ? "shared.banks" : CLOCK_KEY;
    const struct arch_interconnect *ports = &arch->interconnect;
    struct keyed_time port =
        LONGEST_OF({sample->l2_read_bytes / ports->sm_read_bytes_per_cycle, "interconnect.sm_read"},
                   {sample->l2_written_bytes / ports->sm_write_bytes_per_cycle, "interconnect.sm_write"},
                   {sample->l2_requests / ports->sm_requests_per_cycle, "interconnect.sm_requests"});
    bounds_us[LIMITER_INTERCONNECT] = scale * port.time;
    keys[LIMITER_INTERCONNECT] = port.key;
}

static void set_shared_bounds(const struct arch *arch, const struct launch_sample *sample, const struct l2_outcome *l2,
                              double *bounds_us, const char **keys)
{
    double clock_hz = arch->sm.clock_hz, dram_bytes = l2->dram_read_bytes + l2->dram_written_bytes;
    bounds_us[LIMITER_LAUNCH] = launch_bound_us(arch);
    bounds_us[LIMITER_BLOCK_RATE] = sample->blocks * duration_ns(arch->launch.block_interval, clock_hz) / 1e3;
    double lookups = sample->l2_requests + PARTIAL_WRITE_REQUESTS * sample->l2_partial_writes;
    struct keyed_time slices_s =
        LONGEST_OF({sample->l2_read_bytes / arch->l2.read_bytes_per_s, "l2.bandwidth"},
                   {sample->l2_written_bytes / arch->l2.write_bytes_per_s, "l2.write_bandwidth"},
                   {lookups / arch->l2.requests_per_s / arch->l2.slices, "l2.request_rate"});
    struct keyed_time dram_us = LONGEST_OF(
        {1e6 * dram_bytes / (arch->dram.bandwidth_bytes_per_s * arch->dram.efficiency * DRAM_SHARE), "dram.bandwidth"},
        {l2->dram_rows * duration_ns(arch->dram.activate_interval, clock_hz) / arch->dram.channels / 1e3,
         "dram.activate_interval"});
    bounds_us[LIMITER_L2] = 1e6 / L2_SHARE * slices_s.time;
    bounds_us[LIMITER_ATOMICS] = l2->atomic_ns / 1e3;
    bounds_us[LIMITER_DRAM] = dram_us.time;
    keys[LIMITER_LAUNCH] = launch_key(arch);
    keys[LIMITER_BLOCK_RATE] = "launch.block_interval";
    keys[LIMITER_L2] = slices_s.key;
    keys[LIMITER_DRAM] = dram_us.key;
}

/* The tightest of the bounds from `first` up to `end`, plus a little for the next tightest. */
static double combined_us(const double *bounds_us, enum limiter first, enum limiter end, double loss)
{
    double tightest = 0, second = 0;
    for (enum limiter limiter = first; limiter < end; limiter++) {
        second = fmax(second, fmin(tightest, bounds_us[limiter]));
        tightest = fmax(tightest, bounds_us[limiter]);
    }
    return overlapped(tightest, second, loss);
}

static double waves_us(const struct arch *arch, const struct launch_sample *sample, double busy_us, double alone_us,
                       double turnover_us)
{
    double on_sm = blocks_per_sm(arch, sample), resident = sample->occupancy.blocks_per_sm;
    double full_waves = floor((on_sm - 1) / resident), rest = on_sm - full_waves * resident;
    return full_waves * overlapped(resident * busy_us, alone_us + turnover_us, resident > 1 ? WAVE_OVERLAP_LOSS : 0) +
           overlapped(rest * busy_us, alone_us, rest > 1 ? WAVE_OVERLAP_LOSS : 0);
}

static void set_counters(const struct arch *arch, const struct launch_sample *sample, const struct l2_outcome *l2,
                         struct kernel_result *kernel)
{
    const struct occupancy *occupancy = &sample->occupancy;
    double *counters = kernel->counters, l2_bytes = sample->l2_read_bytes + sample->l2_written_bytes;
    for (int counter = 0; counter < COUNTER_COUNT; counter++)
        counters[counter] = sample->counters[counter];
    occupancy_counters(arch, occupancy, sample->blocks, counters);
    counters[COUNTER_INSTRUCTIONS] = (double)kernel->warp_instructions;
    counters[COUNTER_THREADS_PER_INSTRUCTION] = sample->lane_instructions / fmax(sample->instructions, 1);
    counters[COUNTER_CYCLES] = (double)kernel->cycles;
    counters[COUNTER_ISSUE_ACTIVE] = 100 * kernel->bounds_us[LIMITER_ISSUE] / kernel->time_us;
    counters[COUNTER_TENSOR_ACTIVE] = 100 * kernel->bounds_us[LIMITER_TENSOR] / kernel->time_us;
    counters[COUNTER_ACHIEVED_OCCUPANCY] = 100.0 * fmin(occupancy->blocks_per_sm, blocks_per_sm(arch, sample)) *
                                           occupancy->warps_per_block / arch->sm.max_warps;
    counters[COUNTER_L1_HIT_RATE] = 100 * counters[COUNTER_L1_HITS] / fmax(counters[COUNTER_L1_SECTORS], 1);
    counters[COUNTER_L2_READ_SECTORS] = round(sample->l2_read_bytes / SECTOR_BYTES);
    /* The sample's written bytes include those of atomics, which the counter leaves out. */
    double atomics = counters[COUNTER_L1_SECTORS] - l1_read_sectors(counters) - l1_written_sectors(counters);
    counters[COUNTER_L2_WRITE_SECTORS] = fmax(0, round(sample->l2_written_bytes / SECTOR_BYTES) - fmax(0, atomics));
    counters[COUNTER_L2_SECTORS] = counters[COUNTER_L2_SM_SECTORS] = round(l2_bytes / SECTOR_BYTES);
    counters[COUNTER_L2_HITS] = round(fmax(0, l2_bytes - l2->dram_read_bytes) / SECTOR_BYTES);
    counters[COUNTER_L2_HIT_RATE] = 100 * counters[COUNTER_L2_HITS] / fmax(counters[COUNTER_L2_SECTORS], 1);
    counters[COUNTER_DRAM_READ_BYTES] = round(l2->dram_read_bytes);
    counters[COUNTER_DRAM_WRITE_BYTES] = round(l2->dram_written_bytes);
}

static void time_at_clock(const struct arch *arch, const struct launch_sample *sample, const struct l2_outcome *l2,
                          double clock_hz, struct kernel_result *kernel)
{
    double us_per_cycle = 1e6 / clock_hz, *bounds_us = kernel->bounds_us;
    const char *keys[LIMITER_COUNT];
    memcpy(keys, sample->keys, sizeof keys);
    set_sm_bounds(arch, sample, us_per_cycle, bounds_us, keys);
    set_shared_bounds(arch, sample, l2, bounds_us, keys);
    /* A warp waits for the slowest of its requests, so a few misses count for more than their share. */
    double misses = sqrt(fmin(1, l2->dram_read_bytes / fmax(sample->l2_read_bytes, 1)));
    double alone_us = us_per_cycle / sample->blocks *
                      (sample->alone_cycles[IF_HITS] * (1 - misses) + sample->alone_cycles[IF_MISSES] * misses);
    double longest_us =
        us_per_cycle * (sample->longest_cycles[IF_HITS] * (1 - misses) + sample->longest_cycles[IF_MISSES] * misses);
    double busy_us =
        combined_us(bounds_us, LIMITER_ISSUE, LIMITER_L2, SM_OVERLAP_LOSS) * arch->sm.count / sample->blocks;
    double turnover_us = duration_ns(arch->launch.block_latency, clock_hz) / 1e3;
    double traced_us = fmax(waves_us(arch, sample, busy_us, alone_us, turnover_us), longest_us);
    double sm_us = fmax(sample->sizing.needs_stand_in ? resized_ns(&sample->sizing, traced_us * 1e3) / 1e3 : traced_us,
                        bounds_us[LIMITER_BLOCK_RATE]);
    double memory_us = combined_us(bounds_us, LIMITER_L2, LIMITER_LATENCY, MEMORY_OVERLAP_LOSS);
    /* The first fetches of code and constants, and the last store, overlap with nothing. */
    double ends_us = START_TRIPS * duration_ns(arch->dram.latency, clock_hz) / 1e3;
    kernel->method = "model";
    kernel->time_us = bounds_us[LIMITER_LAUNCH] + ends_us + overlapped(sm_us, memory_us, MEMORY_OVERLAP_LOSS);
    kernel->clock_mhz = clock_hz / 1e6;
    kernel->cycles = (uint64_t)fmin(kernel->time_us * kernel->clock_mhz, 0x1p63);
    kernel->warp_instructions = (uint64_t)llround(sample->instructions);
    kernel->limiter = limiter_of(bounds_us, kernel->time_us);
    set_counters(arch, sample, l2, kernel);
    /* A block that waits for memory takes far longer if its loads miss. */
    if (sample->alone_cycles[IF_MISSES] > WAITING_RATIO * sample->alone_cycles[IF_HITS])
        keys[LIMITER_LATENCY] = misses > 0.5 ? "dram.latency" : "l2.latency";
    kernel->limiter_key = keys[limiter_on_busy_sms(kernel, fmin(1, sample->blocks / arch->sm.count))];
}

void time_launch(const struct arch *arch, const struct launch_sample *sample, const struct l2_outcome *l2,
                 struct kernel_result *kernel)
{
    time_at_clock(arch, sample, l2, arch->sm.clock_hz, kernel);
    double activity = kernel->bounds_us[LIMITER_TENSOR] / kernel->time_us;
    if (activity > 0)
        time_at_clock(arch, sample, l2, arch->sm.clock_hz * tensor_clock_share(arch, activity, kernel->time_us),
                      kernel);
}
