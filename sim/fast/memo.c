#include "sim/fast/memo.h"

#include "sim/fast/functional.h"

#include <math.h>
#include <string.h>

enum { KEPT_ORIGINALS = 8 }; /* of one kind */
#define ALIKE_LONGEST_WARP 0.03

/* A replayed launch, and all that its time depended on. */
struct original {
    uint32_t operation;
    uint32_t replays, uses;                 /* of it and of the like originals that it replaced */
    struct demands demands, traced_demands; /* the second lacks the blocks that a cut grid leaves out */
    double latency_ns, time_ns;             /* the first is longer after a kernel of other code */
    struct clock_history clock;
};

struct kind {
    ARRAY(struct original) originals; /* the latest last */
    /* Where a pass was far from its replay, the order of accesses matters, and a pass may leave L2 wrong as well. So
     * launches are then replayed for a while, and for twice as long each time. */
    uint32_t doubts, doubted_launches;
};

struct memo {
    uint32_t operation_count;
    const struct kin *kin;
    struct kind *kinds; /* by kin.kind */
};

struct memo *memo_create(uint32_t operation_count, const struct kin *kin)
{
    struct memo *memo = malloc(sizeof *memo);
    if (!memo)
        return NULL;
    *memo = (struct memo){operation_count, kin, calloc(operation_count + (size_t)1, sizeof *memo->kinds)};
    if (memo->kinds)
        return memo;
    free(memo);
    return NULL;
}

void memo_forget(struct memo *memo)
{
    for (uint32_t i = 0; i < memo->operation_count; i++)
        array_free(&memo->kinds[i].originals);
}

void memo_free(struct memo *memo)
{
    if (!memo)
        return;
    memo_forget(memo);
    free(memo->kinds);
    free(memo);
}

static bool can_stand_for(const struct gpu *gpu, const struct kernel *kernel, const struct original *original,
                          const struct original *launch)
{
    double longest_warp = (double)original->demands.longest_warp;
    return fabs(launch->latency_ns - original->latency_ns) < 1 &&
           clock_difference(gpu, kernel, &launch->clock.start, &original->clock.start) <= ALIKE_TIME &&
           fabs((double)launch->demands.longest_warp - longest_warp) <= ALIKE_LONGEST_WARP * longest_warp &&
           demands_are_alike(gpu->arch, &original->demands, original->time_ns, &launch->demands);
}

static struct original *find_original(struct kind *kind, const struct gpu *gpu, const struct kernel *kernel,
                                      const struct original *launch)
{
    for (size_t i = kind->originals.count; i--;)
        if (can_stand_for(gpu, kernel, &kind->originals.items[i], launch))
            return &kind->originals.items[i];
    return NULL;
}

static bool pass_launch(struct gpu *gpu, const struct kernel *kernel, struct original *launch)
{
    if (!functional_pass(gpu, kernel, (struct pass_plan){.end_block = kernel->block_count}, &launch->traced_demands))
        return false;
    launch->demands = launch->traced_demands;
    return cut_grid_pass_rest(gpu, kernel, &launch->demands);
}

/* `replaced` may be NULL. If memory runs out, the launch only cannot stand for others. */
static void remember(struct kind *kind, struct original launch, struct original *replaced)
{
    launch.replays = replaced ? replaced->replays + 1 : 1;
    launch.uses = replaced ? replaced->uses : 0;
    if (replaced || kind->originals.count == KEPT_ORIGINALS) {
        struct original *gap = replaced ? replaced : kind->originals.items;
        memmove(gap, gap + 1, (size_t)(kind->originals.items + --kind->originals.count - gap) * sizeof *gap);
    }
    (void)array_push(&kind->originals, launch);
}

bool memo_recall(struct memo *memo, struct gpu *gpu, const struct kernel *kernel, struct recalled *recalled)
{
    const struct kin *kin = &memo->kin[kernel->operation];
    struct kind *kind = &memo->kinds[kin->kind];
    if (kind->doubted_launches) {
        kind->doubted_launches--;
        return false;
    }
    if ((kin->is_last_of_kind && !kind->originals.count) || !functional_begin(gpu))
        return false;
    struct original launch = {.operation = kernel->operation,
                              .latency_ns = kernel->first_ns - kernel->start_ns,
                              .clock.start = clock_load_at(gpu, kernel->first_ns)};
    bool is_passed = pass_launch(gpu, kernel, &launch);
    struct original *original = is_passed ? find_original(kind, gpu, kernel, &launch) : NULL;
    bool is_recalled = original && !replay_is_used_up(original->replays, original->uses, original->time_ns);
    functional_end(gpu, is_recalled);
    if (!is_recalled) {
        if (is_passed)
            remember(kind, launch, original);
        return false;
    }
    original->uses++;
    *recalled = (struct recalled){original->operation, launch.demands};
    demands_add(&recalled->change, &original->demands, -1);
    clock_repeat(gpu, &launch.clock.start, &original->clock);
    return true;
}

void memo_correct_counters(const struct recalled *recalled, const struct launch *launch, struct kernel_result *result)
{
    static const struct {
        enum counter counter;
        enum demand demand;
    } pairs[] = {{COUNTER_DRAM_READ_BYTES, DEMAND_DRAM_READ_BYTES},
                 {COUNTER_DRAM_WRITE_BYTES, DEMAND_DRAM_WRITE_BYTES}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        double *bytes = &result->counters[pairs[i].counter];
        *bytes = fmax(0, round(*bytes + recalled->change.amounts[pairs[i].demand]));
    }
    if (launch->weight <= 1)
        result->counters[COUNTER_INSTRUCTIONS] = (double)(result->warp_instructions = launch->warp_instructions);
}

void memo_learn(struct memo *memo, const struct gpu *gpu, const struct kernel *kernel)
{
    struct kind *kind = &memo->kinds[memo->kin[kernel->operation].kind];
    struct original *launch = kind->originals.count ? &kind->originals.items[kind->originals.count - 1] : NULL;
    if (!launch || launch->operation != kernel->operation)
        return;
    double replayed_ns = kernel->end_ns - kernel->first_ns;
    launch->time_ns = replayed_ns + kernel->sampling.skipped_ns;
    launch->clock.end = clock_load_at(gpu, gpu->quantum.start_ns);
    launch->clock.ns = replayed_ns;
    struct demands replayed = demands_of_tally(gpu->arch, &kernel->tally);
    if (kernel->sampling.skipped_blocks)
        demands_add(&replayed, &kernel->sampling.skipped, 1);
    replayed.amounts[DEMAND_BLOCKS] = (double)kernel->block_count;
    if (pass_agrees_with_replay(gpu->arch, &launch->traced_demands, &replayed, launch->time_ns))
        return;
    kind->originals.count--;
    double wrong_bytes = dram_bytes_apart(&launch->traced_demands, &replayed);
    if (dram_busy_ns(gpu->arch, wrong_bytes) > ALIKE_TIME * launch->time_ns)
        kind->doubted_launches = 2U << min_u64(kind->doubts++, 30);
}
