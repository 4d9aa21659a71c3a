/* A page table says which pages wait for which pattern. The ends of a stretch, which share their pages with other
 * data, are written at once. */
#include "frontend/emulate/core/made_up.h"

#include "frontend/emulate/core/memory.h"

#include <string.h>
#include <sys/mman.h>

enum { PAGE_BYTES = 4096, TABLE_PAGES = 1 << 18, TABLE_COUNT = 1 << 18 };
enum { WIDEST_ELEMENT_BYTES = 16 };
#define SMALL_MULTIPLY_ADDS 3e7
#define LEAST_FALLS 0.2 /* of integers in no order, the share that are less than the one before */

struct repeated_values {
    uint8_t *values; /* NULL if they are drawn from a range */
    uint32_t bytes;  /* of all of them, or of one that is drawn */
    uint32_t phase;  /* the first value lies at each address that leaves this remainder */
    uint32_t least, most;
};

static ARRAY(struct repeated_values) patterns;
static pattern_id *tables[TABLE_COUNT]; /* by page; each is made when first needed */
static bool has_begun;

void made_up_begin(void)
{
    if (!has_begun)
        core_send(MESSAGE_SKIPPED, "", 0);
    has_begun = true;
}

bool made_up_has_begun(void)
{
    return has_begun;
}

bool made_up_allows_computing(double multiply_adds, uint64_t largest_buffer_bytes)
{
    return !core.settings.samples ||
           (multiply_adds <= SMALL_MULTIPLY_ADDS && largest_buffer_bytes <= SMALL_BUFFER_BYTES);
}

/* The period is an odd number of the widest elements, so that the rows of a matrix do not all come out the same. */
pattern_id made_up_keep_pattern(const uint8_t *values, uint64_t bytes, uint64_t address)
{
    uint64_t elements = min_u64(bytes, MAX_PATTERN_BYTES) / WIDEST_ELEMENT_BYTES;
    uint32_t period = (uint32_t)(elements ? ((elements - 1) | 1) * WIDEST_ELEMENT_BYTES : bytes);
    if (!period)
        return 0;
    struct repeated_values pattern = {memcpy(must_have(malloc(period)), values, period), period,
                                      .phase = (uint32_t)(address % period)};
    must_push(&patterns, pattern);
    return (pattern_id)patterns.count;
}

pattern_id made_up_keep_index_range(const uint8_t *values, uint64_t bytes, uint64_t address)
{
    int32_t words[MAX_PATTERN_BYTES / sizeof(int32_t)];
    size_t count = min_u64(bytes, sizeof words) / sizeof *words, step = address % sizeof(int64_t) ? 1 : 2;
    memcpy(words, values, count * sizeof *words);
    for (size_t i = 1; i < count; i += 2)
        step = words[i] ? 1 : step;
    int32_t least = INT32_MAX, most = 0;
    size_t falls = 0;
    for (size_t i = 0; i < count; i += step) {
        least = words[i] < least ? words[i] : least;
        most = words[i] > most ? words[i] : most;
        falls += i && words[i] < words[i - step];
    }
    if (least < 0 || address % sizeof *words || LEAST_FALLS * (double)count > (double)(falls * step) || !falls)
        return 0;
    must_push(&patterns, (struct repeated_values){.bytes = (uint32_t)(step * sizeof *words),
                                                  .least = (uint32_t)least,
                                                  .most = (uint32_t)most});
    return (pattern_id)patterns.count;
}

static void draw_indices(uint8_t *to, uint64_t address, uint64_t bytes, const struct repeated_values *range)
{
    for (uint64_t at = (0 - address) % range->bytes; at + range->bytes <= bytes; at += range->bytes) {
        uint64_t index = range->least + mix_bits(address + at) % (range->most - range->least + 1);
        memcpy(to + at, &index, range->bytes);
    }
}

static pattern_id *entry_of(uint64_t page)
{
    pattern_id *table = page / TABLE_PAGES < TABLE_COUNT ? tables[page / TABLE_PAGES] : NULL;
    return table ? &table[page % TABLE_PAGES] : NULL;
}

pattern_id made_up_pattern_at(uint64_t address)
{
    const pattern_id *entry = entry_of(address / PAGE_BYTES);
    return entry ? *entry : 0;
}

static void write_pattern(uint64_t address, uint64_t bytes, pattern_id id)
{
    const struct repeated_values *pattern = &patterns.items[id - 1];
    const struct machine_region *region = machine_find_region(core.machine, address);
    if (!region) /* it was freed */
        return;
    uint8_t *to = region->data + (address - region->address);
    uint64_t left = min_u64(bytes, region->address + region->bytes - address);
    if (!pattern->values) {
        draw_indices(to, address, left, pattern);
        return;
    }
    for (uint64_t from = (address + pattern->bytes - pattern->phase) % pattern->bytes; left; from = 0) {
        uint64_t count = min_u64(left, pattern->bytes - from);
        memcpy(to, pattern->values + from, count);
        to += count;
        left -= count;
    }
}

void made_up_fill_in(uint64_t address, uint64_t bytes)
{
    for (uint64_t page = address / PAGE_BYTES; patterns.count && page < divide_up(address + bytes, PAGE_BYTES);
         page++) {
        pattern_id *entry = entry_of(page);
        if (entry && *entry) {
            write_pattern(page * PAGE_BYTES, PAGE_BYTES, *entry);
            *entry = 0;
        }
    }
}

static void write_now(uint64_t address, uint64_t bytes, pattern_id pattern)
{
    if (!bytes)
        return;
    made_up_fill_in(address, bytes);
    write_pattern(address, bytes, pattern);
}

static void give_back_host_pages(uint8_t *data, uint64_t bytes)
{
    uint64_t skipped_bytes = (0 - (uintptr_t)data) % PAGE_BYTES;
    if (bytes > SMALL_BUFFER_BYTES)
        madvise(data + skipped_bytes, (bytes - skipped_bytes) / PAGE_BYTES * PAGE_BYTES, MADV_DONTNEED);
}

static void repeat_within(const struct machine_region *region, uint64_t address, uint64_t end, pattern_id pattern)
{
    uint64_t first = min_u64(round_up(address, PAGE_BYTES), end), last = max_u64(end - end % PAGE_BYTES, first);
    write_now(address, first - address, pattern);
    write_now(last, end - last, pattern);
    give_back_host_pages(region->data + (first - region->address), last - first);
    for (uint64_t page = first / PAGE_BYTES; page < last / PAGE_BYTES; page++) {
        if (!entry_of(page))
            tables[page / TABLE_PAGES] = must_have(calloc(TABLE_PAGES, sizeof(pattern_id)));
        *entry_of(page) = pattern;
    }
}

/* A stretch spans several regions where the program has mapped them side by side. */
void made_up_repeat(uint64_t address, uint64_t bytes, pattern_id pattern)
{
    const struct machine_region *region;
    for (uint64_t end = address + bytes; pattern && address < end && memory_type(address) == MEMORY_DEVICE &&
                                         (region = machine_find_region(core.machine, address));
         address = region->address + region->bytes)
        repeat_within(region, address, min_u64(end, region->address + region->bytes), pattern);
}

void made_up_noise(uint64_t address, uint64_t bytes)
{
    enum { LEAST_HALF = 0x3c00, HALVES = 0x400 }; /* 1 to 2 in FP16, and 1/128 to 2 in BF16 */
    static pattern_id noise;
    if (!noise) {
        uint16_t values[MAX_PATTERN_BYTES / sizeof(uint16_t)];
        for (size_t i = 0; i < COUNT_OF(values); i++)
            values[i] = (uint16_t)(LEAST_HALF + mix_bits(i + 1) % HALVES);
        noise = made_up_keep_pattern((const uint8_t *)values, sizeof values, 0);
    }
    made_up_begin();
    made_up_repeat(address, bytes, noise);
}
