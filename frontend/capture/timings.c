/* Reads the timing files of a session, keeps the region, and pairs timings with a trace's operations. */
#include "frontend/capture/timings.h"

#include "common/names.h"
#include "common/numbers.h"
#include "common/order.h"
#include "frontend/capture/settings.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { MAX_NAME_BYTES = 1 << 20, TIMING_TAKEN = TIMING_STOP + 1 };

static int by_call(const void *left, const void *right)
{
    const struct timing_record *a = left, *b = right;
    if (a->call != b->call)
        return a->call < b->call ? -1 : 1;
    return ORDER(a->start_ns, b->start_ns);
}

/* A killed process may leave half a record, which ends the file. */
static bool read_records(struct timings *timings, FILE *file)
{
    struct timing timing;
    while (fread(&timing.record, sizeof timing.record, 1, file) == 1 && timing.record.name_bytes < MAX_NAME_BYTES) {
        timing.name = calloc(timing.record.name_bytes + 1, 1);
        if (!timing.name || !array_push(&timings->list, timing)) {
            free(timing.name);
            return false;
        }
        if (fread(timing.name, 1, timing.record.name_bytes, file) != timing.record.name_bytes) {
            free(timings->list.items[--timings->list.count].name);
            break;
        }
    }
    return true;
}

static void keep_region(struct timings *timings, size_t first, const struct name_filter *filter, bool is_open)
{
    size_t kept = first;
    uint32_t region = 0;
    for (size_t i = first; i < timings->list.count; i++) {
        struct timing timing = timings->list.items[i];
        uint32_t kind = timing.record.kind;
        region += kind == TIMING_START && !is_open;
        timing.region = region;
        if (kind == TIMING_START || kind == TIMING_STOP)
            is_open = kind == TIMING_START;
        if (is_open && (kind == TIMING_COPY || (kind == TIMING_KERNEL && name_filter_keeps(filter, timing.name)))) {
            timings->list.items[kept++] = timing;
            timings->kernel_count += kind == TIMING_KERNEL;
        } else {
            free(timing.name);
        }
    }
    timings->list.count = kept;
}

static bool read_process(struct timings *timings, const char *path, const struct name_filter *filter, bool is_open,
                         struct error *error)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return fail(error, "cannot read %s: %s; run again", path, strerror(errno));
    size_t first = timings->list.count;
    bool done = read_records(timings, file);
    fclose(file);
    if (timings->list.count > first)
        qsort(timings->list.items + first, timings->list.count - first, sizeof(struct timing), by_call);
    keep_region(timings, first, filter, is_open);
    return done || fail_out_of_memory(error);
}

static void count_from_earliest(struct timings *timings)
{
    uint64_t earliest_ns = UINT64_MAX;
    for (size_t i = 0; i < timings->list.count; i++)
        earliest_ns = min_u64(earliest_ns, timings->list.items[i].record.start_ns);
    for (size_t i = 0; i < timings->list.count; i++)
        timings->list.items[i].record.start_ns -= earliest_ns;
}

bool timings_read(struct timings *timings, const struct session *session, const struct session_options *options,
                  struct error *error)
{
    struct name_filter filter = {0};
    *timings = (struct timings){0};
    if (!name_filter_compile(&filter, options->kernel_pattern, error))
        return false;
    glob_t files;
    session_files(session, SUFFIX_TIMINGS, &files);
    bool done = true;
    for (size_t i = 0; done && i < files.gl_pathc; i++)
        done = read_process(timings, files.gl_pathv[i], &filter, !options->waits_for_start, error);
    globfree(&files);
    name_filter_free(&filter);
    count_from_earliest(timings);
    if (!done)
        timings_free(timings);
    return done;
}

void timings_free(struct timings *timings)
{
    for (size_t i = 0; i < timings->list.count; i++)
        free(timings->list.items[i].name);
    array_free(&timings->list);
}

/* Of a sampled launch's grid, only the size is known. */
static bool has_grid(const struct launch *launch, struct dimensions grid)
{
    if (launch->weight == 1)
        return memcmp(&grid, &launch->grid, sizeof grid) == 0;
    return (double)dimensions_volume(grid) / (double)dimensions_volume(launch->grid) == launch->weight;
}

static bool describes(const struct timing *timing, const struct operation *operation)
{
    const struct timing_record *record = &timing->record;
    const struct launch *launch = &operation->launch;
    if (operation->kind == OPERATION_COPY)
        return record->kind == TIMING_COPY && record->copy_kind == operation->copy.kind &&
               record->bytes == operation->copy.bytes;
    return operation->kind == OPERATION_LAUNCH && record->kind == TIMING_KERNEL && has_grid(launch, record->grid) &&
           memcmp(&record->block, &launch->block, sizeof launch->block) == 0 && strcmp(timing->name, launch->name) == 0;
}

bool timings_take(struct timings *timings, const struct operation *operation, size_t *start, double *duration_ns)
{
    struct timing *items = timings->list.items;
    while (*start < timings->list.count && items[*start].record.kind == TIMING_TAKEN)
        ++*start;
    for (size_t i = *start; i < timings->list.count; i++) {
        if (describes(&items[i], operation)) {
            items[i].record.kind = TIMING_TAKEN;
            *duration_ns = (double)items[i].record.duration_ns;
            return true;
        }
    }
    return false;
}
