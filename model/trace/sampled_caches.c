#include "model/trace/sampled_caches.h"

#include "common/numbers.h"
#include "decode/sectors.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { WAYS = 8, MOST_L1_THINNING = 4, LEAST_L2_LINES = 4096, INSTRUCTIONS_PER_THINNING = 100000, PROBED_LINES = 256 };
enum { LAUNCH_SHIFT = 50 }; /* where a launch's number lies in an L1's tags */

/* Of its size: what must pass through a cache until nearly nothing older is left. */
static const double TURNOVERS = 1.25;

struct kept_line {
    uint64_t tag; /* the line's number plus 1 */
    uint32_t written_words;
    uint8_t valid;
};

/* Each set is in the order of last use. */
struct lru_cache {
    struct kept_line *lines;
    uint32_t sets;
};

struct sampled_caches {
    const struct arch *arch;
    /* One DRAM row in 2^l1_shift is followed through L1, and one in 2^l2_shift of those through L2. */
    unsigned row_shift, l1_shift, l2_shift;
    struct memory_traffic traffic;

    struct lru_cache l1s; /* of all SMs, one after another; `sets` is that of one */
    uint64_t launch;

    struct lru_cache l2;     /* likewise, of the partitions */
    uint64_t *partial_lines; /* a ring of those that are partly written */
    uint32_t partial_count, next_partial;
    uint64_t *open_rows, stream_pages[MAX_DRAM_STREAMS];
    uint32_t bank_count;
};

static uint32_t place_among(uint64_t item, uint32_t count)
{
    return (uint32_t)((mix_bits(item) >> 32) * count >> 32);
}

/* Exactly one of each 2^shift neighbours is chosen, so a dense array is sampled evenly. */
static bool is_chosen(uint64_t item, unsigned shift)
{
    return !((item ^ ((item >> shift) * UINT64_C(0x9e3779b97f4a7c15) >> 40)) & ((1U << shift) - 1));
}

static bool reaches_l2(const struct sampled_caches *caches, uint64_t line)
{
    return is_chosen(line >> caches->row_shift >> caches->l1_shift, caches->l2_shift);
}

static uint32_t thinned(uint64_t count, unsigned shift)
{
    return (uint32_t)max_u64(1, (count + (1U << shift) / 2) >> shift);
}

static struct kept_line *set_of(const struct lru_cache *cache, uint32_t copy, uint64_t line)
{
    return &cache->lines[((size_t)copy * cache->sets + place_among(line, cache->sets)) * WAYS];
}

static struct kept_line *find_in(struct kept_line *set, uint64_t tag)
{
    for (unsigned way = 0; way < WAYS; way++)
        if (set[way].tag == tag)
            return &set[way];
    return NULL;
}

/* Brings a line to the front of its set, empty if it was not there. Gives the line that had to go, or an empty one. */
static struct kept_line use_line(struct kept_line *set, uint64_t tag)
{
    unsigned way = 0;
    while (way < WAYS - 1 && set[way].tag != tag)
        way++;
    struct kept_line old = set[way];
    memmove(set + 1, set, way * sizeof *set);
    set[0] = old.tag == tag ? old : (struct kept_line){.tag = tag};
    return old.tag == tag ? (struct kept_line){0} : old;
}

static void count_in_l2(struct sampled_caches *caches, enum traffic_part part, double amount)
{
    caches->traffic.parts[part] += amount * (1U << caches->l1_shift << caches->l2_shift);
}

/* True if it was not open. */
static bool open_row(struct sampled_caches *caches, uint64_t line)
{
    uint64_t row = (line >> caches->row_shift) + 1, *open = &caches->open_rows[place_among(row, caches->bank_count)];
    bool is_new = *open != row;
    *open = row;
    count_in_l2(caches, TRAFFIC_ROWS, is_new);
    return is_new;
}

static void read_dram(struct sampled_caches *caches, uint64_t line, uint8_t sectors)
{
    const struct arch_dram *dram = &caches->arch->dram;
    uint64_t page = line / (dram->stream_bytes / LINE_BYTES), *recent = &caches->stream_pages[page % MAX_DRAM_STREAMS];
    count_in_l2(caches, TRAFFIC_DRAM_READ_BYTES, count_bits(sectors) * SECTOR_BYTES);
    count_in_l2(caches, TRAFFIC_SCATTERED_ROWS, open_row(caches, line) && *recent != page);
    *recent = page;
}

/* A sector that is only partly written must be read first, and its row is then opened twice. */
static void write_back(struct sampled_caches *caches, struct kept_line *kept)
{
    uint8_t dirty = sectors_touched(kept->written_words), partial = dirty & ~kept->valid;
    if (!dirty)
        return;
    if (partial)
        read_dram(caches, kept->tag - 1, partial);
    count_in_l2(caches, TRAFFIC_ROWS, partial != 0);
    open_row(caches, kept->tag - 1);
    count_in_l2(caches, TRAFFIC_DRAM_WRITTEN_BYTES, count_bits(dirty) * SECTOR_BYTES);
    count_in_l2(caches, TRAFFIC_DRAM_WRITES, 1);
    kept->valid |= dirty;
    kept->written_words = 0;
}

static uint32_t home_of(const struct sampled_caches *caches, uint64_t line)
{
    return place_among(~line >> caches->row_shift, caches->arch->l2.partitions);
}

static struct kept_line *line_in_l2(struct sampled_caches *caches, uint32_t partition, uint64_t line)
{
    struct kept_line *set = set_of(&caches->l2, partition, line), evicted = use_line(set, line + 1);
    write_back(caches, &evicted);
    return set;
}

static struct kept_line *read_at_home(struct sampled_caches *caches, const struct line_access *access, uint8_t sectors)
{
    struct kept_line *kept = line_in_l2(caches, home_of(caches, access->line), access->line);
    uint64_t access_bytes = access->fetches_line ? LINE_BYTES : caches->arch->dram.access_bytes;
    uint8_t fetched = widen_sectors(sectors & ~kept->valid, access_bytes) & ~kept->valid;
    if (fetched)
        read_dram(caches, access->line, fetched);
    kept->valid |= fetched;
    return kept;
}

static double slice_ns(const struct arch_l2 *l2, uint8_t sectors)
{
    return 1e9 * fmax(1 / l2->requests_per_s, count_bits(sectors) * SECTOR_BYTES * l2->slices / l2->read_bytes_per_s);
}

/* An SM asks its own partition, which keeps a copy of a line whose home is elsewhere. */
static void read_l2(struct sampled_caches *caches, const struct line_access *access, uint8_t sectors)
{
    uint32_t near = access->sm % caches->arch->l2.partitions;
    if (near != home_of(caches, access->line)) {
        struct kept_line *copy = line_in_l2(caches, near, access->line);
        sectors &= ~copy->valid;
        copy->valid |= sectors;
        if (!sectors)
            return;
        count_in_l2(caches, TRAFFIC_LINK_SECTORS, 1 + count_bits(sectors));
        count_in_l2(caches, TRAFFIC_SLICE_NS, slice_ns(&caches->arch->l2, sectors));
    }
    read_at_home(caches, access, sectors);
}

static bool is_partial(const struct kept_line *kept)
{
    return sectors_touched(kept->written_words) & ~kept->valid;
}

static struct kept_line *peek_at_home(const struct sampled_caches *caches, uint64_t line)
{
    return find_in(set_of(&caches->l2, home_of(caches, line), line), line + 1);
}

/* L2 has byte masks for only so many partly written lines, and writes the oldest back when they run out. */
static void track_partial_line(struct sampled_caches *caches, uint64_t line)
{
    uint64_t *slot = &caches->partial_lines[caches->next_partial];
    struct kept_line *oldest = peek_at_home(caches, *slot);
    if (oldest && is_partial(oldest))
        write_back(caches, oldest);
    *slot = line;
    caches->next_partial = (caches->next_partial + 1) % caches->partial_count;
}

static void write_l2(struct sampled_caches *caches, const struct line_access *access)
{
    const struct arch_l2 *l2 = &caches->arch->l2;
    uint32_t home = home_of(caches, access->line), near = access->sm % l2->partitions;
    uint8_t whole = sectors_covered(access->words);
    if (near != home) {
        bool has_mask = access->use == USE_WRITE && whole != access->sectors;
        count_in_l2(caches, TRAFFIC_LINK_SECTORS, 1 + count_bits(access->sectors) + has_mask * l2->byte_mask_sectors);
        if (access->use == USE_WRITE)
            line_in_l2(caches, near, access->line)->valid |= whole;
    }
    struct kept_line *kept = read_at_home(caches, access, access->use == USE_ATOMIC ? access->sectors : 0);
    bool was_partial = is_partial(kept);
    uint8_t dirtied = access->sectors & ~sectors_touched(kept->written_words);
    count_in_l2(caches, TRAFFIC_DIRTIED_BYTES, count_bits(dirtied) * SECTOR_BYTES);
    kept->written_words |= access->words;
    kept->valid |= sectors_covered(kept->written_words);
    if (is_partial(kept) && !was_partial)
        track_partial_line(caches, access->line);
}

static struct kept_line *line_in_l1(struct sampled_caches *caches, const struct line_access *access)
{
    struct kept_line *set = set_of(&caches->l1s, access->sm, access->line);
    use_line(set, access->line ^ caches->launch << LAUNCH_SHIFT);
    return set;
}

/* Gives the sectors that L2 is asked for. */
static uint8_t read_l1(struct sampled_caches *caches, const struct line_access *access)
{
    double *parts = caches->traffic.parts, scale = 1U << caches->l1_shift;
    uint8_t missing = access->sectors;
    if (access->use == USE_READ) {
        struct kept_line *kept = line_in_l1(caches, access);
        missing = widen_sectors(missing, caches->arch->l1.fetch_bytes) & ~kept->valid;
        kept->valid |= missing;
    }
    parts[TRAFFIC_L1_READ_BYTES] += scale * count_bits(access->sectors) * SECTOR_BYTES;
    parts[TRAFFIC_L1_HIT_BYTES] += scale * count_bits(access->sectors & ~missing) * SECTOR_BYTES;
    parts[TRAFFIC_L2_READ_BYTES] += scale * count_bits(missing) * SECTOR_BYTES;
    parts[TRAFFIC_L2_READS] += missing ? scale : 0;
    parts[TRAFFIC_SLICE_NS] += missing ? scale * slice_ns(&caches->arch->l2, missing) : 0;
    return missing;
}

void sampled_caches_access(struct sampled_caches *caches, struct line_access access)
{
    if (!is_chosen(access.line >> caches->row_shift, caches->l1_shift))
        return;
    if (access.use < USE_WRITE) {
        uint8_t missing = read_l1(caches, &access);
        if (missing && reaches_l2(caches, access.line))
            read_l2(caches, &access, missing);
        return;
    }
    if (access.use == USE_WRITE)
        line_in_l1(caches, &access)->valid |= sectors_covered(access.words);
    if (reaches_l2(caches, access.line))
        write_l2(caches, &access);
}

static bool is_followed(const struct sampled_caches *caches, uint64_t line)
{
    return is_chosen(line >> caches->row_shift, caches->l1_shift) && reaches_l2(caches, line);
}

/* The first line from `line` on that is followed through L2. */
static uint64_t next_followed(const struct sampled_caches *caches, uint64_t line)
{
    while (!is_followed(caches, line)) {
        unsigned shift = caches->row_shift + (reaches_l2(caches, line) ? 0 : caches->l1_shift);
        line = ((line >> shift) + 1) << shift;
    }
    return line;
}

/* The first line from `line` on that is followed and that an extent touches, or one past its end. */
static uint64_t next_in_extent(const struct sampled_caches *caches, const struct extent *extent, uint64_t line)
{
    for (;;) {
        line = next_followed(caches, line);
        uint64_t touched = extent_next_address(extent, max_u64(line * LINE_BYTES, extent->first)) / LINE_BYTES;
        if (touched == line || touched * LINE_BYTES >= extent->end)
            return touched;
        line = touched;
    }
}

/* Only as much of its end is passed as turns L2 over, and the traffic of the rest is taken to be alike. */
void sampled_caches_pass(struct sampled_caches *caches, const struct extent *extent)
{
    double span_bytes = (double)(extent->end - extent->first);
    double passed_bytes =
        fmin(span_bytes, TURNOVERS * (double)caches->arch->l2.cache.size_bytes / extent_density(extent));
    double skipped_bytes = (span_bytes - passed_bytes) * extent_density(extent);
    caches->traffic.parts[extent->is_written ? TRAFFIC_DRAM_WRITTEN_BYTES : TRAFFIC_DRAM_READ_BYTES] += skipped_bytes;
    struct line_access access = {.words = UINT32_MAX, .sectors = ALL_SECTORS, .use = USE_WRITE};
    for (uint64_t line = (extent->end - (uint64_t)passed_bytes) / LINE_BYTES;
         (access.line = next_in_extent(caches, extent, line)) * LINE_BYTES < extent->end; line = access.line + 1) {
        access.sm = (uint32_t)mix_bits(access.line);
        if (extent->is_written)
            write_l2(caches, &access);
        else
            read_l2(caches, &access, ALL_SECTORS);
    }
}

/* An extent too small to have a followed line counts as held: it makes no difference to a time. */
double sampled_caches_held_share(struct sampled_caches *caches, const struct extent *extent)
{
    uint64_t step = max_u64(1, (extent->end - extent->first) / LINE_BYTES / PROBED_LINES), probed = 0, missing = 0;
    for (uint64_t line = extent->first / LINE_BYTES;
         (line = next_in_extent(caches, extent, line)) * LINE_BYTES < extent->end; line += step) {
        probed++;
        missing += !peek_at_home(caches, line);
    }
    return extent->first ? 1 - (double)missing / (double)max_u64(probed, 1) : 0;
}

struct memory_traffic sampled_caches_traffic(const struct sampled_caches *caches)
{
    return caches->traffic;
}

void sampled_caches_begin_launch(struct sampled_caches *caches, uint64_t l1_bytes)
{
    caches->launch++;
    caches->l1s.sets = thinned(l1_bytes / LINE_BYTES / WAYS, caches->l1_shift);
    caches->traffic = (struct memory_traffic){0};
}

struct sampled_caches *sampled_caches_create(const struct arch *arch, double warp_instructions)
{
    struct sampled_caches *caches = calloc(1, sizeof *caches);
    if (!caches)
        return NULL;
    uint64_t l2_lines = arch->l2.cache.size_bytes / LINE_BYTES;
    double thinning = fmin((double)l2_lines / LEAST_L2_LINES, warp_instructions / INSTRUCTIONS_PER_THINNING);
    unsigned shift = (unsigned)log2(fmax(1, thinning)),
             l1_shift = (unsigned)min_u64(shift, lowest_bit(MOST_L1_THINNING));
    *caches =
        (struct sampled_caches){.arch = arch,
                                .row_shift = (unsigned)log2((double)arch->dram.row_bytes / LINE_BYTES),
                                .l1_shift = l1_shift,
                                .l2_shift = shift - l1_shift,
                                .l2.sets = thinned(l2_lines / arch->l2.partitions / WAYS, shift),
                                .partial_count = thinned(min_u64(arch->l2.partial_bytes / LINE_BYTES, l2_lines), shift),
                                .bank_count = thinned((uint64_t)arch->dram.channels * arch->dram.banks, shift)};
    size_t l1_lines = (size_t)thinned(arch->l1.cache.size_bytes / LINE_BYTES / WAYS, l1_shift) * WAYS;
    caches->l1s.lines = calloc(l1_lines * arch->sm.count, sizeof(struct kept_line));
    caches->l2.lines = calloc((size_t)caches->l2.sets * WAYS * arch->l2.partitions, sizeof(struct kept_line));
    caches->partial_lines = calloc(caches->partial_count, sizeof(uint64_t));
    caches->open_rows = calloc(caches->bank_count, sizeof(uint64_t));
    if (caches->l1s.lines && caches->l2.lines && caches->partial_lines && caches->open_rows)
        return caches;
    sampled_caches_free(caches);
    return NULL;
}

void sampled_caches_free(struct sampled_caches *caches)
{
    if (!caches)
        return;
    free(caches->l1s.lines);
    free(caches->l2.lines);
    free(caches->partial_lines);
    free(caches->open_rows);
    free(caches);
}
