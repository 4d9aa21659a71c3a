#include "sim/gpu/gpu.h"

#include <math.h>

#define LEAST_STRETCH_NS 2e3
#define STRETCH_SHARE 0.12 /* of the time replayed since the last leap */
#define SLIGHT_LOAD 0.9    /* generous, since the paces show most changes themselves */

#define LEAST_COVER 0.25  /* of the warps' time in a stretch, that runs of a known pace must make up */
#define STEADY_PACE 0.025 /* by which two stretches in a row may differ from their forecasts */
#define CHANGED_PACE 0.05 /* beyond this, the paces so far are out of date */
#define KEPT_SHARE 0.75   /* of their weight, after each stretch */
#define KEPT_AFTER_CHANGE 0.1

#define LASTING_STRETCHES 4 /* a block's lag counts as far as it would outlast this many */
#define LEAST_SLOWNESS 0.1

#define LEAST_LEAP 5    /* stretches; landing disturbs the pace for about one */
#define LONGEST_LEAP 6  /* times the time replayed so far */
#define IDLE_SHARE 0.01 /* of a leap, for which blocks may be at the end of what is known */

/* After a leap. The bounds are wide, since the first blocks to end leave the others more room. */
#define CHECKED_STRETCHES 2
#define SLOWEST_LANDING 1.25
#define FASTEST_LANDING 0.6

struct block_list {
    struct block **items;
    size_t count, capacity;
};

static bool list_blocks(const struct gpu *gpu, struct block_list *blocks)
{
    for (struct sm *sm = gpu->sms; sm < gpu->sms + gpu->sm_count; sm++)
        for (uint32_t i = 0; i < gpu->arch->sm.max_blocks; i++)
            if (!(sm->room.free_blocks >> i & 1) && sm->blocks[i].trace && sm->blocks[i].running_warps &&
                !array_push(blocks, &sm->blocks[i]))
                return false;
    return true;
}

static void add_forecast(struct forecast *sum, struct forecast part, double kept_share, double scale)
{
    sum->expected_cycles = sum->expected_cycles * kept_share + part.expected_cycles * scale;
    sum->actual_cycles = sum->actual_cycles * kept_share + part.actual_cycles;
}

/* By what share the stretch just past was slower than the paces before it said. Infinite if they said too little. */
static double forecast_error(const struct block_list *blocks, double stretch_cycles)
{
    struct forecast all = {0};
    double warp_cycles = 0;
    for (size_t i = 0; i < blocks->count; i++) {
        add_forecast(&all, blocks->items[i]->forecast, 1, 1);
        warp_cycles += blocks->items[i]->running_warps * stretch_cycles;
    }
    bool says_enough = all.expected_cycles > 0 && all.actual_cycles > LEAST_COVER * warp_cycles;
    return says_enough ? all.actual_cycles / all.expected_cycles - 1 : INFINITY;
}

static double lag_of(struct forecast forecast, double scale)
{
    return forecast.expected_cycles > 0 ? forecast.actual_cycles / (forecast.expected_cycles * scale) - 1 : 0;
}

/* How much of a block's lag showed again in the stretch just past. Schedulers that prefer old blocks make it last, and
 * luck in DRAM does not. */
static double lasting_share(const struct block_list *blocks, double error)
{
    double products = 0, squares = 0;
    for (size_t i = 0; i < blocks->count; i++) {
        double earlier = lag_of(blocks->items[i]->lasting_forecast, 1);
        products += earlier * lag_of(blocks->items[i]->forecast, 1 + error);
        squares += earlier * earlier;
    }
    double share = squares > 0 ? fmin(1, fmax(0, products / squares)) : 0;
    return pow(share, LASTING_STRETCHES);
}

/* What all blocks have in common goes into the paces, and the rest is a block's own. */
static void learn(struct kernel *kernel, const struct block_list *blocks, double error)
{
    double kept_share = isfinite(error) && fabs(error) > CHANGED_PACE ? KEPT_AFTER_CHANGE : KEPT_SHARE;
    double share = isfinite(error) ? lasting_share(blocks, error) : 0;
    for (size_t i = 0; i < blocks->count; i++) {
        struct block *block = blocks->items[i];
        if (isfinite(error))
            add_forecast(&block->lasting_forecast, block->forecast, KEPT_SHARE, 1 + error);
        block->slowness = fmax(LEAST_SLOWNESS, 1 + share * lag_of(block->lasting_forecast, 1));
        block->forecast = (struct forecast){0};
    }
    paces_learn(kernel->grid.paces, kept_share);
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* As far as nearly all blocks can go. Negative when memory ran out. */
static double common_horizon_cycles(const struct block_list *blocks, double most_cycles)
{
    double *horizons = malloc((blocks->count + 1) * sizeof *horizons), sum = 0, cycles = 0;
    if (!horizons)
        return -1;
    for (size_t i = 0; i < blocks->count; i++)
        horizons[i] = block_horizon_cycles(blocks->items[i], most_cycles);
    qsort(horizons, blocks->count, sizeof *horizons, compare_doubles);
    for (size_t i = 0;
         i < blocks->count && horizons[i] * (double)i - sum <= IDLE_SHARE * horizons[i] * (double)blocks->count; i++) {
        cycles = horizons[i];
        sum += horizons[i];
    }
    free(horizons);
    return cycles;
}

static void leap_group(void *context, uint32_t index, uint32_t worker)
{
    struct gpu *gpu = context;
    struct sm_group *group = &gpu->groups[index];
    group->has_leapt = false;
    for (struct sm *sm = group->first; sm < group->end; sm++)
        group->has_leapt |= sm_leap(sm, &gpu->workspaces[worker]);
}

/* Blocks of a cluster wait for each other, so it takes many rounds. */
static bool move_warps(struct gpu *gpu, double cycles, struct error *error)
{
    for (struct sm *sm = gpu->sms; sm < gpu->sms + gpu->sm_count; sm++)
        sm_begin_leap(sm, cycles);
    for (bool has_leapt = true; has_leapt;) {
        if (!deliver_messages(gpu, error))
            return false;
        for_each_group(gpu, leap_group);
        has_leapt = false;
        for (uint32_t i = 0; i < gpu->group_count; i++)
            has_leapt |= gpu->groups[i].has_leapt;
    }
    for (struct sm *sm = gpu->sms; sm < gpu->sms + gpu->sm_count; sm++)
        sm_end_leap(sm);
    return true;
}

static bool leap(struct gpu *gpu, struct kernel *kernel, const struct block_list *blocks, double cycles,
                 struct error *error)
{
    struct leaps *leaps = &kernel->leaps;
    if (!move_warps(gpu, cycles, error))
        return false;
    double passed_cycles = 0;
    for (size_t i = 0; i < blocks->count; i++)
        passed_cycles += block_end_leap(blocks->items[i], cycles) / (double)blocks->count;
    for (uint32_t sm = 0; sm < gpu->sm_count; sm++)
        kernel->tally.sm_cycles += kernel->sm_uses[sm].blocks ? (uint64_t)passed_cycles : 0;
    leaps->base_cycle = gpu->quantum.end_cycle;
    leaps->was_steady = false;
    leaps->checks_left = CHECKED_STRETCHES;
    leaps->landing = (struct forecast){0};
    leaps->passed_cycles += passed_cycles;
    leaps->passed_ns += clock_pass_cycles(gpu, passed_cycles, leaps->activity, leaps->activity_cycles);
    return true;
}

static bool leap_to_horizon(struct gpu *gpu, struct kernel *kernel, const struct block_list *blocks,
                            struct error *error)
{
    double replayed_cycles = (double)(gpu->quantum.end_cycle - kernel->first_cycle);
    double horizon_cycles = common_horizon_cycles(blocks, LONGEST_LEAP * replayed_cycles);
    if (horizon_cycles < 0)
        return fail_out_of_memory(error);
    double stretch_cycles = LEAST_STRETCH_NS / gpu->quantum.cycle_ns,
           cycles = horizon_cycles - CHECKED_STRETCHES * stretch_cycles;
    return cycles < LEAST_LEAP * stretch_cycles || leap(gpu, kernel, blocks, cycles, error);
}

bool leap_has_misled(const struct leaps *leaps)
{
    const struct forecast *landing = &leaps->landing;
    return leaps->has_misled || landing->actual_cycles > SLOWEST_LANDING * landing->expected_cycles ||
           landing->actual_cycles < FASTEST_LANDING * landing->expected_cycles;
}

void leaps_note_block(struct leaps *leaps, const struct block *block)
{
    if (leaps->checks_left)
        add_forecast(&leaps->landing, block->forecast, 1,
                     block->slowness > 0 ? block->slowness : 1); /* 0 in a new block */
}

/* A slow run takes many stretches to end, so only those in which some did count. */
static void check_landing(struct leaps *leaps, const struct block_list *blocks)
{
    double earlier_cycles = leaps->landing.actual_cycles;
    for (size_t i = 0; i < blocks->count; i++) {
        leaps_note_block(leaps, blocks->items[i]);
        blocks->items[i]->forecast = (struct forecast){0};
    }
    leaps->checks_left -= leaps->landing.actual_cycles > earlier_cycles;
    leaps->has_misled |= !leaps->checks_left && leap_has_misled(leaps);
}

static bool end_stretch(struct gpu *gpu, struct kernel *kernel, const struct l2_mark *now, struct error *error)
{
    struct leaps *leaps = &kernel->leaps;
    struct block_list blocks = {0};
    bool is_done = list_blocks(gpu, &blocks) || fail_out_of_memory(error);
    if (leaps->checks_left) {
        check_landing(leaps, &blocks);
        array_free(&blocks);
        return is_done;
    }
    double pace_error = forecast_error(&blocks, (double)(gpu->quantum.end_cycle - leaps->mark_cycle));
    bool is_settled = has_settled(gpu->arch, &leaps->first, &leaps->last, now, SLIGHT_LOAD);
    bool is_steady = is_settled && fabs(pace_error) < STEADY_PACE, may_leap = is_steady && leaps->was_steady;
    leaps->was_steady = is_steady;
    learn(kernel, &blocks, pace_error);
    is_done = is_done && (!may_leap || leap_to_horizon(gpu, kernel, &blocks, error));
    array_free(&blocks);
    return is_done;
}

/* The first stretch is the kernel's start, which has no pace. Most kernels end within it. */
static bool mark(struct gpu *gpu, struct kernel *kernel, struct error *error)
{
    struct leaps *leaps = &kernel->leaps;
    uint64_t cycle = gpu->quantum.end_cycle;
    if (gpu->is_lagging && !catch_up(gpu, error))
        return false;
    struct tally tally = kernel_tally(gpu, kernel);
    struct l2_mark now = l2_mark_of(&gpu->interconnect.l2, &tally, ns_at(&gpu->quantum, cycle));
    bool is_done = true;
    if (!leaps->next_mark_cycle) {
        leaps->first = now;
        leaps->base_cycle = cycle;
    } else if (!kernel->grid.paces) {
        kernel->grid.paces = paces_create(kernel->grid.program, gpu->worker_count, cycle);
        is_done = kernel->grid.paces || fail_out_of_memory(error);
    } else {
        is_done = end_stretch(gpu, kernel, &now, error);
    }
    leaps->last = now;
    leaps->mark_cycle = cycle;
    leaps->next_mark_cycle = cycle + (uint64_t)fmax(LEAST_STRETCH_NS / gpu->quantum.cycle_ns,
                                                    STRETCH_SHARE * (double)(cycle - leaps->base_cycle));
    return is_done;
}

bool leap_if_steady(struct gpu *gpu, struct kernel *kernel, struct error *error)
{
    struct leaps *leaps = &kernel->leaps;
    if (kernel->grid.paces) {
        struct activity activity = last_activity(gpu);
        leaps->activity.instructions += activity.instructions;
        leaps->activity.tensor_ticks += activity.tensor_ticks;
        leaps->activity_cycles += (double)(gpu->quantum.end_cycle - leaps->counted_cycle);
    }
    leaps->counted_cycle = gpu->quantum.end_cycle;
    return !kernel->started_blocks || gpu->quantum.end_cycle < leaps->next_mark_cycle || mark(gpu, kernel, error);
}

void leaps_complete_tally(const struct kernel *kernel, const uint64_t *all_traffic, struct tally *tally)
{
    if (kernel->leaps.passed_cycles <= 0)
        return;
    struct tally_growth growth = {.time = (double)tally->passed_warp_cycles / (double)max_u64(1, tally->warp_cycles)};
    for (enum traffic kind = 0; kind < TRAFFIC_COUNT; kind++) {
        uint64_t passed = min_u64(tally->passed_traffic[kind], all_traffic[kind]);
        growth.traffic[kind] = (double)passed / (double)max_u64(1, all_traffic[kind] - passed);
    }
    tally_grow(tally, &growth);
}
