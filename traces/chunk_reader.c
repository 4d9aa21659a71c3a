#include "traces/chunk_reader.h"

struct token_source {
    struct source bytes;
    uint64_t zeros, last;
};

struct decoder {
    struct token_source headers, residuals;
    struct source lengths[STRAND_COUNT], sequences[STRAND_COUNT];
    size_t page_count;
    unsigned block_warps;
};

static uint64_t get_stored_token(struct token_source *tokens)
{
    struct source *bytes = &tokens->bytes;
    unsigned head = get_byte(bytes);
    if (head == TOKEN_ZEROS)
        tokens->zeros = get_varint(bytes);
    if (head == TOKEN_ZEROS || head == 0)
        return 0;
    if (head == TOKEN_NEGATED) {
        tokens->last = 0 - tokens->last;
    } else if (head != TOKEN_SAME) {
        bytes->failed |= scaled_length(head) > min_u64(source_left(bytes), sizeof(uint64_t));
        tokens->last = bytes->failed ? 0 : load_scaled_body(&bytes->at, head);
    }
    return tokens->last;
}

static inline uint64_t get_token(struct token_source *tokens)
{
    if (!tokens->zeros)
        return get_stored_token(tokens);
    tokens->zeros--;
    return 0;
}

static struct sequence *decode_sequence(struct source bytes, size_t launch_pages)
{
    uint32_t page_count = get_at_most(&bytes, source_left(&bytes));
    struct sequence *sequence =
        malloc(sizeof *sequence + page_count * sizeof(uint32_t) + source_left(&bytes) + ITEM_BYTES);
    if (!sequence)
        return NULL;
    uint8_t *tail = (uint8_t *)(sequence->pages + page_count);
    *sequence = (struct sequence){.users = 1, .tail = tail, .page_count = page_count};
    uint64_t page = 0;
    for (uint32_t i = 0; i < page_count; i++) {
        page += unzigzag(get_varint(&bytes));
        bytes.failed |= page >= launch_pages;
        sequence->pages[i] = (uint32_t)page;
    }
    if (bytes.failed || source_left(&bytes) > LIMIT_PAGE_BYTES) {
        free(sequence);
        return NULL;
    }
    sequence->tail_bytes = (uint32_t)source_left(&bytes);
    memcpy(tail, bytes.at, sequence->tail_bytes);
    memset(tail + sequence->tail_bytes, 0, ITEM_BYTES);
    return sequence;
}

static bool add_sequence(struct chunk *chunk, struct decoder *decoder, unsigned strand)
{
    uint64_t length = get_varint(&decoder->lengths[strand]);
    const uint8_t *bytes = get_bytes(&decoder->sequences[strand], length);
    struct sequence *sequence =
        bytes ? decode_sequence((struct source){bytes, bytes + length, false}, decoder->page_count) : NULL;
    if (sequence && array_push(&chunk->sequences[strand], sequence))
        return true;
    free(sequence);
    return false;
}

/* `row` comes in as the reference row. */
static bool decode_header(struct chunk *chunk, struct decoder *decoder, struct row *row)
{
    for (unsigned strand = 0; strand < STRAND_COUNT; strand++) {
        uint64_t token = get_token(&decoder->headers);
        if (token == SEQUENCE_NEW) {
            row->sequences[strand] = (uint32_t)chunk->sequences[strand].count;
            if (!add_sequence(chunk, decoder, strand))
                return false;
        } else if (token != SEQUENCE_SAME) {
            row->sequences[strand] = (uint32_t)(token - SEQUENCE_FIRST_OLD);
        }
        if (row->sequences[strand] >= chunk->sequences[strand].count)
            return false;
    }
    row->first_start = (uint32_t)chunk->starts.count;
    row->start_count += (uint32_t)get_token(&decoder->headers);
    row->predictor.near += (uint32_t)get_token(&decoder->headers);
    row->predictor.far += (uint32_t)get_token(&decoder->headers);
    return row->start_count <= LIMIT_WARP_STARTS && row->first_start + row->start_count <= LIMIT_CHUNK_STARTS &&
           predictor_fits(row->predictor, chunk->rows.count);
}

static bool decode_row(struct chunk *chunk, struct decoder *decoder)
{
    struct row *row = &chunk->rows.items[chunk->rows.count];
    *row = reference_row(chunk->rows.items, chunk->rows.count, decoder->block_warps);
    if (!decode_header(chunk, decoder, row) ||
        !array_reserve(&chunk->starts, chunk->starts.count + row->start_count + 1))
        return false;
    uint64_t *starts = chunk->starts.items;
    for (uint32_t i = 0; i < row->start_count; i++)
        starts[row->first_start + i] = predict_start(row, row->predictor, starts, i) + get_token(&decoder->residuals);
    chunk->starts.count += row->start_count;
    chunk->rows.count++;
    return true;
}

static void clear(struct chunk *chunk)
{
    for (unsigned strand = 0; strand < STRAND_COUNT; strand++)
        while (chunk->sequences[strand].count)
            sequence_release(chunk->sequences[strand].items[--chunk->sequences[strand].count]);
    chunk->rows.count = chunk->starts.count = 0;
}

static bool is_used_up(const struct token_source *tokens)
{
    return !tokens->bytes.failed && !tokens->zeros && !source_left(&tokens->bytes);
}

bool chunk_decode(struct chunk *chunk, struct source content, uint32_t warp_count, unsigned block_warps,
                  size_t page_count)
{
    clear(chunk);
    struct decoder decoder = {.page_count = page_count, .block_warps = block_warps};
    decoder.headers.bytes = get_section(&content);
    decoder.residuals.bytes = get_section(&content);
    for (unsigned strand = 0; strand < STRAND_COUNT; strand++) {
        decoder.lengths[strand] = get_section(&content);
        decoder.sequences[strand] = get_section(&content);
    }
    if (content.failed || !array_reserve(&chunk->rows, warp_count))
        return false;
    while (chunk->rows.count < warp_count)
        if (!decode_row(chunk, &decoder))
            return false;
    return is_used_up(&decoder.headers) && is_used_up(&decoder.residuals);
}

void chunk_free(struct chunk *chunk)
{
    clear(chunk);
    for (unsigned strand = 0; strand < STRAND_COUNT; strand++)
        array_free(&chunk->sequences[strand]);
    array_free(&chunk->rows);
    array_free(&chunk->starts);
}
