/* A launch's time also depends on what is in L2, which is mostly the work of the one before. So a repeat is an equal
 * launch after an equal launch, and whatever is replayed has the launch before it replayed too. */
#include "sim/repeats.h"

#include "common/numbers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define WORK_STEP 0.01

struct entry {
    uint64_t key; /* 0 if empty */
    uint32_t operation, replays;
};

struct finder {
    const struct trace_summary *summary;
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

static uint32_t find_in_context(const struct finder *finder, uint32_t index, uint32_t before)
{
    uint64_t before_key = before == NO_OPERATION ? 0 : work_key(finder, before);
    uint64_t key = mix_in(work_key(finder, index), before_key);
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

static bool has_one_stream(const struct trace_summary *summary, const bool *is_kept)
{
    const struct operation *first = NULL;
    for (uint32_t i = 0; i < summary->operation_count; i++) {
        first = is_kept[i] && !first ? &summary->operations[i] : first;
        if (is_kept[i] && summary->operations[i].stream != first->stream)
            return false;
    }
    return true;
}

/* Launches that may overlap with others do not repeat: their times depend on their company. */
static bool runs_alone(const struct operation *operation, const struct operation *before, bool is_one_stream)
{
    return is_one_stream || (before && before->stream == operation->stream);
}

uint32_t *find_repeats(const struct trace_summary *summary, const bool *is_kept, bool is_fast)
{
    struct finder finder = {.summary = summary, .capacity = 6 * (size_t)summary->operation_count + 1};
    uint32_t *repeats = malloc((summary->operation_count + (size_t)1) * sizeof *repeats), before = NO_OPERATION;
    finder.entries = repeats ? calloc(finder.capacity, sizeof *finder.entries) : NULL;
    if (!finder.entries) {
        free(repeats);
        return NULL;
    }
    finder.cheap_instructions = cheap_instructions(summary);
    bool is_one_stream = has_one_stream(summary, is_kept);
    for (uint32_t i = 0; i < summary->operation_count; i++) {
        const struct operation *operation = &summary->operations[i];
        repeats[i] = is_kept[i] ? find_traced_equal(&finder, i) : NO_OPERATION;
        if (!is_kept[i] || operation->launch.untraced_reason || !is_fast)
            continue;
        if (runs_alone(operation, before == NO_OPERATION ? NULL : &summary->operations[before], is_one_stream))
            repeats[i] = find_in_context(&finder, i, before);
        if (repeats[i] == NO_OPERATION && before != NO_OPERATION)
            repeats[before] = NO_OPERATION;
        before = i;
    }
    free(finder.entries);
    return repeats;
}
