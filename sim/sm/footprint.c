#include "sim/sm/footprint.h"

#include "sim/memory/cache.h"

enum { MAX_BANKS = 64, MATRIX_ROW_BYTES = 16, FILTER_SLOTS = 256, VECTOR_LINES = 16 };

typedef uint32_t line_vector __attribute__((vector_size(VECTOR_LINES * sizeof(uint32_t))));

/* One warp's access, with addresses counted from its base's line. They wrap below it, which no step minds. */
struct lanes {
    uint64_t bytes[WARP_LANES];
    uint32_t mask;
    unsigned access_bytes, banks;
};

/* A pass serves one word in each bank. Lanes that want the same word share it, unless `serializes`. */
static unsigned group_passes(const struct lanes *lanes, uint32_t group, bool serializes)
{
    unsigned word_bytes = (unsigned)max_u64(lanes->access_bytes, WORD_BYTES);
    unsigned shift = lowest_bit(word_bytes), banks = (unsigned)max_u64(1, lanes->banks * WORD_BYTES >> shift);
    bool is_power_of_two = !(banks & (banks - 1));
    uint8_t depths[MAX_BANKS] = {0};
    uint32_t words[MAX_BANKS][WARP_LANES];
    unsigned passes = 0;
    for (; group; group &= group - 1) {
        uint32_t word = (uint32_t)(lanes->bytes[lowest_bit(group)] >> shift);
        unsigned bank = is_power_of_two ? word & (banks - 1) : word % banks, depth = serializes ? depths[bank] : 0;
        while (depth < depths[bank] && words[bank][depth] != word)
            depth++;
        if (depth == depths[bank])
            words[bank][depths[bank]++] = word;
        passes = depth >= passes ? depth + 1 : passes;
    }
    return passes;
}

static bool pairs_with(const struct lanes *lanes, unsigned distance)
{
    for (uint32_t left = lanes->mask; left; left &= left - 1) {
        unsigned lane = lowest_bit(left), partner = lane ^ distance;
        if (lanes->mask >> partner & 1 && lanes->bytes[lane] != lanes->bytes[partner])
            return false;
    }
    return true;
}

/* Wide accesses go through in groups of lanes, even empty ones. A shared load whose lanes come in equal pairs takes two
 * groups at once. */
static void count_passes(struct footprint *footprint, const struct lanes *lanes, enum footprint_kind kind)
{
    unsigned group_lanes = (unsigned)min_u64(WARP_LANES, LINE_BYTES / lanes->access_bytes);
    unsigned last_lane = kind == FOOTPRINT_MATRIX ? 8U * footprint->key.access_bytes : WARP_LANES;
    /* Lanes that each have a line of their own share no word, which spares the search for it. */
    bool serializes = kind == FOOTPRINT_SHARED_ATOMIC || footprint->line_count == count_bits(lanes->mask);
    if (group_lanes < WARP_LANES && kind == FOOTPRINT_SHARED_LOAD && (pairs_with(lanes, 1) || pairs_with(lanes, 2)))
        group_lanes *= 2;
    for (unsigned first = 0; first < last_lane; first += group_lanes) {
        // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): a group has at most 32 lanes
        uint32_t group = lanes->mask & (uint32_t)(((UINT64_C(1) << group_lanes) - 1) << first);
        footprint->passes += (uint16_t)(group ? group_passes(lanes, group, serializes) : 1);
        footprint->least_passes++;
    }
}

/* `filter` remembers, by hash, where a line was put. Only a clash needs a search. */
static inline struct footprint_line *line_at(struct footprint *footprint, uint8_t *filter, int64_t distance_lines)
{
    uint8_t *place = &filter[(uint64_t)distance_lines * UINT64_C(0x9e3779b97f4a7c15) >> 56];
    for (unsigned i = *place; i > 0; i--)
        if (footprint->lines[i - 1].distance_lines == distance_lines)
            return &footprint->lines[i - 1];
    footprint->lines[footprint->line_count] = (struct footprint_line){.distance_lines = distance_lines};
    *place = (uint8_t)++footprint->line_count;
    return &footprint->lines[footprint->line_count - 1];
}

static void gather_global_lines(struct footprint *footprint, const struct lanes *lanes)
{
    uint8_t filter[FILTER_SLOTS] = {0};
    for (uint32_t left = lanes->mask; left; left &= left - 1) {
        uint64_t bytes = lanes->bytes[lowest_bit(left)] & ~(uint64_t)(lanes->access_bytes - 1);
        struct footprint_line *line = line_at(footprint, filter, (int64_t)(bytes - bytes % LINE_BYTES) / LINE_BYTES);
        line->words |= words_of_range(bytes % LINE_BYTES, lanes->access_bytes);
    }
}

static void gather_local_lines(struct footprint *footprint, const struct lanes *lanes)
{
    uint8_t filter[FILTER_SLOTS] = {0};
    for (uint32_t left = lanes->mask; left; left &= left - 1) {
        unsigned lane = lowest_bit(left);
        int64_t word = (int64_t)(lanes->bytes[lane] & ~(uint64_t)(WORD_BYTES - 1)) / WORD_BYTES;
        for (int64_t i = 0; i < (int64_t)divide_up(lanes->access_bytes, WORD_BYTES); i++)
            line_at(footprint, filter, word + i)->words |= 1U << lane;
    }
}

/* Lanes on one word take turns; the other words of their sector go along. */
static void count_atomic_operations(struct footprint *footprint, const struct lanes *lanes)
{
    for (struct footprint_line *line = footprint->lines; line < footprint->lines + footprint->line_count; line++) {
        uint8_t uses[LINE_BYTES / WORD_BYTES] = {0}, turns[LINE_SECTORS] = {0};
        for (uint32_t left = lanes->mask; left; left &= left - 1) {
            uint64_t offset_bytes = lanes->bytes[lowest_bit(left)] - (uint64_t)line->distance_lines * LINE_BYTES;
            if (offset_bytes < LINE_BYTES && ++uses[offset_bytes / WORD_BYTES] > turns[offset_bytes / SECTOR_BYTES])
                turns[offset_bytes / SECTOR_BYTES]++;
        }
        line->operations = (uint8_t)(turns[0] + turns[1] + turns[2] + turns[3]);
    }
}

static void find_lines(struct footprint *footprint, const struct lanes *lanes, enum footprint_kind kind)
{
    if (kind == FOOTPRINT_LOCAL)
        gather_local_lines(footprint, lanes);
    else
        gather_global_lines(footprint, lanes);
    for (struct footprint_line *line = footprint->lines; line < footprint->lines + footprint->line_count; line++) {
        line->sectors = sectors_touched(line->words);
        footprint->sector_count += (uint16_t)count_bits(line->sectors);
    }
    if (kind == FOOTPRINT_GLOBAL_ATOMIC)
        count_atomic_operations(footprint, lanes);
}

/* A pass looks up one line in each bank of tags. The bank comes from folding the line's number by exclusive or. */
static void count_tag_passes(struct footprint *footprint, uint32_t tag_banks)
{
    uint8_t depths[WARP_LANES] = {0};
    unsigned bits = 64 - (unsigned)__builtin_clzll(tag_banks | 1) - !(tag_banks & (tag_banks - 1));
    uint8_t deepest = 0;
    for (unsigned first = 0; first < footprint->line_count; first += VECTOR_LINES) {
        unsigned count = (unsigned)min_u64(VECTOR_LINES, footprint->line_count - first);
        line_vector folded = {0};
        for (unsigned i = 0; i < count; i++)
            folded[i] = (uint32_t)footprint->lines[first + i].distance_lines;
        for (unsigned shift = bits; shift && shift < 32; shift *= 2)
            folded ^= folded >> shift;
        for (unsigned i = 0; i < count; i++) {
            unsigned bank = folded[i] & ((1U << bits) - 1);
            deepest = (uint8_t)max_u64(deepest, ++depths[bank < tag_banks ? bank : bank - tag_banks]);
        }
    }
    footprint->tag_passes = deepest;
}

static void measure(struct footprint *footprint, const struct lane_pattern *pattern, const struct footprints *config)
{
    const struct footprint_key *key = &footprint->key;
    struct lanes lanes = {.mask = key->mask, .access_bytes = key->access_bytes, .banks = config->banks};
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        lanes.bytes[lane] = key->base_bytes + (uint64_t)pattern->offsets_bytes[lane];
    if (key->kind == FOOTPRINT_MATRIX) {
        lanes.mask &= (uint32_t)((UINT64_C(1) << 8 * key->access_bytes) - 1);
        lanes.access_bytes = MATRIX_ROW_BYTES;
    }
    if (key->kind == FOOTPRINT_CONSTANT) { /* one address at a time */
        lanes.banks = 1;
        lanes.access_bytes = WORD_BYTES;
    }
    footprint->passes = footprint->least_passes = footprint->line_count = footprint->sector_count =
        footprint->tag_passes = 0;
    if (key->kind >= FOOTPRINT_GLOBAL)
        find_lines(footprint, &lanes, key->kind);
    count_tag_passes(footprint, config->tag_banks);
    if (key->kind == FOOTPRINT_LOCAL)
        footprint->passes = footprint->least_passes = (uint16_t)divide_up(lanes.access_bytes, WORD_BYTES);
    else
        count_passes(footprint, &lanes, key->kind);
}

static bool same_key(const struct footprint_key *a, const struct footprint_key *b)
{
    return a->pattern_id == b->pattern_id && a->launch == b->launch && a->mask == b->mask && a->kind == b->kind &&
           a->access_bytes == b->access_bytes && a->base_bytes == b->base_bytes;
}

const struct footprint *footprint_of(struct footprints *footprints, uint64_t launch,
                                     const struct address_set *addresses, enum footprint_kind kind,
                                     unsigned access_bytes)
{
    /* Moving all lanes by whole words only renames the banks. */
    bool has_lines = kind == FOOTPRINT_GLOBAL || kind == FOOTPRINT_GLOBAL_ATOMIC;
    uint8_t base_bytes = addresses->base % (has_lines ? LINE_BYTES : WORD_BYTES);
    struct footprint_key key = {addresses->pattern->id, launch,    addresses->mask, (uint8_t)kind,
                                (uint8_t)access_bytes,  base_bytes};
    struct footprint *footprint = &footprints->scratch;
    if (key.pattern_id) {
        uint64_t rest = (uint64_t)key.mask << 24 | (uint64_t)kind << 16 | access_bytes << 8 | base_bytes;
        footprint = &footprints->kept[mix_bits(key.pattern_id * UINT64_C(0x9e3779b97f4a7c15) + rest) % KEPT_FOOTPRINTS];
        if (same_key(&footprint->key, &key))
            return footprint;
    }
    footprint->key = key;
    measure(footprint, addresses->pattern, footprints);
    return footprint;
}
