#include "sim/repeats.h"

#include "common/numbers.h"
#include "common/order.h"

#include <stdlib.h>
#include <string.h>

#define KIND_SPREAD 0.01 /* of the instructions; polling loops make their count vary a little */

/* Sorting these brings together the launches that share a key. */
struct keyed_launch {
    uint64_t key, rank;
    uint32_t operation;
};

struct launch_list {
    struct keyed_launch *items;
    size_t count;
};

static uint64_t mix_in(uint64_t key, uint64_t value)
{
    return mix_bits(key * UINT64_C(0x100000001b3) + value);
}

static int compare_launches(const void *first, const void *second)
{
    const struct keyed_launch *a = first, *b = second;
    if (a->key != b->key)
        return ORDER(a->key, b->key);
    return a->rank != b->rank ? ORDER(a->rank, b->rank) : ORDER(a->operation, b->operation);
}

static size_t end_of_key(struct launch_list list, size_t first)
{
    size_t end = first;
    while (end < list.count && list.items[end].key == list.items[first].key)
        end++;
    return end;
}

/* What is known even of a launch that was not traced. */
static uint64_t shape_key(const struct operation *operation)
{
    const struct launch *launch = &operation->launch;
    uint64_t key = mix_in(mix_in(operation->device, launch->shared_bytes), dimensions_volume(launch->block));
    for (const char *letter = launch->name; *letter; letter++)
        key = mix_in(key, (uint8_t)*letter);
    return mix_in(mix_in(key, dimensions_volume(launch->cluster)),
                  (uint64_t)((double)dimensions_volume(launch->grid) * launch->weight + 0.5));
}

/* A repeat stands for the latest traced launch of its shape. */
static void find_originals(const struct operation *operations, struct launch_list list, struct kin *kin)
{
    for (size_t i = 0; i < list.count; i++)
        list.items[i].key = shape_key(&operations[list.items[i].operation]);
    qsort(list.items, list.count, sizeof *list.items, compare_launches);
    const struct keyed_launch *traced = NULL;
    for (const struct keyed_launch *item = list.items; item < list.items + list.count; item++) {
        const char *reason = operations[item->operation].launch.untraced_reason;
        if (!reason)
            traced = item;
        else if (traced && traced->key == item->key && !strcmp(reason, REPEATED_LAUNCH))
            kin[item->operation].original = traced->operation;
    }
}

/* Gives the end of the kind that begins at `first`. */
static size_t mark_kind(struct launch_list list, size_t first, struct kin *kin)
{
    const struct keyed_launch *least = &list.items[first];
    uint32_t last = least->operation;
    size_t end = first;
    for (; end < list.count && list.items[end].key == least->key &&
           (double)list.items[end].rank <= (1 + KIND_SPREAD) * (double)least->rank;
         end++) {
        kin[list.items[end].operation].kind = least->operation;
        last = (uint32_t)max_u64(last, list.items[end].operation);
    }
    kin[last].is_last_of_kind = true;
    return end;
}

/* The items come with their shapes' keys. */
static void find_kinds(const struct operation *operations, struct launch_list list, struct kin *kin)
{
    for (struct keyed_launch *item = list.items; item < list.items + list.count; item++) {
        const struct launch *launch = &operations[item->operation].launch;
        uint64_t parts[] = {launch->untraced_reason != NULL,
                            launch->code_id,
                            launch->distinct,
                            launch->flags,
                            launch->registers_per_thread,
                            (uint64_t)launch->carveout_percent,
                            dimensions_volume(launch->grid)};
        for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
            item->key = mix_in(item->key, parts[i]);
        item->rank = launch->warp_instructions;
    }
    qsort(list.items, list.count, sizeof *list.items, compare_launches);
    for (size_t first = 0; first < list.count;)
        first = mark_kind(list, first, kin);
}

static void find_only_streams(const struct operation *operations, struct launch_list list, struct kin *kin)
{
    for (struct keyed_launch *item = list.items; item < list.items + list.count; item++) {
        item->key = operations[item->operation].device;
        item->rank = operations[item->operation].stream;
    }
    qsort(list.items, list.count, sizeof *list.items, compare_launches);
    for (size_t first = 0, end; first < list.count; first = end) {
        end = end_of_key(list, first);
        for (size_t i = first; i < end; i++)
            kin[list.items[i].operation].has_only_stream = list.items[first].rank == list.items[end - 1].rank;
    }
}

struct kin *find_kin(const struct trace_summary *summary, const bool *is_kept)
{
    struct kin *kin = calloc(summary->operation_count + (size_t)1, sizeof *kin);
    struct launch_list list = {kin ? calloc(summary->operation_count + (size_t)1, sizeof *list.items) : NULL, 0};
    if (!list.items) {
        free(kin);
        return NULL;
    }
    for (uint32_t i = 0; i < summary->operation_count; i++) {
        kin[i].original = NO_OPERATION;
        if (is_kept[i])
            list.items[list.count++].operation = i;
    }
    find_originals(summary->operations, list, kin);
    find_kinds(summary->operations, list, kin);
    find_only_streams(summary->operations, list, kin);
    free(list.items);
    return kin;
}
