#include "sim/memory/untimed.h"

#include "sim/pages.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool untimed_init(struct untimed_l2 *untimed, struct l2 *real, const struct arch *arch)
{
    struct l2 *twin = &untimed->twin;
    struct l2_undo *undo = &untimed->undo;
    untimed->real = real;
    undo->is_saved = calloc(real->partitions[0].cache.sets, sizeof *undo->is_saved);
    undo->saved_sets = calloc(real->partitions[0].cache.sets, sizeof *undo->saved_sets);
    undo->copies_bytes = cache_storage_bytes(&arch->l2.cache);
    /* The twin is made with lines of its own. It never uses them, so their storage holds the copies. */
    uint8_t *storage = undo->copies = pages_allocate(undo->copies_bytes);
    struct error out_of_memory;
    if (!undo->is_saved || !undo->saved_sets || !storage || !l2_init(twin, arch, &storage, &out_of_memory))
        return false;
    twin->undo = undo;
    twin->queue_ns = INFINITY;        /* so that no slice stands still for DRAM */
    twin->far_latency_ns = -INFINITY; /* so that a copy from another partition has long arrived */
    return true;
}

void untimed_free(struct untimed_l2 *untimed)
{
    l2_free(&untimed->twin);
    free(untimed->undo.is_saved);
    free(untimed->undo.saved_sets);
    pages_free(untimed->undo.copies, untimed->undo.copies_bytes);
}

/* What L2 knows of its lines, beside the sets themselves. */
static void copy_bookkeeping(struct l2 *to, const struct l2 *from)
{
    for (uint32_t i = 0; i < from->partition_count.value; i++)
        to->partitions[i].cache = from->partitions[i].cache;
    memcpy(to->partial.lines, from->partial.lines, from->partial.capacity * sizeof *from->partial.lines);
    to->partial.next = from->partial.next;
}

void untimed_begin(struct untimed_l2 *untimed)
{
    copy_bookkeeping(&untimed->twin, untimed->real);
}

static uint8_t *copy_of(const struct l2 *l2, size_t saved, uint32_t partition)
{
    return l2->undo->copies + (saved * l2->partition_count.value + partition) * l2->partitions[0].cache.set_bytes;
}

void l2_copy_set(const struct l2 *l2, uint32_t set)
{
    struct l2_undo *undo = l2->undo;
    for (uint32_t i = 0; i < l2->partition_count.value; i++) {
        const struct cache *cache = &l2->partitions[i].cache;
        memcpy(copy_of(l2, undo->count, i), cache_tags(cache, set), cache->set_bytes);
    }
    undo->is_saved[set] = true;
    undo->saved_sets[undo->count++] = set;
}

void untimed_flush(struct untimed_l2 *untimed)
{
    struct l2 *twin = &untimed->twin;
    for (uint32_t i = 0; i < untimed->count; i++) {
        if (i + TAGS_AHEAD < untimed->count)
            l2_prefetch_tags(twin, untimed->routes[i + TAGS_AHEAD]);
        if (i + LINES_AHEAD < untimed->count)
            l2_prefetch_lines(twin, untimed->routes[i + LINES_AHEAD], &untimed->requests[i + LINES_AHEAD]);
        l2_save_set(twin, untimed->routes[i].set);
        l2_serve(twin, untimed->routes[i], &untimed->requests[i], 0);
    }
    untimed->count = 0;
}

static void take_busy_time(double *busiest_ns, double *busy_until_ns)
{
    *busiest_ns = fmax(*busiest_ns, *busy_until_ns);
    *busy_until_ns = 0;
}

/* All requests come at time 0, so a unit is busy until the sum of its work. */
struct busiest_units untimed_take_busiest(struct untimed_l2 *untimed)
{
    struct l2 *twin = &untimed->twin;
    struct busiest_units busiest = {0};
    for (uint32_t i = 0; i < twin->partition_count.value; i++) {
        struct l2_partition *partition = &twin->partitions[i];
        take_busy_time(&busiest.link_ns, &partition->link_until_ns);
        for (uint32_t slice = 0; slice < twin->slices_per_partition.value; slice++) {
            take_busy_time(&busiest.slice_ns, &partition->slices[slice].busy_until_ns);
            take_busy_time(&busiest.write_port_ns, &partition->slices[slice].write_until_ns);
        }
    }
    for (uint32_t channel = 0; channel < twin->dram.channel_count.value; channel++)
        take_busy_time(&busiest.channel_ns, &twin->dram.channels[channel].bus_until_ns);
    return busiest;
}

void untimed_end(struct untimed_l2 *untimed, bool is_kept)
{
    const struct l2 *twin = &untimed->twin;
    struct l2_undo *undo = &untimed->undo;
    if (is_kept)
        copy_bookkeeping(untimed->real, twin);
    while (undo->count) {
        uint32_t set = undo->saved_sets[--undo->count];
        undo->is_saved[set] = false;
        for (uint32_t i = 0; !is_kept && i < twin->partition_count.value; i++) {
            const struct cache *cache = &twin->partitions[i].cache;
            memcpy(cache_tags(cache, set), copy_of(twin, undo->count, i), cache->set_bytes);
        }
    }
}
