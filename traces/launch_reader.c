/* Hands out a launch's blocks from a few decoded chunks, checking each strand the first time that a block needs it. */
#include "traces/cursor.h"
#include "traces/launch_buffers.h"
#include "traces/operation_record.h"
#include "traces/reader_state.h"

#include <inttypes.h>

enum { CACHED_CHUNKS = 4 };

struct cached_chunk {
    struct chunk_entry entry; /* of no blocks while it is empty */
    uint64_t last_use;
    struct chunk chunk;
};

struct page_check {
    bool is_readable;
    uint64_t instructions; /* 0 until it has been checked as runs */
};

/* What a warp's cursor is made from. That is left to the thread that runs it. */
struct warp_source {
    struct sequence *sequences[STRAND_COUNT];
    uint32_t first_start, start_count;
};

struct block_trace {
    struct cursor_context context;
    struct block_trace *next_idle;
    ARRAY(uint64_t) starts;
    uint64_t *slots;
    uint32_t begun_warps, cleared_warps; /* a bit each; the second since it was allocated */
    struct warp_source sources[LIMIT_BLOCK_WARPS];
    struct warp_cursor cursors[];
};

struct launch_reader {
    const struct record_input *input;
    const struct launch *launch;
    const struct code *code;
    unsigned block_warps;
    struct directory directory;
    struct site_table sites;
    struct pattern *patterns;
    uint32_t pattern_count;

    pthread_mutex_t lock; /* guards the rest */
    struct page_cache pages;
    struct page_check *page_checks;
    struct cached_chunk chunks[CACHED_CHUNKS];
    uint64_t uses;
    struct block_trace *idle_blocks;
    bool failed;
    struct error failure;
};

static bool prepare(struct launch_reader *reader, struct trace *trace, uint32_t index, struct error *error)
{
    if (index >= trace->operations.count || !operation_is_traced(&trace->operations.items[index]))
        return fail(error, "%s: operation %u is not a traced launch; see `warpclock info`", trace->input.path, index);
    pthread_mutex_init(&reader->lock, NULL);
    reader->input = &trace->input;
    reader->launch = &trace->operations.items[index].launch;
    reader->block_warps = warps_of_block(reader->launch->block);
    reader->code = trace_code(trace, reader->launch->code_id, error);
    struct directory *directory = &reader->directory;
    if (!reader->code ||
        !directory_read(directory, reader->input, trace->directory_offsets.items[index], reader->launch, error))
        return false;
    reader->patterns = patterns_read(reader->input, directory->patterns_offset, &reader->pattern_count, error);
    if (!reader->patterns)
        return false;
    reader->page_checks = calloc(directory->page_offsets.count + 1, sizeof *reader->page_checks);
    return (reader->page_checks && site_table_build(&reader->sites, reader->code) &&
            page_cache_init(&reader->pages, reader->input, directory)) ||
           fail_out_of_memory(error);
}

struct launch_reader *launch_open(struct trace *trace, uint32_t operation_index, struct error *error)
{
    struct launch_reader *reader = calloc(1, sizeof *reader);
    if ((reader || fail_out_of_memory(error)) && prepare(reader, trace, operation_index, error))
        return reader;
    launch_close(reader);
    return NULL;
}

void launch_close(struct launch_reader *reader)
{
    if (!reader)
        return;
    while (reader->idle_blocks) {
        struct block_trace *block = reader->idle_blocks;
        reader->idle_blocks = block->next_idle;
        array_free(&block->starts);
        free(block);
    }
    for (unsigned i = 0; i < CACHED_CHUNKS; i++)
        chunk_free(&reader->chunks[i].chunk);
    page_cache_free(&reader->pages);
    free(reader->page_checks);
    free(reader->patterns);
    site_table_free(&reader->sites);
    directory_free(&reader->directory);
    free(reader);
}

static bool report_failure(const struct launch_reader *reader, struct error *error)
{
    if (reader->failed)
        *error = reader->failure;
    return !reader->failed;
}

bool launch_stayed_intact(struct launch_reader *reader, struct error *error)
{
    pthread_mutex_lock(&reader->lock);
    bool ok = report_failure(reader, error);
    pthread_mutex_unlock(&reader->lock);
    return ok;
}

static int compare_block(const void *block_index, const void *chunk_entry)
{
    uint64_t block = *(const uint64_t *)block_index;
    const struct chunk_entry *entry = chunk_entry;
    return (block >= entry->first_block + entry->block_count) - (block < entry->first_block);
}

static bool load_chunk(struct launch_reader *reader, struct cached_chunk *cached, uint64_t block, struct error *error)
{
    const struct directory *directory = &reader->directory;
    const struct chunk_entry *entry = array_search(&directory->chunks, &block, compare_block);
    if (!entry)
        return fail(error, "%s: %s has no block %" PRIu64 "; its last is %" PRIu64, reader->input->path,
                    reader->launch->name, block, dimensions_volume(reader->launch->grid) - 1);
    struct sink content = {0};
    bool ok = record_input_read(reader->input, entry->offset, RECORD_CHUNK, &content, error) &&
              (chunk_decode(&cached->chunk, source_of(&content), entry->block_count * reader->block_warps,
                            reader->block_warps, directory->page_offsets.count) ||
               fail_damaged(error, reader->input, "a malformed chunk"));
    array_free(&content);
    cached->entry = ok ? *entry : (struct chunk_entry){0};
    return ok;
}

static struct cached_chunk *find_chunk(struct launch_reader *reader, uint64_t block, struct error *error)
{
    struct cached_chunk *oldest = reader->chunks;
    for (struct cached_chunk *cached = reader->chunks; cached < reader->chunks + CACHED_CHUNKS; cached++) {
        if (compare_block(&block, &cached->entry) == 0)
            return cached;
        if (cached->last_use < oldest->last_use)
            oldest = cached;
    }
    return load_chunk(reader, oldest, block, error) ? oldest : NULL;
}

static struct span span_of_page(const struct page *page)
{
    return (struct span){page->content.items, array_end(&page->content)};
}

static struct span span_of_tail(const struct sequence *sequence)
{
    return (struct span){sequence->tail, sequence->tail + sequence->tail_bytes};
}

static bool add_runs(const struct launch_reader *reader, struct span runs, uint64_t *instructions, struct error *error)
{
    return (check_runs(runs, reader->code->instruction_count, instructions) &&
            *instructions <= min_u64(LIMIT_WARP_INSTRUCTIONS, reader->launch->warp_instructions)) ||
           fail_damaged(error, reader->input, "a warp leaves its code or outruns its launch");
}

static bool check_page(struct launch_reader *reader, uint32_t number, bool as_runs, struct error *error)
{
    struct page_check *check = &reader->page_checks[number];
    if (as_runs ? check->instructions : check->is_readable)
        return true;
    struct page *page = page_acquire(&reader->pages, number, error);
    if (!page)
        return false;
    uint64_t instructions = 0;
    bool ok = !as_runs || add_runs(reader, span_of_page(page), &instructions, error);
    if (ok)
        *check = (struct page_check){true, instructions};
    page_release(&reader->pages, page);
    return ok;
}

static bool check_sequence(struct launch_reader *reader, struct sequence *sequence, bool as_runs, struct error *error)
{
    sequence->instructions = 0;
    for (uint32_t i = 0; i < sequence->page_count; i++) {
        if (!check_page(reader, sequence->pages[i], as_runs, error))
            return false;
        sequence->instructions += reader->page_checks[sequence->pages[i]].instructions;
    }
    sequence->is_checked = !as_runs || add_runs(reader, span_of_tail(sequence), &sequence->instructions, error);
    return sequence->is_checked;
}

static bool check_rows(struct launch_reader *reader, const struct chunk *chunk, const struct row *rows,
                       struct error *error)
{
    for (const struct row *row = rows; row < rows + reader->block_warps; row++) {
        for (unsigned strand = 0; strand < STRAND_COUNT; strand++) {
            struct sequence *sequence = chunk->sequences[strand].items[row->sequences[strand]];
            if (!sequence->is_checked && !check_sequence(reader, sequence, strand == STRAND_RUNS, error))
                return false;
        }
    }
    return true;
}

static bool add_idle_block(struct launch_reader *reader)
{
    size_t warp_bytes = sizeof(struct warp_cursor) + reader->sites.slot_count * sizeof(uint64_t);
    size_t bytes = round_up(sizeof(struct block_trace) + reader->block_warps * warp_bytes, HOST_LINE_BYTES);
    struct block_trace *block = aligned_alloc(HOST_LINE_BYTES, bytes);
    if (!block)
        return false;
    memset(block, 0, sizeof *block);
    block->context.reader = reader;
    block->context.moved = launch_has_moved_buffers(reader->launch) ? reader->launch : NULL;
    block->context.sites = reader->sites.sites;
    block->context.sites_before = reader->sites.sites_before;
    block->context.patterns = reader->patterns;
    block->context.pattern_count = reader->pattern_count;
    block->slots = (uint64_t *)(block->cursors + reader->block_warps);
    reader->idle_blocks = block;
    return true;
}

/* The block gets its own copy of the starts, so that a long-lived one does not keep a whole chunk in memory. */
static struct block_trace *take_block(struct launch_reader *reader, const struct chunk *chunk, const struct row *rows)
{
    const struct row *last = &rows[reader->block_warps - 1];
    size_t start_count = last->first_start + last->start_count - rows->first_start;
    if (!(reader->idle_blocks || add_idle_block(reader)) ||
        !array_reserve(&reader->idle_blocks->starts, start_count + 1))
        return NULL;
    struct block_trace *block = reader->idle_blocks;
    reader->idle_blocks = block->next_idle;
    block->context.overran = false;
    memcpy(block->starts.items, chunk->starts.items + rows->first_start, start_count * sizeof(uint64_t));
    block->begun_warps = 0;
    for (unsigned warp = 0; warp < reader->block_warps; warp++) {
        struct warp_source *source = &block->sources[warp];
        source->first_start = rows[warp].first_start - rows->first_start;
        source->start_count = rows[warp].start_count;
        for (unsigned strand = 0; strand < STRAND_COUNT; strand++) {
            source->sequences[strand] = chunk->sequences[strand].items[rows[warp].sequences[strand]];
            source->sequences[strand]->users++;
        }
    }
    return block;
}

static struct block_trace *read_block(struct launch_reader *reader, uint64_t block_index, struct error *error)
{
    struct cached_chunk *cached = report_failure(reader, error) ? find_chunk(reader, block_index, error) : NULL;
    if (!cached)
        return NULL;
    cached->last_use = ++reader->uses;
    const struct row *rows = cached->chunk.rows.items + (block_index - cached->entry.first_block) * reader->block_warps;
    if (!check_rows(reader, &cached->chunk, rows, error))
        return NULL;
    struct block_trace *block = take_block(reader, &cached->chunk, rows);
    if (!block)
        (void)fail_out_of_memory(error);
    return block;
}

struct block_trace *launch_read_block(struct launch_reader *reader, uint64_t block_index, struct error *error)
{
    pthread_mutex_lock(&reader->lock);
    struct block_trace *block = read_block(reader, block_index, error);
    pthread_mutex_unlock(&reader->lock);
    return block;
}

static void release_page(struct cursor_context *context, struct strand_place *place)
{
    if (!place->page)
        return;
    page_release(&context->reader->pages, place->page);
    place->page = NULL;
    context->held_pages--;
}

void block_release(struct block_trace *block)
{
    if (!block)
        return;
    struct launch_reader *reader = block->context.reader;
    pthread_mutex_lock(&reader->lock);
    for (uint32_t left = block->begun_warps; left && block->context.held_pages; left &= left - 1)
        for (unsigned strand = 0; strand < STRAND_COUNT; strand++)
            release_page(&block->context, &block->cursors[lowest_bit(left)].places[strand]);
    for (unsigned warp = 0; warp < reader->block_warps; warp++)
        for (unsigned strand = 0; strand < STRAND_COUNT; strand++)
            sequence_release(block->sources[warp].sequences[strand]);
    block->next_idle = reader->idle_blocks;
    reader->idle_blocks = block;
    pthread_mutex_unlock(&reader->lock);
}

static void begin_warp(struct block_trace *block, unsigned warp)
{
    const struct warp_source *source = &block->sources[warp];
    struct warp_cursor *cursor = &block->cursors[warp];
    size_t slot_count = block->context.reader->sites.slot_count;
    cursor->context = &block->context;
    cursor->site = block->context.sites;
    cursor->slots = block->slots + warp * slot_count;
    if (!(block->cleared_warps >> warp & 1))
        memset(cursor->slots, 0, slot_count * sizeof *cursor->slots);
    cursor->active_mask = ALL_LANES;
    cursor->mask_before = cursor->guard_mask = 0;
    cursor->last_surprise = cursor->last_start_address = 0;
    cursor->next_start = block->starts.items + source->first_start;
    cursor->starts_left = (uint16_t)source->start_count;
    cursor->paged_strands = 0;
    for (unsigned strand = 0; strand < STRAND_COUNT; strand++) {
        struct sequence *sequence = source->sequences[strand];
        bool is_all_tail = sequence->page_count == 0;
        cursor->places[strand] = (struct strand_place){sequence, NULL, is_all_tail};
        cursor->paged_strands |= (uint8_t)(!is_all_tail << strand);
        cursor->spans[strand] = is_all_tail ? span_of_tail(sequence) : (struct span){sequence->tail, sequence->tail};
    }
    block->begun_warps |= 1U << warp;
    block->cleared_warps |= 1U << warp;
}

uint64_t block_warp_instructions(const struct block_trace *block, unsigned warp)
{
    return block->sources[warp].sequences[STRAND_RUNS]->instructions;
}

void block_prefetch(const struct block_trace *block)
{
    unsigned warps = block->context.reader->block_warps;
    host_prefetch_bytes(block->sources, warps * sizeof *block->sources);
    host_prefetch_bytes(block->cursors, warps * sizeof *block->cursors);
}

struct warp_cursor *block_warp(struct block_trace *block, unsigned warp)
{
    if (!(block->begun_warps >> warp & 1))
        begin_warp(block, warp);
    return &block->cursors[warp];
}

/* The page may have left memory since its check, and the file may have changed, so runs are checked again. */
static struct page *reread_page(struct launch_reader *reader, uint32_t number, bool as_runs)
{
    bool was_in_memory = reader->pages.pages[number];
    struct page *page = reader->failed ? NULL : page_acquire(&reader->pages, number, &reader->failure);
    uint64_t instructions = 0;
    reader->failed =
        !page || (as_runs && !was_in_memory && !add_runs(reader, span_of_page(page), &instructions, &reader->failure));
    return page;
}

static bool load_next_span(struct cursor_context *context, struct strand_place *place, bool as_runs, struct span *span)
{
    struct launch_reader *reader = context->reader;
    const struct sequence *sequence = place->sequence;
    uint32_t position = place->next_page++;
    pthread_mutex_lock(&reader->lock);
    release_page(context, place);
    place->page = position < sequence->page_count ? reread_page(reader, sequence->pages[position], as_runs) : NULL;
    context->held_pages += place->page != NULL;
    bool ok = !reader->failed;
    pthread_mutex_unlock(&reader->lock);
    *span = place->page && ok ? span_of_page(place->page) : span_of_tail(sequence);
    if (!ok)
        span->end = span->at;
    return ok;
}

bool cursor_turn_page(struct warp_cursor *cursor, enum strand strand)
{
    struct strand_place *place = &cursor->places[strand];
    struct span *span = &cursor->spans[strand];
    while (place->next_page <= place->sequence->page_count &&
           load_next_span(cursor->context, place, strand == STRAND_RUNS, span))
        if (span->at < span->end)
            return true;
    return false;
}
