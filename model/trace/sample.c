#include "model/trace/sampler.h"

#include "decode/pipe_key.h"
#include "decode/sectors.h"
#include "traces/barriers.h"

#include <math.h>
#include <string.h>

/* One block in a hundred, and always the first and the last. */
enum { BLOCKS_PER_SAMPLE = 100, MOST_SAMPLES = 16, CHEAP_INSTRUCTIONS = 20000 };

struct sampler *sampler_create(const struct arch *arch)
{
    struct sampler *sampler = calloc(1, sizeof *sampler);
    if (!sampler)
        return NULL;
    double clock_hz = arch->sm.clock_hz,
           far_cycles = duration_cycles(arch->l2.far_latency, clock_hz) * (1 - 1.0 / arch->l2.partitions);
    sampler->arch = arch;
    sampler->l1_latency = duration_cycles(arch->l1.cache.latency, clock_hz);
    sampler->miss_latency = (cycles){duration_cycles(arch->l2.cache.latency, clock_hz) + far_cycles / 2,
                                     duration_cycles(arch->dram.latency, clock_hz) + far_cycles};
    sampler->coalescer.banks = arch->shared.banks;
    sampler->coalescer.tag_banks = arch->l1.tags_per_cycle;
    return sampler;
}

void sampler_free(struct sampler *sampler)
{
    free(sampler);
}

static bool fit_blocks(struct sampler *sampler, struct trace *trace, uint32_t operation, struct error *error)
{
    const struct arch *arch = sampler->arch;
    const struct launch *launch = sampler->launch;
    struct launch_sample *sample = sampler->sample;
    struct block_demand demand = {(uint32_t)dimensions_volume(launch->block),
                                  (uint32_t)min_u64(launch->registers_per_thread, arch->sm.max_registers_per_thread),
                                  launch->shared_bytes, .barriers = 0};
    if (!trace_barrier_count(trace, operation, &demand.barriers, error) ||
        !occupancy_of(arch, demand, launch->carveout_percent, &sample->occupancy, error))
        return false;
    sample->blocks = round((double)dimensions_volume(launch->grid) * fmax(1, launch->weight));
    double resident = fmin(sample->occupancy.blocks_per_sm, ceil(sample->blocks / arch->sm.count));
    double l1_bytes = (double)l1_bytes_beside(&arch->l1, sample->occupancy.carveout_bytes);
    sampler->reach_lines = (uint64_t)fmax(l1_bytes / LINE_BYTES / resident, 1);
    return true;
}

static bool run_blocks(struct sampler *sampler, struct launch_reader *reader, struct error *error)
{
    struct launch_sample *sample = sampler->sample;
    uint64_t blocks = dimensions_volume(sampler->launch->grid);
    uint64_t cheap = CHEAP_INSTRUCTIONS / max_u64(1, sampler->launch->warp_instructions / blocks);
    uint64_t count = min_u64(min_u64(blocks, MOST_SAMPLES), max_u64(max_u64(2, cheap), blocks / BLOCKS_PER_SAMPLE));
    for (uint64_t i = 0; i < count; i++) {
        struct block_trace *block = launch_read_block(reader, count > 1 ? i * (blocks - 1) / (count - 1) : 0, error);
        if (!block)
            return false;
        sampler->block_stamp = sampler->stamp++;
        double before = sample->instructions;
        cycles alone = run_block(sampler, block);
        sample->longest_instructions = fmax(sample->longest_instructions, sample->instructions - before);
        for (int outcome = 0; outcome < OUTCOMES; outcome++) {
            sample->alone_cycles[outcome] += alone[outcome];
            sample->longest_cycles[outcome] = fmax(sample->longest_cycles[outcome], alone[outcome]);
        }
        block_release(block);
    }
    return launch_stayed_intact(reader, error);
}

static void scale_sums(struct launch_sample *sample, double scale)
{
    double *const sums[] = {&sample->instructions, &sample->lane_instructions,     &sample->issue_cycles,
                            &sample->l1_cycles,    &sample->alone_cycles[IF_HITS], &sample->alone_cycles[IF_MISSES]};
    for (size_t i = 0; i < COUNT_OF(sums); i++)
        *sums[i] *= scale;
    for (unsigned pipe = 0; pipe < PIPE_COUNT; pipe++)
        sample->pipe_cycles[pipe] *= scale;
    for (int counter = 0; counter < COUNTER_COUNT; counter++)
        sample->counters[counter] = round(sample->counters[counter] * scale);
}

/* Leaves the sums at zero for the next launch. */
static void name_keys(struct sampler *sampler)
{
    const char **keys = sampler->sample->keys;
    for (enum limiter pipe = LIMITER_FP32; pipe <= LIMITER_TENSOR; pipe++)
        keys[pipe] = pipe_key(sampler->arch, sampler->program, pipe, sampler->class_ticks);
    memset(sampler->class_ticks, 0, sizeof sampler->class_ticks);
}

bool sample_launch(struct sampler *sampler, struct trace *trace, uint32_t operation, const struct program *program,
                   struct launch_sample *sample, struct error *error)
{
    sampler->launch = &trace_summary(trace)->operations[operation].launch;
    sampler->program = program;
    sampler->sample = sample;
    sampler->serial++;
    sampler->has_bulk_loads = false;
    for (uint32_t i = 0; i < program->code->instruction_count; i++)
        sampler->has_bulk_loads |= program->ops[i].class == CLASS_BULK_LOAD;
    struct launch_reader *reader =
        fit_blocks(sampler, trace, operation, error) ? launch_open(trace, operation, error) : NULL;
    bool ok = reader && run_blocks(sampler, reader, error);
    if (ok) {
        /* By instructions, whose total is known, since blocks can differ. */
        double instructions = (double)sampler->launch->warp_instructions * fmax(1, sampler->launch->weight);
        scale_sums(sample, sample->instructions > 0 ? instructions / sample->instructions : 1);
        name_keys(sampler);
    }
    launch_close(reader);
    return ok;
}
