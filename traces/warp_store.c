#include "traces/warp_store.h"

#include "common/new_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

enum { GROUP_WARPS = 1 << 15, HELD_BYTES = 32 << 20 };

/* A stretch of the spill file: the previous segment of the same group, then warps. */
struct segment {
    uint64_t offset, bytes;
};

/* A group's warps in order of arrival, each as its index in the group and a section. */
struct log {
    struct sink held;
    struct segment last_spilled;
    uint32_t warp_count;
};

struct warp_store {
    const char *path;
    uint64_t warp_count;
    unsigned block_warps;
    uint32_t group_warps;
    pthread_mutex_t lock;
    size_t held_bytes;
    int spill;
    uint64_t spill_bytes;
    size_t log_count;
    struct log logs[];
};

struct place {
    uint64_t offset;
    uint32_t bytes; /* 0 until the warp is seen */
    bool is_spilled;
};

struct warp_group {
    const struct warp_store *store;
    uint64_t first_warp;
    uint32_t warp_count;
    int spill;
    struct log log;
    ARRAY(struct segment) segments;
    struct sink buffer;
    struct place places[];
};

struct warp_store *warp_store_create(const char *path, uint64_t block_count, unsigned block_warps)
{
    uint32_t group_blocks = GROUP_WARPS / block_warps;
    size_t log_count = divide_up(block_count, group_blocks);
    struct warp_store *store = calloc(1, sizeof *store + log_count * sizeof *store->logs);
    if (store)
        *store = (struct warp_store){.path = path,
                                     .warp_count = block_count * block_warps,
                                     .block_warps = block_warps,
                                     .group_warps = group_blocks * block_warps,
                                     .lock = PTHREAD_MUTEX_INITIALIZER,
                                     .spill = -1,
                                     .log_count = log_count};
    return store;
}

void warp_store_free(struct warp_store *store)
{
    if (!store)
        return;
    for (size_t i = 0; i < store->log_count; i++)
        free(store->logs[i].held.items);
    if (store->spill >= 0)
        close(store->spill);
    free(store);
}

static uint32_t warps_of_group(const struct warp_store *store, size_t group)
{
    return (uint32_t)min_u64(store->group_warps, store->warp_count - (uint64_t)group * store->group_warps);
}

static bool fail_warp(const struct warp_store *store, uint64_t warp_index, const char *fault, struct error *error)
{
    return fail(error, "%s: warp %" PRIu64 " of block %" PRIu64 " was %s; this is a fault in warpclock, so report it",
                store->path, warp_index % store->block_warps, warp_index / store->block_warps, fault);
}

static bool spill_logs(struct warp_store *store, struct error *error)
{
    if (store->spill < 0 && (store->spill = spill_file_open(store->path)) < 0)
        return fail_to_write(error, store->path, errno);
    for (struct log *log = store->logs; log < store->logs + store->log_count; log++) {
        if (log->held.count == 0)
            continue;
        struct segment segment = {store->spill_bytes, sizeof segment + log->held.count};
        if (!write_fully(store->spill, &log->last_spilled, sizeof segment, segment.offset) ||
            !write_fully(store->spill, log->held.items, log->held.count, segment.offset + sizeof segment))
            return fail_to_write(error, store->path, errno);
        log->last_spilled = segment;
        store->spill_bytes += segment.bytes;
        array_free(&log->held);
    }
    store->held_bytes = 0;
    return true;
}

/* Moves the log's contents out of the store. Its count stays, so that a latecomer is noticed. */
static struct warp_group *detach(struct warp_store *store, size_t index)
{
    struct log *log = &store->logs[index];
    uint32_t warp_count = warps_of_group(store, index);
    struct warp_group *group = calloc(1, sizeof *group + warp_count * sizeof *group->places);
    if (!group)
        return NULL;
    *group = (struct warp_group){.store = store,
                                 .first_warp = (uint64_t)index * store->group_warps,
                                 .warp_count = warp_count,
                                 .spill = store->spill,
                                 .log = *log};
    store->held_bytes -= log->held.count;
    log->held = (struct sink){0};
    return group;
}

static bool read_spilled(struct warp_group *group, uint64_t offset, size_t bytes, struct error *error)
{
    if (!array_reserve(&group->buffer, bytes))
        return fail_out_of_memory(error);
    group->buffer.count = bytes;
    return read_fully(group->spill, group->buffer.items, bytes, offset) ||
           fail_to_write(error, group->store->path, errno);
}

static bool place_warps(struct warp_group *group, struct source warps, struct place origin, struct error *error)
{
    const uint8_t *start = warps.at;
    while (source_left(&warps)) {
        uint32_t index = get_at_most(&warps, group->warp_count - 1);
        struct source warp = get_section(&warps);
        if (group->places[index].bytes)
            return fail_warp(group->store, group->first_warp + index, "recorded twice", error);
        group->places[index] = (struct place){origin.offset + (uint64_t)(warp.at - start), (uint32_t)source_left(&warp),
                                              origin.is_spilled};
    }
    return true;
}

/* Finds every warp, and fails unless each is there once. */
static bool index_group(struct warp_group *group, struct error *error)
{
    if (!place_warps(group, source_of(&group->log.held), (struct place){0}, error))
        return false;
    for (struct segment segment = group->log.last_spilled; segment.bytes;) {
        if (!array_push(&group->segments, segment))
            return fail_out_of_memory(error);
        if (!read_spilled(group, segment.offset, segment.bytes, error))
            return false;
        struct place origin = {.offset = segment.offset + sizeof segment, .is_spilled = true};
        struct source warps = source_of(&group->buffer);
        memcpy(&segment, warps.at, sizeof segment);
        warps.at += sizeof segment;
        if (!place_warps(group, warps, origin, error))
            return false;
    }
    array_free(&group->buffer);
    for (uint32_t i = 0; i < group->warp_count; i++)
        if (!group->places[i].bytes)
            return fail_warp(group->store, group->first_warp + i, "never recorded", error);
    return true;
}

static bool add_locked(struct warp_store *store, uint64_t warp_index, const struct sink *warp,
                       struct warp_group **whole, struct error *error)
{
    size_t index = warp_index / store->group_warps;
    struct log *log = &store->logs[index];
    if (log->warp_count == warps_of_group(store, index))
        return fail_warp(store, warp_index, "recorded twice", error);
    size_t bytes_before = log->held.count;
    put_varint(&log->held, warp_index % store->group_warps);
    put_section(&log->held, warp);
    store->held_bytes += log->held.count - bytes_before;
    if (log->held.failed)
        return fail_out_of_memory(error);
    if (++log->warp_count < warps_of_group(store, index))
        return store->held_bytes < HELD_BYTES || spill_logs(store, error);
    *whole = detach(store, index);
    return *whole || fail_out_of_memory(error);
}

bool warp_store_add(struct warp_store *store, uint64_t warp_index, const struct sink *warp, struct warp_group **whole,
                    struct error *error)
{
    *whole = NULL;
    pthread_mutex_lock(&store->lock);
    bool ok = add_locked(store, warp_index, warp, whole, error);
    pthread_mutex_unlock(&store->lock);
    if (!*whole || index_group(*whole, error))
        return ok;
    warp_group_free(*whole);
    *whole = NULL;
    return false;
}

bool warp_store_finish(struct warp_store *store, struct error *error)
{
    for (size_t i = 0; i < store->log_count; i++) {
        if (store->logs[i].warp_count == warps_of_group(store, i))
            continue;
        struct warp_group *group = detach(store, i);
        if (!group)
            return fail_out_of_memory(error);
        bool ok = index_group(group, error);
        warp_group_free(group);
        return ok;
    }
    return true;
}

uint64_t warp_group_first_block(const struct warp_group *group)
{
    return group->first_warp / group->store->block_warps;
}

uint32_t warp_group_block_count(const struct warp_group *group)
{
    return group->warp_count / group->store->block_warps;
}

bool warp_group_read(struct warp_group *group, uint32_t index, struct source *warp, struct error *error)
{
    struct place place = group->places[index];
    if (place.is_spilled && !read_spilled(group, place.offset, place.bytes, error))
        return false;
    const uint8_t *start = place.is_spilled ? group->buffer.items : group->log.held.items + place.offset;
    *warp = (struct source){start, start + place.bytes, false};
    return true;
}

void warp_group_free(struct warp_group *group)
{
    if (!group)
        return;
    /* Gives the disk space back early, where the file system can. */
    for (size_t i = 0; i < group->segments.count; i++)
        (void)fallocate(group->spill, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                        (off_t)group->segments.items[i].offset, (off_t)group->segments.items[i].bytes);
    array_free(&group->segments);
    array_free(&group->buffer);
    array_free(&group->log.held);
    free(group);
}
