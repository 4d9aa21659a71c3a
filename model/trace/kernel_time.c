#include "model/trace/kernel_time.h"

#include "archs/bounds.h"
#include "archs/limiter_key.h"
#include "archs/tensor_clock.h"
#include "decode/sectors.h"
#include "model/waves.h"

#include <math.h>
#include <string.h>

/* Chosen against the simulator: what is added when two of an SM's limits are equal, and the trips to DRAM for the first
 * code and constants and the last store, which overlap with nothing. */
static const double SM_OVERLAP_LOSS = 0.25, START_TRIPS = 1.5;
static const double WAITING_RATIO = 1.3;

/* Of a grid that was sized for another GPU, the traced blocks are timed as on its stand-in. */
static double blocks_per_sm(const struct arch *arch, const struct launch_sample *sample)
{
    return sample->sizing.needs_stand_in ? sample->sizing.blocks_per_sm : ceil(sample->blocks / arch->sm.count);
}

static void set_sm_bounds(const struct arch *arch, const struct launch_sample *sample, const double *traffic,
                          double us_per_cycle, double *bounds_us, const char **keys)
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
    double request_cycles = traffic[TRAFFIC_L2_READS] / ports->sm_requests_per_cycle;
    struct keyed_time port =
        LONGEST_OF({traffic[TRAFFIC_L2_READ_BYTES] / ports->sm_read_bytes_per_cycle, "interconnect.sm_read"},
                   {traffic[TRAFFIC_OUTBOUND_CYCLES] + request_cycles,
                    2 * traffic[TRAFFIC_L2_WRITTEN_BYTES] / ports->sm_write_bytes_per_cycle >
                            traffic[TRAFFIC_OUTBOUND_CYCLES] + request_cycles
                        ? "interconnect.sm_write"
                        : "interconnect.sm_requests"});
    bounds_us[LIMITER_INTERCONNECT] = scale * port.time;
    keys[LIMITER_INTERCONNECT] = port.key;
}

static struct keyed_time l2_bound_ns(const struct arch *arch, const double *traffic)
{
    const struct arch_l2 *l2 = &arch->l2;
    double slice_ns = traffic[TRAFFIC_SLICE_NS] / l2->slices + traffic[TRAFFIC_LOOKUP_NS];
    bool moves_data = 1e9 * traffic[TRAFFIC_L2_READ_BYTES] / l2->read_bytes_per_s > slice_ns / 2;
    return LONGEST_OF({slice_ns, moves_data ? "l2.bandwidth" : "l2.request_rate"},
                      {traffic[TRAFFIC_WRITE_NS], "l2.write_bandwidth"},
                      {1e9 * traffic[TRAFFIC_LINK_SECTORS] * SECTOR_BYTES / l2->link_bytes_per_s / l2->partitions,
                       "l2.link_bandwidth"});
}

/* The bus turns round for each batch of writes that comes between reads. */
static struct keyed_time dram_bound_ns(const struct arch *arch, const double *traffic)
{
    const struct arch_dram *dram = &arch->dram;
    double clock_hz = arch->sm.clock_hz, read_bytes = traffic[TRAFFIC_DRAM_READ_BYTES];
    double turns = fmin(traffic[TRAFFIC_DRAM_WRITES] / dram->write_batch, read_bytes / LINE_BYTES);
    double lost_ns = turns * duration_ns(dram->turnaround, clock_hz) +
                     traffic[TRAFFIC_SCATTERED_ROWS] * duration_ns(dram->scatter_time, clock_hz);
    double data_ns =
        1e9 * (read_bytes + traffic[TRAFFIC_DRAM_WRITTEN_BYTES]) / dram->bandwidth_bytes_per_s / dram->efficiency;
    return LONGEST_OF({data_ns + lost_ns / dram->channels, "dram.bandwidth"},
                      {traffic[TRAFFIC_ROWS] * duration_ns(dram->activate_interval, clock_hz) / dram->channels,
                       "dram.activate_interval"});
}

static void set_shared_bounds(const struct arch *arch, const struct launch_sample *sample,
                              const struct launch_traffic *memory, double *bounds_us, const char **keys)
{
    const double *traffic = memory->traffic.parts;
    const struct {
        enum limiter limiter;
        struct keyed_time ns;
    } bounds[] = {
        {LIMITER_LAUNCH, {1e3 * launch_bound_us(arch), launch_key(arch)}},
        {LIMITER_BLOCK_RATE,
         {sample->blocks * duration_ns(arch->launch.block_interval, arch->sm.clock_hz), "launch.block_interval"}},
        {LIMITER_L2, l2_bound_ns(arch, traffic)},
        {LIMITER_ATOMICS, {traffic[TRAFFIC_ATOMIC_NS], memory->atomic_key}},
        {LIMITER_DRAM, dram_bound_ns(arch, traffic)},
    };
    for (size_t i = 0; i < COUNT_OF(bounds); i++) {
        bounds_us[bounds[i].limiter] = bounds[i].ns.time / 1e3;
        keys[bounds[i].limiter] = bounds[i].ns.key;
    }
}

/* The tightest of an SM's bounds, plus a little for the next tightest. */
static double sm_busy_us(const double *bounds_us)
{
    double tightest = 0, second = 0;
    for (enum limiter limiter = LIMITER_ISSUE; limiter <= LIMITER_INTERCONNECT; limiter++) {
        second = fmax(second, fmin(tightest, bounds_us[limiter]));
        tightest = fmax(tightest, bounds_us[limiter]);
    }
    return overlapped(tightest, second, SM_OVERLAP_LOSS);
}

static void set_counters(const struct arch *arch, const struct launch_sample *sample, const double *traffic,
                         struct kernel_result *kernel)
{
    const struct occupancy *occupancy = &sample->occupancy;
    double *counters = kernel->counters;
    double l2_bytes =
        traffic[TRAFFIC_L2_READ_BYTES] + traffic[TRAFFIC_L2_WRITTEN_BYTES] + traffic[TRAFFIC_L2_ATOMIC_BYTES];
    memcpy(counters, sample->counters, sizeof kernel->counters);
    occupancy_counters(arch, occupancy, sample->blocks, counters);
    counters[COUNTER_INSTRUCTIONS] = (double)kernel->warp_instructions;
    counters[COUNTER_THREADS_PER_INSTRUCTION] = sample->lane_instructions / fmax(sample->instructions, 1);
    counters[COUNTER_CYCLES] = (double)kernel->cycles;
    counters[COUNTER_ISSUE_ACTIVE] = 100 * kernel->bounds_us[LIMITER_ISSUE] / kernel->time_us;
    counters[COUNTER_TENSOR_ACTIVE] = 100 * kernel->bounds_us[LIMITER_TENSOR] / kernel->time_us;
    counters[COUNTER_ACHIEVED_OCCUPANCY] = 100.0 * fmin(occupancy->blocks_per_sm, blocks_per_sm(arch, sample)) *
                                           occupancy->warps_per_block / arch->sm.max_warps;
    counters[COUNTER_L1_HITS] =
        round(l1_read_sectors(counters) * traffic[TRAFFIC_L1_HIT_BYTES] / fmax(traffic[TRAFFIC_L1_READ_BYTES], 1));
    counters[COUNTER_L1_HIT_RATE] = 100 * counters[COUNTER_L1_HITS] / fmax(counters[COUNTER_L1_SECTORS], 1);
    counters[COUNTER_L2_READ_SECTORS] = round(traffic[TRAFFIC_L2_READ_BYTES] / SECTOR_BYTES);
    counters[COUNTER_L2_WRITE_SECTORS] = round(traffic[TRAFFIC_L2_WRITTEN_BYTES] / SECTOR_BYTES);
    counters[COUNTER_L2_SECTORS] = counters[COUNTER_L2_SM_SECTORS] = round(l2_bytes / SECTOR_BYTES);
    counters[COUNTER_L2_HITS] = round(fmax(0, l2_bytes - traffic[TRAFFIC_DRAM_READ_BYTES]) / SECTOR_BYTES);
    counters[COUNTER_L2_HIT_RATE] = 100 * counters[COUNTER_L2_HITS] / fmax(counters[COUNTER_L2_SECTORS], 1);
    counters[COUNTER_DRAM_READ_BYTES] = round(traffic[TRAFFIC_DRAM_READ_BYTES]);
    counters[COUNTER_DRAM_WRITE_BYTES] = round(traffic[TRAFFIC_DRAM_WRITTEN_BYTES]);
}

/* A warp waits for the slowest of its requests, so a few misses count for more than their share. */
static double miss_share(const double *traffic)
{
    double asked_bytes = traffic[TRAFFIC_L2_READ_BYTES] + traffic[TRAFFIC_L2_ATOMIC_BYTES];
    return sqrt(fmin(1, traffic[TRAFFIC_DRAM_READ_BYTES] / fmax(asked_bytes, 1)));
}

static double with_misses(const double *outcomes, double misses)
{
    return outcomes[IF_HITS] * (1 - misses) + outcomes[IF_MISSES] * misses;
}

static void time_at_clock(const struct arch *arch, const struct launch_sample *sample,
                          const struct launch_traffic *memory, double clock_hz, struct kernel_result *kernel)
{
    const double *traffic = memory->traffic.parts;
    double us_per_cycle = 1e6 / clock_hz, *bounds_us = kernel->bounds_us, misses = miss_share(traffic);
    const char *keys[LIMITER_COUNT];
    memcpy(keys, sample->keys, sizeof keys);
    set_sm_bounds(arch, sample, traffic, us_per_cycle, bounds_us, keys);
    set_shared_bounds(arch, sample, memory, bounds_us, keys);
    /* The grid's longest block need not be among the sampled ones. */
    double unseen_ratio = fmax(1, memory->longest_block_instructions / fmax(sample->longest_instructions, 1));
    struct waves waves = {blocks_per_sm(arch, sample),
                          sample->occupancy.blocks_per_sm,
                          .busy_us = sm_busy_us(bounds_us) * arch->sm.count / sample->blocks,
                          .alone_us = with_misses(sample->alone_cycles, misses) * us_per_cycle / sample->blocks,
                          .longest_us = with_misses(sample->longest_cycles, misses) * us_per_cycle * unseen_ratio,
                          .turnover_us = duration_ns(arch->launch.block_latency, clock_hz) / 1e3};
    double sm_us = waves_us(&fitted_constants, &waves);
    if (sample->sizing.needs_stand_in)
        sm_us = resized_ns(&sample->sizing, sm_us * 1e3) / 1e3;
    double ends_us = START_TRIPS * duration_ns(arch->dram.latency, clock_hz) / 1e3;
    kernel->method = "model";
    kernel->time_us = bounds_us[LIMITER_LAUNCH] + ends_us + side_by_side_us(&fitted_constants, sm_us, bounds_us);
    kernel->clock_mhz = clock_hz / 1e6;
    kernel->cycles = (uint64_t)fmin(kernel->time_us * kernel->clock_mhz, 0x1p63);
    kernel->warp_instructions = (uint64_t)llround(sample->instructions);
    kernel->limiter = limiter_of(bounds_us, kernel->time_us);
    set_counters(arch, sample, traffic, kernel);
    /* A block that waits for memory takes far longer if its loads miss. */
    if (sample->alone_cycles[IF_MISSES] > WAITING_RATIO * sample->alone_cycles[IF_HITS])
        keys[LIMITER_LATENCY] = misses > 0.5 ? "dram.latency" : "l2.latency";
    kernel->limiter_key = keys[limiter_on_busy_sms(kernel, fmin(1, sample->blocks / arch->sm.count))];
}

void time_launch(const struct arch *arch, const struct launch_sample *sample, const struct launch_traffic *memory,
                 struct kernel_result *kernel)
{
    time_at_clock(arch, sample, memory, arch->sm.clock_hz, kernel);
    double activity = kernel->bounds_us[LIMITER_TENSOR] / kernel->time_us;
    if (activity > 0)
        time_at_clock(arch, sample, memory, arch->sm.clock_hz * tensor_clock_share(arch, activity, kernel->time_us),
                      kernel);
}
