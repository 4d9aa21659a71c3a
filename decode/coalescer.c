#include "decode/coalescer.h"

#include "common/bits.h"
#include "decode/bank_conflicts.h"
#include "decode/sectors.h"

enum { MATRIX_ROW_BYTES = 16, FILTER_SLOTS = 256, VECTOR_LINES = 16 };

typedef uint32_t line_vector __attribute__((vector_size(VECTOR_LINES * sizeof(uint32_t))));

/* The access's entry for a line, which is added if it is new. `filter` remembers by hash where a line was put, so
 * that only a clash needs a search. */
static inline struct coalesced_line *line_at(struct coalesced *coalesced, uint8_t *filter, int64_t distance_lines)
{
    uint8_t *place = &filter[(uint64_t)distance_lines * UINT64_C(0x9e3779b97f4a7c15) >> 56];
    for (unsigned i = *place; i > 0; i--)
        if (coalesced->lines[i - 1].distance_lines == distance_lines)
            return &coalesced->lines[i - 1];
    coalesced->lines[coalesced->line_count] = (struct coalesced_line){.distance_lines = distance_lines};
    *place = (uint8_t)++coalesced->line_count;
    return &coalesced->lines[coalesced->line_count - 1];
}

static void gather_global_lines(struct coalesced *coalesced, const struct lanes *lanes)
{
    uint8_t filter[FILTER_SLOTS] = {0};
    FOR_EACH_BIT (lane, lanes->mask) {
        uint64_t bytes = lanes->bytes[lane] & ~(uint64_t)(lanes->access_bytes - 1);
        struct coalesced_line *line = line_at(coalesced, filter, (int64_t)(bytes - bytes % LINE_BYTES) / LINE_BYTES);
        line->words |= words_of_range(bytes % LINE_BYTES, lanes->access_bytes);
    }
}

/* Local memory is interleaved: a line holds the same word of all 32 lanes. */
static void gather_local_lines(struct coalesced *coalesced, const struct lanes *lanes)
{
    uint8_t filter[FILTER_SLOTS] = {0};
    FOR_EACH_BIT (lane, lanes->mask) {
        int64_t word = (int64_t)(lanes->bytes[lane] & ~(uint64_t)(WORD_BYTES - 1)) / WORD_BYTES;
        for (int64_t i = 0; i < (int64_t)divide_up(lanes->access_bytes, WORD_BYTES); i++)
            line_at(coalesced, filter, word + i)->words |= 1U << lane;
    }
}

/* Lanes on one word take turns; the other words of their sector go along. */
static void count_atomic_operations(struct coalesced *coalesced, const struct lanes *lanes)
{
    for (struct coalesced_line *line = coalesced->lines; line < coalesced->lines + coalesced->line_count; line++) {
        uint8_t uses[LINE_BYTES / WORD_BYTES] = {0}, turns[LINE_SECTORS] = {0};
        FOR_EACH_BIT (lane, lanes->mask) {
            uint64_t offset_bytes = lanes->bytes[lane] - (uint64_t)line->distance_lines * LINE_BYTES;
            if (offset_bytes < LINE_BYTES && ++uses[offset_bytes / WORD_BYTES] > turns[offset_bytes / SECTOR_BYTES])
                turns[offset_bytes / SECTOR_BYTES]++;
        }
        line->operations = (uint8_t)(turns[0] + turns[1] + turns[2] + turns[3]);
    }
}

static void find_lines(struct coalesced *coalesced, const struct lanes *lanes, enum access_kind kind)
{
    if (kind == ACCESS_LOCAL)
        gather_local_lines(coalesced, lanes);
    else
        gather_global_lines(coalesced, lanes);
    for (struct coalesced_line *line = coalesced->lines; line < coalesced->lines + coalesced->line_count; line++) {
        line->sectors = sectors_touched(line->words);
        coalesced->sector_count += (uint16_t)count_bits(line->sectors);
    }
    if (kind == ACCESS_GLOBAL_ATOMIC)
        count_atomic_operations(coalesced, lanes);
}

/* A pass looks up one line in each bank of tags. The bank comes from folding the line's number by exclusive or,
 * which the host does for many lines at once. */
static void count_tag_passes(struct coalesced *coalesced, uint32_t tag_banks)
{
    uint8_t depths[WARP_LANES] = {0};
    unsigned bits = 0; /* of a bank's number */
    while (1U << bits < tag_banks)
        bits++;
    uint8_t deepest = 0;
    for (unsigned first = 0; first < coalesced->line_count; first += VECTOR_LINES) {
        unsigned count = (unsigned)min_u64(VECTOR_LINES, coalesced->line_count - first);
        line_vector folded = {0};
        for (unsigned i = 0; i < count; i++)
            folded[i] = (uint32_t)coalesced->lines[first + i].distance_lines;
        for (unsigned shift = bits; shift && shift < 32; shift *= 2)
            folded ^= folded >> shift;
        for (unsigned i = 0; i < count; i++) {
            unsigned bank = folded[i] & ((1U << bits) - 1);
            deepest = (uint8_t)max_u64(deepest, ++depths[bank < tag_banks ? bank : bank - tag_banks]);
        }
    }
    coalesced->tag_passes = deepest;
}

static void work_out(struct coalesced *coalesced, const struct lane_pattern *pattern, const struct coalescer *config)
{
    const struct coalesced_key *key = &coalesced->key;
    struct lanes lanes = {.mask = key->mask, .access_bytes = key->access_bytes, .banks = config->banks};
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        lanes.bytes[lane] = key->base_bytes + (uint64_t)pattern->offsets_bytes[lane];
    if (key->kind == ACCESS_MATRIX) {
        lanes.mask &= (uint32_t)((UINT64_C(1) << 8 * key->access_bytes) - 1);
        lanes.access_bytes = MATRIX_ROW_BYTES;
    }
    if (key->kind == ACCESS_CONSTANT) { /* one address at a time */
        lanes.banks = 1;
        lanes.access_bytes = WORD_BYTES;
    }
    coalesced->passes = coalesced->ideal_passes = coalesced->line_count = coalesced->sector_count =
        coalesced->tag_passes = 0;
    if (key->kind == ACCESS_GLOBAL || key->kind == ACCESS_GLOBAL_ATOMIC || key->kind == ACCESS_LOCAL)
        find_lines(coalesced, &lanes, key->kind);
    count_tag_passes(coalesced, config->tag_banks);
    if (key->kind == ACCESS_LOCAL)
        coalesced->passes = coalesced->ideal_passes = (uint16_t)divide_up(lanes.access_bytes, WORD_BYTES);
    else
        count_bank_passes(coalesced, &lanes, key->kind);
}

static bool same_key(const struct coalesced_key *a, const struct coalesced_key *b)
{
    return a->pattern_id == b->pattern_id && a->launch == b->launch && a->mask == b->mask && a->kind == b->kind &&
           a->access_bytes == b->access_bytes && a->base_bytes == b->base_bytes;
}

const struct coalesced *coalesce(struct coalescer *coalescer, uint64_t launch, const struct address_set *addresses,
                                 enum access_kind kind, unsigned access_bytes)
{
    /* A kept answer serves any base address that lies alike within its line. For shared memory, within its word will
     * do, since moving all lanes by whole words only renames the banks. */
    bool has_lines = kind == ACCESS_GLOBAL || kind == ACCESS_GLOBAL_ATOMIC;
    uint8_t base_bytes = addresses->base % (has_lines ? LINE_BYTES : WORD_BYTES);
    struct coalesced_key key = {addresses->pattern->id, launch,    addresses->mask, (uint8_t)kind,
                                (uint8_t)access_bytes,  base_bytes};
    struct coalesced *coalesced = &coalescer->scratch;
    if (key.pattern_id) {
        uint64_t rest = (uint64_t)key.mask << 24 | (uint64_t)kind << 16 | access_bytes << 8 | base_bytes;
        coalesced = &coalescer->kept[mix_bits(key.pattern_id * UINT64_C(0x9e3779b97f4a7c15) + rest) % KEPT_ANSWERS];
        if (same_key(&coalesced->key, &key))
            return coalesced;
    }
    coalesced->key = key;
    work_out(coalesced, addresses->pattern, coalescer);
    return coalesced;
}
