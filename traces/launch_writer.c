/* Collects a launch's pages and warps. The thread that completes a group of blocks codes and compresses it. */
#include "common/order.h"
#include "traces/chunk_writer.h"
#include "traces/code_record.h"
#include "traces/operation_record.h"
#include "traces/writer_state.h"

struct launch_writer *launch_writer_begin(struct trace_writer *writer, const struct code *code, struct dimensions grid,
                                          struct dimensions block, struct error *error)
{
    uint32_t culprit;
    const char *fault = launch_shape_fault(grid, block);
    if (!fault)
        fault = code_fault(code, &culprit);
    if (fault) {
        error_set(error, "cannot trace %s: it has %s; leave it out or make it smaller",
                  code->name ? code->name : "a kernel", fault);
        return NULL;
    }
    struct launch_writer *launch = calloc(1, sizeof *launch);
    if (launch) {
        launch->writer = writer;
        launch->code = code;
        launch->grid = grid;
        launch->block = block;
        pthread_mutex_init(&launch->lock, NULL);
        launch->patterns = pattern_table_create();
        launch->warps = warp_store_create(writer->path, dimensions_volume(grid), warps_of_block(block));
        launch->dud = recorder_create(launch);
        if (launch->patterns && launch->warps && launch->dud && site_table_build(&launch->sites, code))
            return launch;
    }
    launch_writer_discard(launch);
    (void)fail_out_of_memory(error);
    return NULL;
}

void launch_writer_discard(struct launch_writer *launch)
{
    if (!launch)
        return;
    for (size_t i = 0; i < launch->recorders.count; i++)
        recorder_free(launch->recorders.items[i]);
    recorder_free(launch->dud);
    array_free(&launch->recorders);
    array_free(&launch->idle_recorders);
    directory_free(&launch->directory);
    warp_store_free(launch->warps);
    pattern_table_free(launch->patterns);
    site_table_free(&launch->sites);
    free(launch);
}

void launch_writer_fail(struct launch_writer *launch, const struct error *error)
{
    pthread_mutex_lock(&launch->lock);
    if (!launch->failed)
        launch->failure = *error;
    launch->failed = true;
    pthread_mutex_unlock(&launch->lock);
}

static bool fail_too_large(const struct launch_writer *launch, struct error *error)
{
    return fail(error, "%s: the trace of %s would pass the format's limit of about 32 GB; trace a smaller problem",
                launch->writer->path, launch->code->name);
}

/* The caller holds the lock. */
static bool number_page(struct launch_writer *launch, uint64_t offset, uint32_t *number, struct error *error)
{
    struct directory *directory = &launch->directory;
    uint32_t *bucket = &launch->page_buckets[mix_bits(offset) % PAGE_BUCKETS];
    if (!*bucket || directory->page_offsets.items[*bucket - 1] != offset) {
        if (directory->page_offsets.count == LIMIT_PAGES)
            return fail_too_large(launch, error);
        if (!array_push(&directory->page_offsets, offset))
            return fail_out_of_memory(error);
        *bucket = (uint32_t)directory->page_offsets.count;
    }
    *number = *bucket - 1;
    return true;
}

bool launch_writer_add_page(struct launch_writer *launch, const struct sink *page, uint32_t *number)
{
    struct error error;
    uint64_t offset;
    bool ok = record_output_share(&launch->writer->output, RECORD_PAGE, page, &offset, &error);
    if (ok) {
        pthread_mutex_lock(&launch->lock);
        ok = number_page(launch, offset, number, &error);
        pthread_mutex_unlock(&launch->lock);
    }
    if (!ok)
        launch_writer_fail(launch, &error);
    return ok;
}

/* Takes blocks from `*block` on, and leaves it at the first one not taken. */
static bool fill_chunk(struct chunk_writer *chunk, struct warp_group *group, unsigned block_warps, uint32_t *block,
                       struct error *error)
{
    for (; *block < warp_group_block_count(group) && !chunk_writer_is_full(chunk); ++*block) {
        for (unsigned i = 0; i < block_warps; i++) {
            struct source warp;
            if (!warp_group_read(group, *block * block_warps + i, &warp, error))
                return false;
            chunk_writer_add(chunk, warp);
        }
    }
    return true;
}

static bool list_chunk(struct launch_writer *launch, struct chunk_entry entry, struct error *error)
{
    pthread_mutex_lock(&launch->lock);
    bool ok = (launch->directory.chunks.count < LIMIT_PAGES || fail_too_large(launch, error)) &&
              (array_push(&launch->directory.chunks, entry) || fail_out_of_memory(error));
    pthread_mutex_unlock(&launch->lock);
    return ok;
}

static bool write_chunk(struct launch_writer *launch, struct warp_group *group, uint32_t *block, struct error *error)
{
    unsigned block_warps = warps_of_block(launch->block);
    struct chunk_writer *chunk = chunk_writer_create(launch->grid, block_warps);
    if (!chunk)
        return fail_out_of_memory(error);
    uint32_t first = *block;
    bool ok = fill_chunk(chunk, group, block_warps, block, error);
    struct sink content = {0};
    chunk_writer_finish(chunk, &content);
    chunk_writer_free(chunk);
    struct chunk_entry entry = {.first_block = warp_group_first_block(group) + first, .block_count = *block - first};
    ok = ok && record_output_share(&launch->writer->output, RECORD_CHUNK, &content, &entry.offset, error) &&
         list_chunk(launch, entry, error);
    array_free(&content);
    return ok;
}

void launch_writer_add_warp(struct launch_writer *launch, uint64_t warp_index, const struct sink *warp)
{
    struct error error;
    struct warp_group *group;
    bool ok = warp_store_add(launch->warps, warp_index, warp, &group, &error);
    for (uint32_t block = 0; ok && group && block < warp_group_block_count(group);)
        ok = write_chunk(launch, group, &block, &error);
    warp_group_free(group);
    if (!ok)
        launch_writer_fail(launch, &error);
}

static int compare_chunks(const void *a, const void *b)
{
    uint64_t first = ((const struct chunk_entry *)a)->first_block;
    uint64_t second = ((const struct chunk_entry *)b)->first_block;
    return ORDER(first, second);
}

static bool finish(struct launch_writer *launch, struct operation operation, struct error *error)
{
    if (launch->failed) {
        *error = launch->failure;
        return false;
    }
    if (!warp_store_finish(launch->warps, error))
        return false;
    struct record_output *output = &launch->writer->output;
    struct directory *directory = &launch->directory;
    array_sort(&directory->chunks, compare_chunks);
    operation.kind = OPERATION_LAUNCH;
    operation.launch.untraced_reason = NULL;
    operation.launch.grid = launch->grid;
    operation.launch.block = launch->block;
    operation.launch.warp_instructions = launch->warp_instructions;
    uint64_t offset;
    return pattern_table_write(launch->patterns, output, &directory->patterns_offset, error) &&
           directory_write(directory, output, &offset, error) &&
           writer_add_operation(launch->writer, &operation, offset, error);
}

bool launch_writer_end(struct launch_writer *launch, const struct operation *operation, struct error *error)
{
    bool ok = finish(launch, *operation, error);
    launch_writer_discard(launch);
    return ok;
}
