#include "sim/fast/functional.h"
#include "sim/gpu/gpu.h"

#include <math.h>

#define LEAST_STRETCH_NS 1e3
#define STEADY_PACE 0.015 /* one more stretch may change the pace by this share */
#define LONGEST_WARP 1.5  /* times the longest replayed; a longer one may outlast the last wave */
enum { PACE_WAVES = 3 };  /* the fewest that give a pace */
/* The first wave starts all at once, and the second as it ends: neither has the kernel's pace. */
enum { FIRST_PACED_WAVE = 2 };
#define LEAST_PAYOFF \
    4 /* times what must be replayed for a pace; in a shorter kernel, the passes cost more than is saved */

/* Whole clusters, so that a skip splits none. */
static uint64_t wave_of(const struct kernel *kernel)
{
    return max_u64(kernel->wave_blocks - kernel->wave_blocks % kernel->cluster_blocks, kernel->cluster_blocks);
}

/* Very short waves are taken several at a time. */
static uint64_t stretch_blocks(const struct kernel *kernel)
{
    uint64_t wave = wave_of(kernel);
    if (kernel->started_blocks < FIRST_PACED_WAVE * wave)
        return wave;
    double wave_ns = kernel->sampling.waves.ns_per_block * (double)wave;
    return wave * (uint64_t)ceil(LEAST_STRETCH_NS / fmax(wave_ns, 1));
}

/* Tensor cores lower the clock over tens of microseconds, and the pace holds only once that is over. */
static bool clock_has_settled(const struct gpu *gpu, const struct kernel *kernel)
{
    struct clock_load settled = gpu->clock_load;
    settled.lasting_tensor = settled.tensor;
    settled.regulated_issue = settled.issue;
    return clock_difference(gpu, kernel, &gpu->clock_load, &settled) <= ALIKE_TIME;
}

/* A block that has run for several waves would go on beside the skipped ones, where here it would wait for them. */
static bool has_block_since(const struct gpu *gpu, double ns)
{
    for (const struct sm *sm = gpu->sms; sm < gpu->sms + gpu->sm_count; sm++)
        for (const struct block *block = sm->blocks; block < sm->blocks + gpu->arch->sm.max_blocks; block++)
            if (block->trace && block->start_ns < ns)
                return true;
    return false;
}

static uint64_t blocks_left(const struct kernel *kernel)
{
    return kernel->block_count - kernel->started_blocks;
}

/* How many blocks must be replayed for their pace to stand for the rest of the kernel. */
static double least_paced_blocks(const struct kernel *kernel)
{
    double ns_per_block = kernel->sampling.waves.ns_per_block;
    double short_replay_blocks = ns_per_block > 0 ? SHORT_REPLAY_NS / ns_per_block : 0;
    return fmax(PACE_WAVES * (double)wave_of(kernel), sqrt((double)blocks_left(kernel) * short_replay_blocks));
}

/* Gives whether the pace can stand for blocks that are like the phase's. */
static bool measure_pace(const struct gpu *gpu, struct kernel *kernel, const struct wave_mark *now)
{
    struct waves *waves = &kernel->sampling.waves;
    if (waves->base.blocks < waves->settled_blocks) {
        waves->ns_per_block = (now->ns - waves->last.ns) / (double)max_u64(1, now->blocks - waves->last.blocks);
        waves->base = *now;
        return false;
    }
    double blocks = (double)(now->blocks - waves->base.blocks), ns = now->ns - waves->base.ns;
    double earlier_pace = waves->ns_per_block;
    struct demands replayed = now->traffic;
    demands_add(&replayed, &waves->base.traffic, -1);
    replayed.amounts[DEMAND_BLOCKS] = blocks;
    /* While a queue grows, blocks start faster than its unit serves them. */
    waves->ns_per_block = fmax(ns, busiest_unit_ns(&replayed)) / blocks;
    return waves->last.blocks > waves->base.blocks && blocks >= least_paced_blocks(kernel) &&
           fabs(waves->ns_per_block - earlier_pace) < STEADY_PACE * earlier_pace &&
           pass_agrees_with_replay(gpu->arch, &waves->phase, &replayed, ns) && clock_has_settled(gpu, kernel) &&
           !has_block_since(gpu, waves->base.ns);
}

/* It is the mean of the phase, of what was skipped and of `next` that must stay alike. So the chance of a single
 * stretch does not end a skip, while the error of all together stays bounded. */
static bool continues_phase(const struct gpu *gpu, const struct waves *waves, const struct demands *skipped,
                            const struct demands *next)
{
    struct demands all = waves->phase;
    demands_add(&all, skipped, 1);
    demands_add(&all, next, 1);
    double phase_blocks = waves->phase.amounts[DEMAND_BLOCKS];
    return phase_blocks > 0 && (double)next->longest_warp <= LONGEST_WARP * (double)waves->phase.longest_warp &&
           demands_are_alike(gpu->arch, &waves->phase, waves->ns_per_block * phase_blocks, &all);
}

static void skip_blocks(struct kernel *kernel, const struct demands *demands)
{
    struct sampling *sampling = &kernel->sampling;
    uint64_t blocks = (uint64_t)demands->amounts[DEMAND_BLOCKS];
    kernel->started_blocks += blocks;
    kernel->ended_blocks += blocks;
    sampling->skipped_blocks += blocks;
    sampling->skipped_ns += (double)blocks * sampling->waves.ns_per_block;
    demands_add(&sampling->skipped, demands, 1);
}

/* Passes stretches until one must be replayed, and gives whether a later one could still be skipped. The last wave is
 * always replayed, for the kernel's tail. */
static bool pass_stretches(struct gpu *gpu, struct kernel *kernel, uint64_t stretch, bool has_pace)
{
    struct waves *waves = &kernel->sampling.waves;
    struct demands skipped = {0};
    for (uint64_t wave = wave_of(kernel); blocks_left(kernel) >= stretch + wave && functional_begin(gpu);) {
        struct demands next = {0};
        struct pass_plan plan = {.first_block = kernel->started_blocks, .end_block = kernel->started_blocks + stretch};
        bool is_passed = functional_pass(gpu, kernel, plan, &next);
        bool continues = is_passed && continues_phase(gpu, waves, &skipped, &next);
        functional_end(gpu, continues && has_pace);
        if (continues && has_pace) {
            skip_blocks(kernel, &next);
            demands_add(&skipped, &next, 1);
            continue;
        }
        if (!continues) {
            waves->phase = (struct demands){0};
            waves->settled_blocks = max_u64(kernel->started_blocks + wave, FIRST_PACED_WAVE * wave);
        }
        demands_add(&waves->phase, &next, 1);
        return is_passed;
    }
    return false;
}

void waves_mark(struct gpu *gpu, struct kernel *kernel, double now_ns)
{
    struct waves *waves = &kernel->sampling.waves;
    uint64_t wave = wave_of(kernel);
    if (gpu->kernel_count > 1 || !kernel->started_blocks) {
        *waves = (struct waves){.settled_blocks = UINT64_MAX, .last = {.blocks = kernel->started_blocks, .ns = now_ns}};
        kernel->sampling.next_mark_blocks = kernel->started_blocks + wave;
        return;
    }
    struct tally tally = kernel_tally(gpu, kernel);
    struct wave_mark now = {kernel->started_blocks, now_ns, demands_of_tally(gpu->arch, &tally)};
    bool has_pace = measure_pace(gpu, kernel, &now);
    bool begins_phase = waves->base.blocks == now.blocks;
    if (begins_phase && (double)blocks_left(kernel) < LEAST_PAYOFF * least_paced_blocks(kernel))
        return;
    uint64_t stretch = stretch_blocks(kernel);
    if (pass_stretches(gpu, kernel, stretch, has_pace))
        kernel->sampling.next_mark_blocks = kernel->started_blocks + stretch;
    waves->last = now;
    waves->last.blocks = kernel->started_blocks;
}
