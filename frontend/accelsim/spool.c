#include "frontend/accelsim/spool.h"

#include "common/array.h"
#include "common/new_file.h"
#include "common/order.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { READ_BYTES = 32 << 10 };

/* Its values follow it, and then its addresses: all of them, or the first two where they have one stride. */
struct record {
    uint32_t warp, id, mask;
    uint32_t value_count : 3, address_count : 6, is_strided : 1;
};

/* Records sorted by warp: a stretch of the file, or the last ones, which never leave memory. */
struct sorted_run {
    uint64_t offset, end;
    uint8_t *buffer;
    size_t at, filled;
};

struct spool {
    const char *path;
    size_t memory_bytes;
    ARRAY(uint8_t) held;
    ARRAY(uint64_t) keys; /* of each held record: its warp, then its offset */
    bool is_unsorted;
    FILE *file;
    uint64_t file_bytes;
    ARRAY(struct sorted_run) runs;
    size_t current_run;
};

struct spool *spool_create(const char *path, size_t memory_bytes)
{
    struct spool *spool = calloc(1, sizeof *spool);
    if (spool)
        *spool = (struct spool){.path = path, .memory_bytes = memory_bytes};
    return spool;
}

void spool_free(struct spool *spool)
{
    if (!spool)
        return;
    for (size_t i = 0; i < spool->runs.count; i++)
        free(spool->runs.items[i].buffer);
    if (spool->file)
        fclose(spool->file);
    array_free(&spool->held);
    array_free(&spool->keys);
    array_free(&spool->runs);
    free(spool);
}

static size_t address_bytes(struct record record)
{
    return sizeof(uint64_t) * (record.is_strided ? 2 : record.address_count);
}

static size_t value_bytes(struct record record)
{
    return sizeof(uint32_t) * record.value_count;
}

static size_t record_bytes(struct record record)
{
    return sizeof record + value_bytes(record) + address_bytes(record);
}

static struct record record_at(const uint8_t *bytes)
{
    struct record record;
    memcpy(&record, bytes, sizeof record);
    return record;
}

static bool fail_file(const struct spool *spool, struct error *error)
{
    return fail(error, "cannot keep temporary data beside %s: %s; write to a disk with room", spool->path,
                strerror(errno));
}

static bool open_file(struct spool *spool, struct error *error)
{
    int descriptor = spill_file_open(spool->path);
    if (descriptor >= 0 && !(spool->file = fdopen(descriptor, "w")))
        close(descriptor);
    return spool->file || fail_file(spool, error);
}

static bool sort_held(struct spool *spool)
{
    if (!spool->is_unsorted)
        return true;
    uint8_t *sorted = malloc(spool->held.capacity), *to = sorted;
    if (!sorted)
        return false;
    array_sort(&spool->keys, compare_u64s);
    for (size_t i = 0; i < spool->keys.count; i++) {
        const uint8_t *from = spool->held.items + (uint32_t)spool->keys.items[i];
        to = mempcpy(to, from, record_bytes(record_at(from)));
    }
    free(spool->held.items);
    spool->held.items = sorted;
    spool->is_unsorted = false;
    return true;
}

static bool write_run(struct spool *spool, struct error *error)
{
    struct sorted_run run = {.offset = spool->file_bytes, .end = spool->file_bytes + spool->held.count};
    if (!sort_held(spool) || !array_push(&spool->runs, run))
        return fail_out_of_memory(error);
    if (!spool->file && !open_file(spool, error))
        return false;
    if (!fwrite(spool->held.items, spool->held.count, 1, spool->file) || fflush(spool->file))
        return fail_file(spool, error);
    spool->file_bytes = run.end;
    spool->held.count = spool->keys.count = 0;
    return true;
}

static bool has_one_stride(const struct execution *execution)
{
    const uint64_t *addresses = execution->addresses;
    for (unsigned i = 2; i < execution->address_count; i++)
        if (addresses[i] - addresses[i - 1] != addresses[1] - addresses[0])
            return false;
    return execution->address_count > 2;
}

bool spool_add(struct spool *spool, uint32_t warp, const struct execution *execution, struct error *error)
{
    struct record record = {warp,
                            execution->id,
                            execution->mask,
                            execution->value_count,
                            execution->address_count,
                            has_one_stride(execution)};
    size_t bytes = record_bytes(record);
    if (spool->held.count && spool->held.count + bytes > spool->memory_bytes && !write_run(spool, error))
        return false;
    uint64_t key = (uint64_t)warp << 32 | spool->held.count;
    spool->is_unsorted |= spool->keys.count && key < spool->keys.items[spool->keys.count - 1];
    if (!array_reserve(&spool->held, spool->held.count + bytes) || !array_push(&spool->keys, key))
        return fail_out_of_memory(error);
    void *values = mempcpy(spool->held.items + spool->held.count, &record, sizeof record);
    memcpy(mempcpy(values, execution->values, value_bytes(record)), execution->addresses, address_bytes(record));
    spool->held.count += bytes;
    return true;
}

bool spool_rewind(struct spool *spool, struct error *error)
{
    if (!sort_held(spool) ||
        !array_push(&spool->runs, (struct sorted_run){.buffer = spool->held.items, .filled = spool->held.count}))
        return fail_out_of_memory(error);
    spool->held.items = NULL;
    return true;
}

/* Afterwards the buffer holds a whole record, unless the run is used up. */
static bool top_up(struct spool *spool, struct sorted_run *run, struct error *error)
{
    size_t left = run->filled - run->at;
    if (run->offset == run->end || left >= sizeof(struct record) + sizeof(struct execution))
        return true;
    if (!run->buffer && !(run->buffer = malloc(READ_BYTES)))
        return fail_out_of_memory(error);
    memmove(run->buffer, run->buffer + run->at, left);
    size_t bytes = min_u64(READ_BYTES - left, run->end - run->offset);
    if (pread(fileno(spool->file), run->buffer + left, bytes, (off_t)run->offset) != (ssize_t)bytes)
        return fail_file(spool, error);
    run->offset += bytes;
    run->at = 0;
    run->filled = left + bytes;
    return true;
}

static void take_record(struct sorted_run *run, struct execution *execution)
{
    struct record record = record_at(run->buffer + run->at);
    execution->id = record.id;
    execution->mask = record.mask;
    execution->value_count = record.value_count;
    execution->address_count = record.address_count;
    uint64_t *addresses = execution->addresses;
    const uint8_t *values = run->buffer + run->at + sizeof record;
    memcpy(execution->values, values, value_bytes(record));
    memcpy(addresses, values + value_bytes(record), address_bytes(record));
    for (unsigned i = 2; record.is_strided && i < record.address_count; i++)
        addresses[i] = addresses[i - 1] + addresses[1] - addresses[0];
    run->at += record_bytes(record);
}

bool spool_next(struct spool *spool, uint32_t warp, struct execution *execution, bool *is_found, struct error *error)
{
    for (; spool->current_run < spool->runs.count; spool->current_run++) {
        struct sorted_run *run = &spool->runs.items[spool->current_run];
        if (!top_up(spool, run, error))
            return false;
        *is_found = run->at < run->filled && record_at(run->buffer + run->at).warp == warp;
        if (*is_found) {
            take_record(run, execution);
            return true;
        }
    }
    spool->current_run = 0;
    *is_found = false;
    return true;
}
