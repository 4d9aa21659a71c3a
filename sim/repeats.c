/* A launch's time also depends on what is in L2, which is mostly the work of the one before. So a repeat is an equal
 * launch after an equal launch, and whatever is replayed has the launch before it replayed too. */
#include "sim/repeats.h"

#include "common/numbers.h"
#include "sim/glimpse.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define WORK_STEP 0.01
#define GLIMPSE_STEP 0.25
enum { RECENT_LAUNCHES = 4 };

struct entry {
    uint64_t key; /* 0 if empty */
    uint32_t operation, replays;
};

struct finder {
    struct trace *trace;
    const struct trace_summary *summary;
    struct footprints *footprints;
    uint64_t recent_places[RECENT_LAUNCHES], launches; /* a ring, and its count */
    uint64_t last_key;
    struct entry *entries;
    size_t capacity;
    uint64_t cheap_instructions;
};

static uint64_t mix_in(uint64_t key, uint64_t value)
{
    return mix_bits(key * UINT64_C(0x100000001b3) + value) | 1;
}

/* What is known even of a launch that was not traced. */
static uint64_t shape_key(const struct launch *launch)
{
    uint64_t key = mix_in(launch->shared_bytes, dimensions_volume(launch->block));
    for (const char *letter = launch->name; *letter; letter++)
        key = mix_in(key, (uint8_t)*letter);
    return mix_in(mix_in(key, dimensions_volume(launch->cluster)),
                  (uint64_t)((double)dimensions_volume(launch->grid) * launch->weight + 0.5));
}

static struct entry *entry_for(const struct finder *finder, uint64_t key)
{
    size_t index = key / 2 % finder->capacity;
    while (finder->entries[index].key && finder->entries[index].key != key)
        index = (index + 1) % finder->capacity;
    return &finder->entries[index];
}

/* Launches of one code and shape get one key if their instruction counts are within a step of the first such. Polling
 * loops make the counts vary a little. */
static uint64_t work_key(const struct finder *finder, uint32_t index)
{
    const struct operation *operations = finder->summary->operations;
    const struct launch *launch = &operations[index].launch;
    uint64_t kind = mix_in(shape_key(launch), launch->code_id);
    double instructions = (double)launch->warp_instructions + 1;
    uint64_t step = (uint64_t)(log(instructions) / WORK_STEP) + 1;
    for (uint64_t near = step - 1; near <= step + 1; near++) {
        const struct entry *entry = entry_for(finder, mix_in(kind, near));
        if (entry->key && fabs((double)operations[entry->operation].launch.warp_instructions + 1 - instructions) <=
                              WORK_STEP * instructions)
            return entry->key;
    }
    uint64_t key = mix_in(kind, step);
    *entry_for(finder, key) = (struct entry){key, index, 0};
    return key;
}

static bool glimpse_launch(const struct finder *finder, uint32_t index, struct glimpse *glimpse)
{
    const struct launch *launch = &finder->summary->operations[index].launch;
    struct error ignored; /* such a launch is replayed, which says why */
    struct glimpse_source source = {launch_open(finder->trace, index, &ignored), launch,
                                    trace_code(finder->trace, launch->code_id, &ignored), finder->footprints,
                                    index + UINT64_C(1)};
    bool is_read = source.reader && glimpse_blocks(&source, 0, dimensions_volume(launch->grid), glimpse);
    launch_close(source.reader);
    return is_read;
}

/* Tells apart launches whose accesses cost more or spread wider, and those that go where a recent one went. */
static uint64_t access_key(struct finder *finder, uint32_t index)
{
    struct glimpse glimpse;
    if (!glimpse_launch(finder, index, &glimpse))
        return mix_in(UINT64_MAX, index);
    bool is_recent = false;
    for (unsigned i = 0; i < RECENT_LAUNCHES; i++)
        is_recent |= finder->recent_places[i] == glimpse.places;
    finder->recent_places[finder->launches++ % RECENT_LAUNCHES] = glimpse.places;
    return mix_in(mix_in(is_recent, (uint64_t)(log1p(glimpse.cost) / GLIMPSE_STEP)),
                  (uint64_t)(log1p(glimpse.lines) / (2 * GLIMPSE_STEP)));
}

static uint32_t find_traced_equal(const struct finder *finder, uint32_t index)
{
    const struct launch *launch = &finder->summary->operations[index].launch;
    struct entry *entry = entry_for(finder, shape_key(launch));
    if (!launch->untraced_reason)
        *entry = (struct entry){shape_key(launch), index, 1};
    return launch->untraced_reason && entry->key && !strcmp(launch->untraced_reason, REPEATED_LAUNCH) ? entry->operation
                                                                                                      : NO_OPERATION;
}

/* A loop's first turn may find the caches cold. Where that is cheap, the second is replayed too and stands for the
 * rest. */
static uint32_t replays_of(const struct finder *finder, uint32_t index, uint32_t before)
{
    const struct operation *operations = finder->summary->operations;
    uint64_t instructions = operations[index].launch.warp_instructions +
                            (before == NO_OPERATION ? 0 : operations[before].launch.warp_instructions);
    return instructions <= finder->cheap_instructions ? 2 : 1;
}

static uint32_t find_in_context(struct finder *finder, uint32_t index, uint32_t before)
{
    uint64_t own_key = mix_in(work_key(finder, index), access_key(finder, index));
    uint64_t key = mix_in(own_key, finder->last_key);
    finder->last_key = own_key;
    struct entry *entry = entry_for(finder, key);
    if (entry->replays >= replays_of(finder, index, before))
        return entry->operation;
    *entry = (struct entry){key, index, entry->replays + 1};
    return NO_OPERATION;
}

static uint64_t cheap_instructions(const struct trace_summary *summary)
{
    enum { SHORT_TRACE_INSTRUCTIONS = 100000000, CHEAP_PARTS = 400, CHEAP_INSTRUCTIONS = 1500000 };
    uint64_t instructions = 0;
    for (uint32_t i = 0; i < summary->operation_count; i++)
        instructions += summary->operations[i].launch.warp_instructions;
    return instructions < SHORT_TRACE_INSTRUCTIONS ? instructions
                                                   : min_u64(instructions / CHEAP_PARTS, CHEAP_INSTRUCTIONS);
}

static void match_launches(struct finder *finder, const bool *is_kept, bool is_fast, uint32_t *repeats)
{
    uint32_t before = NO_OPERATION;
    for (uint32_t i = 0; i < finder->summary->operation_count; i++) {
        repeats[i] = is_kept[i] ? find_traced_equal(finder, i) : NO_OPERATION;
        if (!is_kept[i] || finder->summary->operations[i].launch.untraced_reason || !is_fast)
            continue;
        repeats[i] = find_in_context(finder, i, before);
        if (repeats[i] == NO_OPERATION && before != NO_OPERATION)
            repeats[before] = NO_OPERATION;
        before = i;
    }
}

uint32_t *find_repeats(struct trace *trace, const bool *is_kept, bool is_fast)
{
    const struct trace_summary *summary = trace_summary(trace);
    struct finder finder = {.trace = trace,
                            .summary = summary,
                            .footprints = calloc(1, sizeof *finder.footprints),
                            .capacity = 6 * (size_t)summary->operation_count + 1,
                            .cheap_instructions = cheap_instructions(summary)};
    finder.entries = calloc(finder.capacity, sizeof *finder.entries);
    uint32_t *repeats =
        finder.entries && finder.footprints ? malloc((summary->operation_count + (size_t)1) * sizeof *repeats) : NULL;
    if (repeats) {
        finder.footprints->banks = WARP_LANES;
        finder.footprints->tag_banks = 1;
        match_launches(&finder, is_kept, is_fast, repeats);
    }
    free(finder.entries);
    free(finder.footprints);
    return repeats;
}
