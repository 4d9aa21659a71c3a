#include "traces/patterns.h"

#include "common/vectorized.h"
#include "traces/lanes.h"

#include <stdatomic.h>

/* Past the first EAGER_PATTERNS, one must be seen twice, so that random ones do not fill the dictionary. */
enum { BUCKETS = 2 * LIMIT_PATTERNS, SIGHTINGS = 1 << 16, EAGER_PATTERNS = 1024 };

struct pattern_table {
    _Atomic(const struct pattern *) buckets[BUCKETS];
    _Atomic uint32_t sightings[SIGHTINGS];
    _Atomic uint32_t count;
    pthread_mutex_t lock;
    struct pattern *stored[LIMIT_PATTERNS];
};

static const struct pattern uniform = {.lanes.id = PATTERN_UNIFORM, .mask = ALL_LANES, .is_affine = true};

struct pattern_table *pattern_table_create(void)
{
    struct pattern_table *table = calloc(1, sizeof *table);
    if (table) {
        pthread_mutex_init(&table->lock, NULL);
        table->count = PATTERN_FIRST_STORED;
    }
    return table;
}

void pattern_table_free(struct pattern_table *table)
{
    for (uint32_t i = PATTERN_FIRST_STORED; table && i < table->count; i++)
        free(table->stored[i]);
    free(table);
}

VECTORIZED bool pattern_matches(const struct pattern *pattern, uint32_t mask, const uint64_t *addresses)
{
    const int64_t *offsets = pattern->lanes.offsets_bytes;
    uint64_t anchor = addresses[lowest_bit(mask)] - (uint64_t)offsets[lowest_bit(mask)];
    uint64_t differing = 0;
    if (mask == ALL_LANES)
        for (unsigned lane = 0; lane < WARP_LANES; lane++)
            differing |= addresses[lane] - (uint64_t)offsets[lane] - anchor;
    else
        for (uint32_t rest = mask; rest; rest &= rest - 1)
            differing |= addresses[lowest_bit(rest)] - (uint64_t)offsets[lowest_bit(rest)] - anchor;
    return differing == 0;
}

/* Lanes on one straight line become the whole warp's line, which serves every mask. */
static void describe(struct pattern *pattern, uint32_t mask, const uint64_t *addresses, int64_t stride)
{
    int64_t *offsets = pattern->lanes.offsets_bytes;
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        offsets[lane] = (int64_t)((uint64_t)stride * lane);
    pattern->is_affine = pattern_matches(pattern, mask, addresses);
    pattern->mask = pattern->is_affine ? ALL_LANES : mask;
    if (pattern->is_affine)
        return;
    uint64_t first = addresses[lowest_bit(mask)];
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        offsets[lane] = mask >> lane & 1 ? (int64_t)(addresses[lane] - first) : 0;
}

static uint64_t hash_pattern(const struct pattern *pattern)
{
    uint64_t hash = pattern->mask;
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        hash = (hash << 7 | hash >> 57) + (uint64_t)pattern->lanes.offsets_bytes[lane] * UINT64_C(0x9e3779b97f4a7c15);
    return mix_bits(hash);
}

/* Leaves `bucket` at the pattern, or at the free place for it. */
static const struct pattern *probe(struct pattern_table *table, const struct pattern *wanted, size_t *bucket)
{
    for (;; *bucket = (*bucket + 1) % BUCKETS) {
        const struct pattern *found = atomic_load_explicit(&table->buckets[*bucket], memory_order_acquire);
        if (!found || (found->mask == wanted->mask && memcmp(found->lanes.offsets_bytes, wanted->lanes.offsets_bytes,
                                                             sizeof wanted->lanes.offsets_bytes) == 0))
            return found;
    }
}

static bool deserves_a_place(struct pattern_table *table, uint64_t hash)
{
    uint32_t count = atomic_load_explicit(&table->count, memory_order_relaxed);
    if (count < EAGER_PATTERNS || count == LIMIT_PATTERNS)
        return count < EAGER_PATTERNS;
    _Atomic uint32_t *sighting = &table->sightings[hash % SIGHTINGS];
    uint32_t tag = (uint32_t)(hash >> 32);
    if (atomic_load_explicit(sighting, memory_order_relaxed) == tag)
        return true;
    atomic_store_explicit(sighting, tag, memory_order_relaxed);
    return false;
}

static const struct pattern *insert(struct pattern_table *table, const struct pattern *wanted, size_t bucket)
{
    pthread_mutex_lock(&table->lock);
    const struct pattern *found = probe(table, wanted, &bucket);
    struct pattern *added = found || table->count == LIMIT_PATTERNS ? NULL : malloc(sizeof *added);
    if (added) {
        *added = *wanted;
        added->lanes.id = table->count++;
        table->stored[added->lanes.id] = added;
        atomic_store_explicit(&table->buckets[bucket], added, memory_order_release);
        found = added;
    }
    pthread_mutex_unlock(&table->lock);
    return found;
}

const struct pattern *pattern_table_find(struct pattern_table *table, uint32_t mask, const uint64_t *addresses)
{
    uint32_t others = mask & (mask - 1);
    if (!others)
        return &uniform;
    unsigned first = lowest_bit(mask);
    unsigned second = lowest_bit(others);
    int64_t stride = (int64_t)(addresses[second] - addresses[first]);
    if (second > first + 1)
        stride /= second - first;
    struct pattern wanted;
    wanted.lanes.id = 0;
    describe(&wanted, mask, addresses, stride);
    if (wanted.is_affine && stride == 0)
        return &uniform;
    uint64_t hash = hash_pattern(&wanted);
    size_t bucket = hash % BUCKETS;
    const struct pattern *found = probe(table, &wanted, &bucket);
    return found || !deserves_a_place(table, hash) ? found : insert(table, &wanted, bucket);
}

bool pattern_table_write(const struct pattern_table *table, struct record_output *output, uint64_t *offset,
                         struct error *error)
{
    struct sink content = {0};
    put_varint(&content, table->count - PATTERN_FIRST_STORED);
    for (uint32_t i = PATTERN_FIRST_STORED; i < table->count; i++) {
        const struct pattern *pattern = table->stored[i];
        uint64_t addresses[WARP_LANES]; /* from the middle of the range, so that negative offsets do not wrap */
        for (unsigned lane = 0; lane < WARP_LANES; lane++)
            addresses[lane] = (uint64_t)pattern->lanes.offsets_bytes[lane] + (UINT64_C(1) << 63);
        uint64_t anchor;
        uint8_t *at = sink_room(&content, ITEM_BYTES);
        if (at)
            sink_commit(&content, lanes_store(store_word(at, pattern->mask), pattern->mask, addresses, &anchor));
    }
    bool ok = record_output_share(output, RECORD_PATTERNS, &content, offset, error);
    array_free(&content);
    return ok;
}

static bool decode(struct source source, struct pattern *patterns, uint32_t count)
{
    patterns[PATTERN_UNIFORM] = uniform;
    for (uint32_t i = PATTERN_FIRST_STORED; i < count; i++) {
        patterns[i].lanes.id = i;
        patterns[i].mask = load_word(&source.at);
        if (!patterns[i].mask)
            return false;
        lanes_load(&source.at, patterns[i].mask, patterns[i].lanes.offsets_bytes);
        if (source.at > source.end)
            return false;
    }
    return !source.failed;
}

struct pattern *patterns_read(const struct record_input *input, uint64_t offset, uint32_t *count, struct error *error)
{
    struct sink content = {0};
    struct pattern *patterns = NULL;
    bool ok = record_input_read(input, offset, RECORD_PATTERNS, &content, error);
    if (ok) {
        struct source source = source_of(&content);
        *count = PATTERN_FIRST_STORED + get_at_most(&source, LIMIT_PATTERNS - PATTERN_FIRST_STORED);
        patterns = calloc(*count, sizeof *patterns);
        ok = (patterns || fail_out_of_memory(error)) &&
             (decode(source, patterns, *count) || fail_damaged(error, input, "malformed lane patterns"));
    }
    array_free(&content);
    if (ok)
        return patterns;
    free(patterns);
    return NULL;
}
