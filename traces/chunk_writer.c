#include "traces/chunk_writer.h"

#include "traces/prediction.h"

enum { FULL_BYTES = 2 << 20, FULL_STARTS = 1 << 20, BUCKETS = 1 << 13, PREDICTOR_CHANGE_BYTES = 3 };

/* Numbers that are mostly 0, or the last other one again, or its negative. */
struct token_sink {
    struct sink bytes;
    uint64_t zeros, last;
};

struct sequence_entry {
    size_t offset, bytes;
    uint32_t last_row;
};

struct sequence_table {
    struct sink lengths, bytes;
    ARRAY(struct sequence_entry) entries;
    uint32_t buckets[BUCKETS]; /* a number plus 1. One that lost its bucket is simply stored again */
};

struct chunk_writer {
    uint32_t block_warps, grid_row_warps, grid_plane_warps;
    struct sequence_table tables[STRAND_COUNT];
    struct token_sink headers, residuals;
    ARRAY(struct row) rows;
    ARRAY(uint64_t) starts;
    bool failed;
};

struct chunk_writer *chunk_writer_create(struct dimensions grid, unsigned block_warps)
{
    struct chunk_writer *chunk = calloc(1, sizeof *chunk);
    if (chunk) {
        chunk->block_warps = block_warps;
        chunk->grid_row_warps = (uint32_t)min_u64((uint64_t)grid.x * block_warps, LIMIT_CHUNK_WARPS);
        chunk->grid_plane_warps = (uint32_t)min_u64((uint64_t)grid.y * chunk->grid_row_warps, LIMIT_CHUNK_WARPS);
    }
    return chunk;
}

void chunk_writer_free(struct chunk_writer *chunk)
{
    if (!chunk)
        return;
    for (struct sequence_table *table = chunk->tables; table < chunk->tables + STRAND_COUNT; table++) {
        array_free(&table->lengths);
        array_free(&table->bytes);
        array_free(&table->entries);
    }
    array_free(&chunk->headers.bytes);
    array_free(&chunk->residuals.bytes);
    array_free(&chunk->rows);
    array_free(&chunk->starts);
    free(chunk);
}

static void flush_zeros(struct token_sink *tokens)
{
    if (tokens->zeros == 1) {
        put_byte(&tokens->bytes, 0);
    } else if (tokens->zeros) {
        put_byte(&tokens->bytes, TOKEN_ZEROS);
        put_varint(&tokens->bytes, tokens->zeros - 1);
    }
    tokens->zeros = 0;
}

static void put_token(struct token_sink *tokens, uint64_t value)
{
    if (value == 0) {
        tokens->zeros++;
        return;
    }
    flush_zeros(tokens);
    uint8_t *at = sink_room(&tokens->bytes, SCALED_BYTES);
    if (value == tokens->last || value == 0 - tokens->last)
        put_byte(&tokens->bytes, value == tokens->last ? TOKEN_SAME : TOKEN_NEGATED);
    else if (at)
        sink_commit(&tokens->bytes, store_scaled(at, value));
    tokens->last = value;
}

static bool sequence_equals(const struct sequence_table *table, uint32_t number, struct source sequence)
{
    if (number >= table->entries.count)
        return false;
    const struct sequence_entry *entry = &table->entries.items[number];
    return entry->bytes == source_left(&sequence) &&
           memcmp(table->bytes.items + entry->offset, sequence.at, entry->bytes) == 0;
}

/* `number` comes in as the reference row's. */
static bool put_sequence(struct chunk_writer *chunk, struct sequence_table *table, struct source sequence,
                         uint32_t *number)
{
    if (sequence_equals(table, *number, sequence)) {
        put_token(&chunk->headers, SEQUENCE_SAME);
        return true;
    }
    size_t bytes = source_left(&sequence);
    uint32_t *bucket = &table->buckets[hash_bytes(sequence.at, bytes) % BUCKETS];
    if (sequence_equals(table, *bucket - 1, sequence)) {
        *number = *bucket - 1;
        put_token(&chunk->headers, SEQUENCE_FIRST_OLD + *number);
        return true;
    }
    *number = (uint32_t)table->entries.count;
    *bucket = *number + 1;
    struct sequence_entry entry = {table->bytes.count, bytes, (uint32_t)chunk->rows.count};
    put_token(&chunk->headers, SEQUENCE_NEW);
    put_varint(&table->lengths, bytes);
    put_bytes(&table->bytes, sequence.at, bytes);
    return !table->bytes.failed && array_push(&table->entries, entry);
}

static uint64_t residual(const struct chunk_writer *chunk, const struct row *row, struct predictor predictor,
                         uint32_t position)
{
    const uint64_t *starts = chunk->starts.items;
    return starts[row->first_start + position] - predict_start(row, predictor, starts, position);
}

/* About the bytes that the row's residuals would take. Counting stops at `limit`. */
static unsigned cost_bytes(const struct chunk_writer *chunk, const struct row *row, struct predictor predictor,
                           unsigned limit)
{
    unsigned bytes = 0;
    uint64_t last = 0;
    for (uint32_t i = 0; i < row->start_count && bytes < limit; i++) {
        uint64_t value = residual(chunk, row, predictor, i);
        if (value == 0)
            continue;
        bytes += value == last || value == 0 - last ? 1 : 1 + scaled_length(scaled_head(value));
        last = value;
    }
    return bytes;
}

/* `alike` is the distance to the last warp with the same forms, whose starts line up with this one's. */
static struct predictor choose_predictor(const struct chunk_writer *chunk, const struct row *row, uint32_t alike)
{
    struct predictor best = row->predictor;
    unsigned best_bytes = cost_bytes(chunk, row, best, UINT32_MAX);
    if (best_bytes == 0)
        return best;
    /* A perfect predictor is worth the change, since later blocks inherit it. */
    best_bytes = best_bytes > PREDICTOR_CHANGE_BYTES ? best_bytes - PREDICTOR_CHANGE_BYTES : 1;
    uint32_t block = chunk->block_warps;
    uint32_t above = chunk->grid_row_warps;
    uint32_t behind = chunk->grid_plane_warps;
    const struct predictor candidates[] = {
        {block, 1}, {block, above}, {block, block}, {above, above}, {above, 1}, {block, behind},    {1, 1},
        {1, 2},     {1, 4},         {block, 4},     {alike, alike}, {alike, 1}, {block, 2 * block}, {block, 8 * block},
        {block, 0}, {1, 0},         {alike, 0},     {above, 0},
    };
    for (size_t i = 0; i < COUNT_OF(candidates) && best_bytes; i++) {
        if (!predictor_fits(candidates[i], chunk->rows.count))
            continue;
        unsigned bytes = cost_bytes(chunk, row, candidates[i], best_bytes);
        if (bytes < best_bytes) {
            best = candidates[i];
            best_bytes = bytes;
        }
    }
    return best;
}

static bool add_row(struct chunk_writer *chunk, struct source warp)
{
    uint32_t index = (uint32_t)chunk->rows.count;
    if (!array_reserve(&chunk->rows, (size_t)index + 1))
        return false;
    const struct row reference = reference_row(chunk->rows.items, index, chunk->block_warps);
    struct row *row = &chunk->rows.items[index];
    *row = reference;
    for (unsigned strand = 0; strand < STRAND_COUNT; strand++)
        if (!put_sequence(chunk, &chunk->tables[strand], get_section(&warp), &row->sequences[strand]))
            return false;
    row->first_start = (uint32_t)chunk->starts.count;
    row->start_count = (uint32_t)(source_left(&warp) / sizeof(uint64_t));
    if (!array_reserve(&chunk->starts, chunk->starts.count + row->start_count + 1))
        return false;
    memcpy(chunk->starts.items + row->first_start, warp.at, source_left(&warp));
    chunk->starts.count += row->start_count;

    struct sequence_entry *forms = &chunk->tables[STRAND_FORMS].entries.items[row->sequences[STRAND_FORMS]];
    row->predictor = choose_predictor(chunk, row, index - forms->last_row);
    forms->last_row = index;
    put_token(&chunk->headers, (uint64_t)row->start_count - reference.start_count);
    put_token(&chunk->headers, (uint64_t)row->predictor.near - reference.predictor.near);
    put_token(&chunk->headers, (uint64_t)row->predictor.far - reference.predictor.far);
    for (uint32_t i = 0; i < row->start_count; i++)
        put_token(&chunk->residuals, residual(chunk, row, row->predictor, i));
    chunk->rows.count++;
    return true;
}

void chunk_writer_add(struct chunk_writer *chunk, struct source warp)
{
    chunk->failed = chunk->failed || !add_row(chunk, warp);
}

bool chunk_writer_is_full(const struct chunk_writer *chunk)
{
    size_t bytes = chunk->residuals.bytes.count;
    for (unsigned strand = 0; strand < STRAND_COUNT; strand++)
        bytes += chunk->tables[strand].bytes.count;
    return bytes >= FULL_BYTES || chunk->starts.count >= FULL_STARTS;
}

void chunk_writer_finish(struct chunk_writer *chunk, struct sink *content)
{
    flush_zeros(&chunk->headers);
    flush_zeros(&chunk->residuals);
    put_section(content, &chunk->headers.bytes);
    put_section(content, &chunk->residuals.bytes);
    for (unsigned strand = 0; strand < STRAND_COUNT; strand++) {
        put_section(content, &chunk->tables[strand].lengths);
        put_section(content, &chunk->tables[strand].bytes);
    }
    content->failed |= chunk->failed;
}
