#include "model/work.h"

#include "model/waves.h"

#include <math.h>

enum { BANK_BYTES = 4 };

struct machine machine_at(const struct arch *arch, const struct constants *constants, double clock_hz)
{
    double far_share = 1 - 1.0 / arch->l2.partitions;
    double far_cycles = far_share * duration_cycles(arch->l2.far_latency, clock_hz);
    return (struct machine){
        .arch = arch,
        .constants = constants,
        .clock_hz = clock_hz,
        .sms = arch->sm.count,
        .l2_latency_cycles =
            constants->loaded_latency * (duration_cycles(arch->l2.cache.latency, clock_hz) + far_cycles),
        .dram_latency_cycles = constants->loaded_latency * (duration_cycles(arch->dram.latency, clock_hz) + far_cycles),
        .launch_us = constants->launch * launch_bound_us(arch),
        .gap_us = duration_ns(arch->launch.gap, clock_hz) / 1e3,
        .l2_bytes = constants->l2_capacity * (double)arch->l2.cache.size_bytes / (1 + constants->l2_copies * far_share),
    };
}

static double larger(double a, double b)
{
    return a > b ? a : b;
}

double work_miss_share(const struct work *work)
{
    double asked_bytes = work->blocks * work->read_bytes;
    return work->dram_read_bytes < asked_bytes ? sqrt(work->dram_read_bytes / asked_bytes) : asked_bytes > 0;
}

/* What a block costs its SM, and how long it takes when alone there. */
struct block_cycles {
    double busy, port, idle, alone;
};

static struct block_cycles block_cycles(const struct machine *machine, const struct work *work)
{
    const struct constants *constants = machine->constants;
    const struct arch_interconnect *interconnect = &machine->arch->interconnect;
    double miss_share = work_miss_share(work);
    double latency =
        machine->l2_latency_cycles + miss_share * (machine->dram_latency_cycles - machine->l2_latency_cycles);
    struct block_cycles block;
    block.port = larger(work->read_bytes / interconnect->sm_read_bytes_per_cycle,
                        work->written_bytes / interconnect->sm_write_bytes_per_cycle) /
                 constants->port_efficiency;
    double arithmetic = larger(work->math_cycles, larger(work->issue_cycles, work->sfu_cycles));
    block.busy = overlapped(arithmetic, larger(work->shared_cycles, block.port), constants->sm_overlap_loss);
    block.idle = work->idle_cycles + work->idle_trips * latency;
    block.alone = overlapped(block.busy, work->round_trips * latency, constants->sm_overlap_loss) + block.idle;
    return block;
}

static double dram_us(const struct machine *machine, const struct work *work)
{
    const struct arch_dram *dram = &machine->arch->dram;
    double turning_bytes = machine->constants->dram_turnaround * fmin(work->dram_read_bytes, work->dram_written_bytes);
    return 1e6 * (work->dram_read_bytes + work->dram_written_bytes + turning_bytes) /
           (dram->bandwidth_bytes_per_s * dram->efficiency * machine->constants->dram_efficiency);
}

static double l2_us(const struct machine *machine, const struct work *work)
{
    const struct arch *arch = machine->arch;
    double seconds = work->read_bytes * (1 - work->multicast_saving) / arch->l2.read_bytes_per_s +
                     work->written_bytes / arch->l2.write_bytes_per_s;
    return 1e6 * work->blocks * seconds / machine->constants->l2_efficiency;
}

struct work_time work_time(const struct machine *machine, const struct work *work)
{
    const struct constants *constants = machine->constants;
    struct block_cycles block = block_cycles(machine, work);
    double us_per_cycle = 1e6 / machine->clock_hz, mean_blocks = work->blocks / machine->sms;
    double us_per_block_cycle = mean_blocks * us_per_cycle;
    struct work_time time = {
        .bounds_us = {
            [LIMITER_LAUNCH] = machine->launch_us,
            [LIMITER_BLOCK_RATE] =
                work->blocks * duration_ns(machine->arch->launch.block_interval, machine->clock_hz) / 1e3,
            [LIMITER_ISSUE] = work->issue_cycles * us_per_block_cycle,
            [LIMITER_SFU] = work->sfu_cycles * us_per_block_cycle,
            [LIMITER_L1] = work->shared_cycles * us_per_block_cycle,
            [LIMITER_INTERCONNECT] = block.port * us_per_block_cycle,
            [LIMITER_L2] = l2_us(machine, work),
            [LIMITER_DRAM] = dram_us(machine, work),
            [LIMITER_LATENCY] =
                ceil(mean_blocks / work->blocks_per_sm) * larger(0, block.alone - block.busy) * us_per_cycle,
        }};
    time.bounds_us[work->pipe] = work->math_cycles * us_per_block_cycle;
    struct waves waves = {ceil(mean_blocks), work->blocks_per_sm, block.busy * us_per_cycle, block.alone * us_per_cycle,
                          .longest_us =
                              (work->longest_over_mean * (block.alone - block.idle) + block.idle) * us_per_cycle};
    time.tail_us = (ceil(mean_blocks) - mean_blocks) * block.busy * us_per_cycle;
    /* Memory is idle while the first blocks start and the last ones finish. */
    double ramp_us = block.idle * us_per_cycle;
    double final_us = work->final_trips * machine->l2_latency_cycles * us_per_cycle;
    time.bounds_us[LIMITER_LATENCY] += final_us;
    time.time_us = machine->launch_us + ramp_us + final_us +
                   side_by_side_us(constants, waves_us(constants, &waves) - ramp_us, time.bounds_us);
    return time;
}

void work_add_energy(const struct machine *machine, const struct work *work, double parts_j[ENERGY_PART_COUNT])
{
    static const enum energy_part math_parts[LIMITER_COUNT] = {[LIMITER_FP32] = ENERGY_FP32,
                                                               [LIMITER_INTEGER] = ENERGY_INTEGER,
                                                               [LIMITER_FP16] = ENERGY_FP16,
                                                               [LIMITER_FP64] = ENERGY_FP64,
                                                               [LIMITER_TENSOR] = ENERGY_TENSOR};
    const struct arch_energy *energy = &machine->arch->energy;
    double shared_bytes =
        machine->constants->shared_energy * work->shared_cycles * machine->arch->shared.banks * BANK_BYTES;
    double l2_bytes = work->read_bytes * (1 - work->multicast_saving) + work->written_bytes;
    parts_j[math_parts[work->pipe]] += work->math_j;
    parts_j[ENERGY_L1] +=
        1e-12 * work->blocks * (shared_bytes + work->read_bytes + work->written_bytes) * energy->l1_pj_per_byte;
    parts_j[ENERGY_L2] += 1e-12 * work->blocks * l2_bytes * energy->l2_pj_per_byte;
    parts_j[ENERGY_DRAM] += 1e-12 * (work->dram_read_bytes + work->dram_written_bytes) * energy->dram_pj_per_byte *
                            machine->constants->dram_energy;
}

void plan_add(struct plan *plan, struct work work)
{
    plan->kernels[plan->count++] = work;
}

void plan_add_main(struct plan *plan, struct work work)
{
    plan->main = plan->count;
    plan_add(plan, work);
}

double plan_time_us(const struct machine *machine, const struct plan *plan)
{
    double time_us = 0;
    for (unsigned i = 0; i < plan->count; i++)
        time_us += work_time(machine, &plan->kernels[i]).time_us;
    return time_us;
}
