#include "frontend/emulate/core/touched.h"

#include "common/order.h"
#include "frontend/emulate/core/made_up.h"

#include <string.h>

enum { LINE_BYTES = 128, SECTOR_BYTES = 32, FIRST_SLOT_COUNT = 1024 };
/* Indices, counts and lengths are smaller than this. As FP32, such a word would be under 1e-34, or below -1e34. */
enum { INTEGER_LIMIT = 1 << 27 };

__extension__ typedef unsigned __int128 byte_mask;

struct touched_line {
    uint64_t address;
    uint64_t first_request, last_request;
    bool is_read, is_saved;
    byte_mask touched, written;
};

/* The part of a line that lies in an allocation, as it was before the run. */
struct saved_line {
    uint8_t *place;
    uint64_t address, bytes;
    uint8_t values[LINE_BYTES];
};

static struct {
    ARRAY(struct touched_line) lines;
    ARRAY(struct saved_line) saved;
    uint32_t *slots; /* a hash table of the lines' places in their array, plus 1 */
    size_t slot_count;
    uint64_t request_count;
    bool reads_zeros;
} run;

static uint32_t *slot_of(uint64_t address)
{
    size_t slot = mix_bits(address) & (run.slot_count - 1);
    while (run.slots[slot] && run.lines.items[run.slots[slot] - 1].address != address)
        slot = (slot + 1) & (run.slot_count - 1);
    return &run.slots[slot];
}

static void make_slots(size_t count)
{
    free(run.slots);
    run.slots = must_have(calloc(count, sizeof *run.slots));
    run.slot_count = count;
    for (size_t i = 0; i < run.lines.count; i++)
        *slot_of(run.lines.items[i].address) = (uint32_t)i + 1;
}

static void save(struct touched_line *line, uint64_t touched_address)
{
    const struct machine_region *region = machine_find_region(core.machine, touched_address);
    if (!region) /* the machine is about to report it */
        return;
    uint64_t first = max_u64(line->address, region->address);
    struct saved_line saved = {region->data + (first - region->address), first,
                               .bytes = min_u64(line->address + LINE_BYTES, region->address + region->bytes) - first};
    memcpy(saved.values, saved.place, saved.bytes);
    must_push(&run.saved, saved);
    line->is_saved = true;
    if (run.reads_zeros)
        memset(saved.place, 0, saved.bytes);
}

static struct touched_line *line_at(uint64_t address)
{
    if (2 * run.lines.count >= run.slot_count)
        make_slots(4 * run.slot_count);
    uint32_t *slot = slot_of(address);
    if (!*slot) {
        made_up_fill_in(address, LINE_BYTES);
        must_push(&run.lines, (struct touched_line){address, .first_request = run.request_count});
        *slot = (uint32_t)run.lines.count;
    }
    return &run.lines.items[*slot - 1];
}

static void note_access(void *context, uint64_t address, uint64_t bytes, bool is_write)
{
    (void)context;
    while (bytes) {
        uint64_t offset = address % LINE_BYTES, count = min_u64(bytes, LINE_BYTES - offset);
        byte_mask mask = ~(byte_mask)0 >> (LINE_BYTES - count) << offset;
        struct touched_line *line = line_at(address - offset);
        if (!line->is_saved && (is_write || run.reads_zeros))
            save(line, address);
        line->touched |= mask;
        line->written |= is_write ? mask : 0;
        line->is_read |= !is_write && (mask & ~line->written);
        line->last_request = run.request_count++;
        address += count;
        bytes -= count;
    }
}

void touched_begin(struct machine_launch *launch, bool reads_zeros)
{
    run.lines.count = run.saved.count = run.request_count = 0;
    run.reads_zeros = reads_zeros;
    make_slots(FIRST_SLOT_COUNT);
    launch->on_access = note_access;
    launch->observes_first = true;
}

uint64_t touched_request_count(void)
{
    return run.request_count;
}

void touched_keep(struct address_range range)
{
    FOR_EACH (saved, &run.saved)
        for (uint64_t at = max_u64(range.first, saved->address); at < min_u64(range.end, saved->address + saved->bytes);
             at++)
            saved->values[at - saved->address] = saved->place[at - saved->address];
}

void touched_undo(void)
{
    FOR_EACH (saved, &run.saved)
        memcpy(saved->place, saved->values, saved->bytes);
    run.saved.count = 0;
}

static unsigned count_bytes(byte_mask mask)
{
    return (unsigned)(__builtin_popcountll((uint64_t)mask) + __builtin_popcountll((uint64_t)(mask >> 64)));
}

/* From the first byte of a mask that is not empty to its last. */
static struct address_range range_of(uint64_t line_address, byte_mask mask)
{
    uint64_t low = (uint64_t)mask, high = (uint64_t)(mask >> 64);
    return (struct address_range){line_address + (uint64_t)(low ? __builtin_ctzll(low) : 64 + __builtin_ctzll(high)),
                                  line_address +
                                      (uint64_t)(high ? 128 - __builtin_clzll(high) : 64 - __builtin_clzll(low))};
}

/* The buffer that an address belongs to, with nothing touched yet; and where that buffer must end. */
static struct touched_buffer buffer_at(const struct launch_request *request, const struct machine_region *region,
                                       uint64_t address, uint64_t *limit)
{
    struct touched_buffer buffer = {region->address, NO_PARAMETER, UINT64_MAX, .all.first = address};
    *limit = region->address + region->bytes;
    for (size_t at = 0; at + sizeof(uint64_t) <= launch_parameter_bytes(request); at += sizeof(uint64_t)) {
        uint64_t pointer;
        memcpy(&pointer, request->parameters + at, sizeof pointer);
        if (pointer > address) {
            *limit = min_u64(*limit, pointer);
        } else if (pointer > buffer.pointer || (pointer == buffer.pointer && buffer.parameter_offset == NO_PARAMETER)) {
            buffer.pointer = pointer;
            buffer.parameter_offset = (uint32_t)at;
        }
    }
    return buffer;
}

/* `stretch` is the latest one that was written without a gap. */
static void add_writes(struct touched_buffer *buffer, const struct touched_line *line, struct address_range *stretch)
{
    struct address_range written = range_of(line->address, line->written);
    buffer->written =
        (struct address_range){buffer->written_bytes ? buffer->written.first : written.first, written.end};
    buffer->written_bytes += count_bytes(line->written);
    byte_mask from_first = line->written >> (written.first - line->address);
    written.end = written.first + count_bytes(from_first & ~(from_first + 1));
    *stretch = (struct address_range){stretch->end == written.first ? stretch->first : written.first, written.end};
    if (stretch->end - stretch->first > buffer->longest_written.end - buffer->longest_written.first)
        buffer->longest_written = *stretch;
}

static void add_line(struct touched_buffer *buffer, const struct touched_line *line, struct address_range *stretch)
{
    buffer->first_request = min_u64(buffer->first_request, line->first_request);
    buffer->last_request = max_u64(buffer->last_request, line->last_request);
    buffer->all.end = range_of(line->address, line->touched).end;
    buffer->is_read |= line->is_read;
    for (unsigned offset = 0; offset < LINE_BYTES; offset += SECTOR_BYTES)
        buffer->sector_bytes += (uint32_t)(line->touched >> offset) ? SECTOR_BYTES : 0;
    if (line->written)
        add_writes(buffer, line, stretch);
}

static enum written_kind kind_of_values(struct address_range range)
{
    uint64_t bytes;
    const uint8_t *values = machine_resolve(core.machine, range.first, &bytes);
    bytes = values ? min_u64(min_u64(bytes, range.end - range.first), MAX_PATTERN_BYTES) : 0;
    bool are_flags = true, are_integers = bytes >= sizeof(int32_t);
    for (uint64_t at = 0; at < bytes && are_flags; at++)
        are_flags = values[at] <= 1;
    for (uint64_t at = 0; at + sizeof(int32_t) <= bytes && are_integers; at += sizeof(int32_t)) {
        int32_t word;
        memcpy(&word, values + at, sizeof word);
        are_integers = word > -INTEGER_LIMIT && word < INTEGER_LIMIT;
    }
    return are_integers ? WROTE_INTEGERS : are_flags ? WROTE_MASK : WROTE_REALS;
}

static int compare_lines(const void *first, const void *second)
{
    return ORDER(((const struct touched_line *)first)->address, ((const struct touched_line *)second)->address);
}

void touched_list_buffers(const struct launch_request *request, touched_buffers *buffers)
{
    array_sort(&run.lines, compare_lines);
    buffers->count = 0;
    uint64_t limit = 0;
    struct address_range stretch = {0};
    FOR_EACH (line, &run.lines) {
        uint64_t address = range_of(line->address, line->touched).first;
        if (address >= limit) {
            const struct machine_region *region = machine_find_region(core.machine, address);
            if (!region) /* the kernel or the driver has freed it again */
                continue;
            must_push(buffers, buffer_at(request, region, address, &limit));
            stretch = (struct address_range){0};
        }
        add_line(&buffers->items[buffers->count - 1], line, &stretch);
    }
    FOR_EACH (buffer, buffers)
        buffer->written_kind = buffer->written_bytes ? kind_of_values(buffer->longest_written) : WROTE_NOTHING;
}
