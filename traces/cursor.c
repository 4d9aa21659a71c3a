/* Decodes a warp's strands. Runs were checked when the block was read, and every byte string decodes to some
 * operands, so nothing here can fail. */
#include "traces/cursor.h"

#include "traces/lanes.h"
#include "traces/launch_buffers.h"

enum { WORDS_AHEAD = HOST_LINE_BYTES / sizeof(uint64_t) };

bool check_runs(struct span runs, uint32_t code_instructions, uint64_t *instructions)
{
    while (runs.at < runs.end) {
        uint64_t first = load_varint(&runs.at);
        uint64_t packed = load_varint(&runs.at);
        uint64_t count = packed >> RUN_MASK_BITS;
        if (first >= code_instructions || count == 0 || count > code_instructions - first)
            return false;
        if (packed % (1U << RUN_MASK_BITS) == RUN_MASK_GIVEN)
            runs.at += sizeof(uint32_t);
        *instructions += count;
    }
    return runs.at == runs.end;
}

static inline bool has_item(struct warp_cursor *cursor, enum strand strand)
{
    return __builtin_expect(cursor->spans[strand].at < cursor->spans[strand].end, true) ||
           (cursor->paged_strands >> strand & 1 && cursor_turn_page(cursor, strand));
}

bool cursor_next_run(struct warp_cursor *cursor, struct run *run)
{
    if (!has_item(cursor, STRAND_RUNS))
        return false;
    const uint8_t *at = cursor->spans[STRAND_RUNS].at;
    uint32_t first = (uint32_t)load_varint(&at);
    uint32_t packed = (uint32_t)load_varint(&at);
    enum run_mask kind = (enum run_mask)(packed % (1U << RUN_MASK_BITS));
    if (kind != RUN_MASK_SAME) {
        uint32_t mask = kind == RUN_MASK_ALL ? ALL_LANES : cursor->active_mask ^ cursor->mask_before;
        cursor->mask_before = cursor->active_mask;
        cursor->active_mask = kind == RUN_MASK_GIVEN ? load_word(&at) : mask;
    }
    cursor->spans[STRAND_RUNS].at = at;
    cursor->site = cursor->context->sites + cursor->context->sites_before[first];
    *run = (struct run){first, packed >> RUN_MASK_BITS, cursor->active_mask};
    return true;
}

/* Where the next item of a strand lies. The caller moves it on. */
static inline const uint8_t **next_item(struct warp_cursor *cursor, enum strand strand)
{
    static const uint8_t zeros[ITEM_BYTES];
    if (!has_item(cursor, strand)) {
        cursor->spans[strand] = (struct span){zeros, zeros};
        cursor->context->overran = true;
    }
    return &cursor->spans[strand].at;
}

static uint32_t next_mask(struct warp_cursor *cursor)
{
    return load_word(next_item(cursor, STRAND_SURPRISES));
}

static uint64_t next_surprise(struct warp_cursor *cursor)
{
    const uint8_t **at = next_item(cursor, STRAND_SURPRISES);
    unsigned head = *(*at)++;
    return load_scaled_body(at, head);
}

static inline uint64_t next_start(struct warp_cursor *cursor, bool is_address)
{
    if (!cursor->starts_left) {
        cursor->context->overran = true;
        return 0;
    }
    uint64_t start = *cursor->next_start++;
    cursor->starts_left--;
    if (!is_address)
        return start;
    cursor->last_start_address += start;
    return cursor->last_start_address;
}

static inline uint64_t take_step(struct warp_cursor *cursor, const uint8_t **at, uint64_t *slot, bool is_address)
{
    unsigned head = *(*at)++;
    if (scaled_length(head) < STEP_SURPRISE) {
        *slot += load_scaled_body(at, head);
    } else if (head == STEP_START) {
        *slot = next_start(cursor, is_address);
    } else if (head == STEP_ABSOLUTE) {
        *slot = next_surprise(cursor);
    } else {
        if (head == STEP_SURPRISE)
            cursor->last_surprise = next_surprise(cursor);
        *slot += cursor->last_surprise;
    }
    return *slot;
}

static const struct lane_pattern *mask_pattern(struct lane_pattern *recent, const struct lane_pattern *whole,
                                               uint32_t mask)
{
    uint64_t id = (uint64_t)mask << 32 | whole->id;
    struct lane_pattern *masked = &recent[mix_bits(id) % MASKED_PATTERNS];
    if (masked->id == id)
        return masked;
    *masked = (struct lane_pattern){.id = id};
    uint64_t first = (uint64_t)whole->offsets_bytes[lowest_bit(mask)];
    for (; mask; mask &= mask - 1)
        masked->offsets_bytes[lowest_bit(mask)] = (int64_t)((uint64_t)whole->offsets_bytes[lowest_bit(mask)] - first);
    return masked;
}

/* Everything but a stored pattern on exactly its own lanes. `addresses->base` comes in as the anchor. */
static void derive_pattern(struct warp_cursor *cursor, uint64_t number, unsigned set, struct address_set *addresses)
{
    struct cursor_context *context = cursor->context;
    if (number == PATTERN_INLINE) {
        struct lane_pattern *pattern = &context->inline_patterns[set];
        addresses->base += lanes_load(next_item(cursor, STRAND_LANES), addresses->mask, pattern->offsets_bytes);
        addresses->pattern = pattern;
    } else if (number == PATTERN_UNIFORM || number >= context->pattern_count) {
        context->overran |= number != PATTERN_UNIFORM;
        addresses->pattern = &context->patterns[PATTERN_UNIFORM].lanes;
    } else {
        const struct lane_pattern *whole = &context->patterns[number].lanes;
        addresses->base += (uint64_t)whole->offsets_bytes[lowest_bit(addresses->mask)];
        addresses->pattern = mask_pattern(context->masked_patterns[set], whole, addresses->mask);
    }
}

static inline uint32_t take_guard(struct warp_cursor *cursor, unsigned head)
{
    enum guard_mask kind = (enum guard_mask)(head % (1U << GUARD_BITS));
    if (kind == GUARD_ACTIVE)
        return cursor->active_mask;
    if (kind == GUARD_GIVEN)
        cursor->guard_mask = next_mask(cursor);
    return kind == GUARD_NONE ? 0 : cursor->guard_mask & cursor->active_mask;
}

void cursor_next_operands(struct warp_cursor *cursor, struct operands *operands)
{
    const struct cursor_context *context = cursor->context;
    const struct site site = *cursor->site++;
    const uint8_t *at = *next_item(cursor, STRAND_FORMS);
    unsigned head = *at++;
    uint32_t mask = take_guard(cursor, head);
    operands->mask = mask;
    uint64_t *slot = cursor->slots + site.first_slot;
    host_prefetch(slot + WORDS_AHEAD);
    host_prefetch(cursor->next_start + WORDS_AHEAD);
    for (unsigned set = 0; mask && set < site.address_set_count; set++, slot++) {
        struct address_set *addresses = &operands->addresses[set];
        uint32_t set_mask = head >> (GUARD_BITS + set) & 1 ? next_mask(cursor) & mask : mask;
        uint64_t number = set_mask ? load_varint(&at) : PATTERN_UNIFORM;
        addresses->mask = set_mask;
        addresses->base = set_mask ? take_step(cursor, &at, slot, true) : 0;
        if (number < context->pattern_count && context->patterns[number].mask == set_mask)
            addresses->pattern = &context->patterns[number].lanes;
        else
            derive_pattern(cursor, number, set, addresses);
        if (__builtin_expect(context->moved != NULL, false))
            addresses->base = launch_own_address(context->moved, addresses->base);
    }
    for (unsigned i = 0; mask && i < site.value_count; i++, slot++)
        operands->values[i] = (uint32_t)take_step(cursor, &at, slot, false);
    cursor->spans[STRAND_FORMS].at = at;
}

void cursor_prefetch(const struct warp_cursor *cursor)
{
    host_prefetch_bytes(cursor, offsetof(struct warp_cursor, places));
}

void cursor_prefetch_operands(const struct warp_cursor *cursor)
{
    host_prefetch(cursor->context);
    host_prefetch(cursor->slots + cursor->site->first_slot);
    host_prefetch(cursor->spans[STRAND_FORMS].at);
    if (cursor->starts_left)
        host_prefetch(cursor->next_start);
}

bool cursor_is_used_up(struct warp_cursor *cursor)
{
    for (unsigned strand = 0; strand < STRAND_COUNT; strand++)
        if (cursor->spans[strand].at != cursor->spans[strand].end || cursor_turn_page(cursor, (enum strand)strand))
            return false;
    return !cursor->starts_left && !cursor->context->overran;
}
