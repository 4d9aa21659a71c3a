#include "frontend/accelsim/bulk.h"

#include "common/numbers.h"
#include "common/text.h"
#include "frontend/accelsim/fields.h"

enum { MODE_LIST = 3, MODE_DELTAS, IMMEDIATE_FIELDS = 2 };
enum { MAX_COPY_BYTES = 16 << 20, MAX_BOX_BYTES = 256 << 10, MAX_BOX_COUNT = 256, MAX_ELEMENT_BYTES = 8 };
enum { STRIDE_UNIT_BYTES = 16, STRIDE_BITS = 40, WINDOW_BITS = 30 };
/* Scattered addresses have ever new strides. Past the first number of maps, each row is a box by itself. */
enum { MAX_STRIDED_MAPS = 1 << 12, MAX_MAPS = 1 << 17 };

static bool add_transfer(struct bulk_copy *copy, uint64_t address, uint32_t bytes)
{
    struct tensor_range *last = copy->ranges.count ? &copy->ranges.items[copy->ranges.count - 1] : NULL;
    if (!last || last->address + last->bytes != address)
        return array_push(&copy->ranges, (struct tensor_range){address, bytes});
    last->bytes += bytes;
    return true;
}

static uint64_t count_numbers(const char *at)
{
    uint64_t count = 0;
    for (uint64_t ignored; take_decimal(&at, &ignored);)
        count++;
    return count;
}

/* The tracer's count may include transfers that have no global address: those out of bounds, and all of a copy between
 * two blocks. Then there are fewer deltas, and the two immediates follow them. */
static uint64_t count_addresses(const char *deltas, uint64_t base, uint64_t count, uint64_t fill_count)
{
    uint64_t numbers = count_numbers(deltas);
    if (!base && numbers <= IMMEDIATE_FIELDS)
        return 0;
    return fill_count < count && numbers == count - fill_count - 1 + IMMEDIATE_FIELDS ? count - fill_count : count;
}

static bool take_transfers(const char *at, uint64_t width_bytes, uint64_t total_bytes, struct bulk_copy *copy)
{
    uint64_t mode, count, address = 0;
    if (!take_decimal(&at, &mode) || (mode != MODE_LIST && (mode != MODE_DELTAS || !take_hex(&at, &address))) ||
        !take_decimal(&at, &count) || count > MAX_COPY_BYTES || count * width_bytes > MAX_COPY_BYTES)
        return false;
    if (count && !copy->fill_bytes)
        width_bytes = max_u64(width_bytes, total_bytes / count);
    if (!width_bytes)
        return true;
    if (mode == MODE_DELTAS)
        count = count_addresses(at, address, count, copy->fill_bytes / width_bytes);
    for (uint64_t i = 0, delta = 0; i < count && (mode == MODE_DELTAS || text_starts_with(at, "0x")); i++) {
        if (mode == MODE_LIST ? !take_hex(&at, &address) : i && !take_decimal(&at, &delta))
            return false;
        address += delta;
        if (!add_transfer(copy, address, (uint32_t)width_bytes))
            return false;
    }
    return true;
}

bool bulk_copy_parse(const char *fields, uint64_t width_bytes, struct bulk_copy *copy)
{
    uint64_t mbarrier, is_multicast, mask = 0, bytes, fill_bytes;
    if (!take_hex(&fields, &mbarrier) || !take_decimal(&fields, &is_multicast) ||
        (is_multicast && !take_hex(&fields, &mask)) || !take_decimal(&fields, &bytes) ||
        !take_decimal(&fields, &fill_bytes) || max_u64(max_u64(bytes, fill_bytes), width_bytes) > MAX_COPY_BYTES)
        return false;
    copy->mbarrier = (uint32_t)mbarrier;
    copy->multicast_mask = (uint16_t)mask;
    copy->fill_bytes = (uint32_t)fill_bytes;
    copy->ranges.count = 0;
    if (!take_transfers(fields, width_bytes, bytes, copy))
        return false;
    uint64_t addressed_bytes = 0;
    for (size_t i = 0; i < copy->ranges.count; i++)
        addressed_bytes += copy->ranges.items[i].bytes;
    if (bytes > addressed_bytes + fill_bytes)
        copy->fill_bytes = (uint32_t)(bytes - addressed_bytes);
    return true;
}

/* How often the first `size` ranges occur at the stride of their first repeat. */
static uint32_t count_repeats(const struct tensor_range *ranges, size_t range_count, size_t size, uint64_t limit)
{
    uint64_t stride_bytes = size < range_count ? ranges[size].address - ranges[0].address : 0;
    if (!stride_bytes || stride_bytes % STRIDE_UNIT_BYTES || stride_bytes >> STRIDE_BITS)
        return 1;
    size_t end = size;
    while (end < range_count && end < limit * size && ranges[end].bytes == ranges[0].bytes &&
           ranges[end].address - ranges[end - size].address == stride_bytes)
        end++;
    return (uint32_t)(end / size);
}

/* A range that is too long for a row is cut into rows, and what is left of it stays. Gives the ranges used up. */
static size_t fit_long_range(struct tensor_range *range, struct box_shape *shape)
{
    uint32_t row_bytes = MAX_BOX_COUNT * shape->element_bytes;
    shape->counts[0] = MAX_BOX_COUNT;
    shape->counts[1] = (uint32_t)min_u64(min_u64(range->bytes, MAX_BOX_BYTES) / row_bytes, MAX_BOX_COUNT);
    shape->strides_bytes[1] = row_bytes;
    range->address += shape->counts[1] * row_bytes;
    range->bytes -= shape->counts[1] * row_bytes;
    return range->bytes == 0;
}

static size_t fit_rows(const struct tensor_range *ranges, size_t range_count, struct box_shape *shape)
{
    shape->counts[0] = ranges->bytes / shape->element_bytes;
    size_t size = 1;
    for (unsigned i = 1; i < TENSOR_MAX_RANK; i++) {
        uint64_t limit = min_u64(MAX_BOX_COUNT, MAX_BOX_BYTES / (size * ranges->bytes));
        uint32_t count = count_repeats(ranges, range_count, size, limit);
        if (count < 2)
            break;
        shape->counts[i] = count;
        shape->strides_bytes[i] = ranges[size].address - ranges[0].address;
        size *= count;
    }
    return size;
}

static bool find_map(struct box_table *table, const struct box_shape *shape, uint32_t *map)
{
    const uint32_t *known = hash_map_find(&table->map_of_shape, shape);
    *map = known ? *known : (uint32_t)table->maps.count;
    if (known)
        return true;
    if (*map == MAX_MAPS || !array_push(&table->maps, (struct box_map){*shape, UINT64_MAX, 0}))
        return false;
    uint32_t *added = hash_map_insert(&table->map_of_shape, shape);
    if (added)
        *added = *map;
    return added;
}

bool box_take(struct box_table *table, struct bulk_copy *copy, size_t *first, uint32_t instruction_id, bool is_fill,
              uint32_t *map)
{
    struct tensor_range *range = &copy->ranges.items[*first];
    uint64_t address = range->address;
    struct box_shape shape = {.window = address >> WINDOW_BITS,
                              .element_bytes = 1U << lowest_bit(address | range->bytes | MAX_ELEMENT_BYTES),
                              .instruction_id = instruction_id,
                              .is_fill = is_fill};
    size_t range_count = table->maps.count < MAX_STRIDED_MAPS ? copy->ranges.count - *first : 1;
    *first += range->bytes > MAX_BOX_COUNT * shape.element_bytes ? fit_long_range(range, &shape)
                                                                 : fit_rows(range, range_count, &shape);
    if (!find_map(table, &shape, map))
        return false;
    struct box_map *found = &table->maps.items[*map];
    found->lowest_address = min_u64(found->lowest_address, address);
    found->highest_address = max_u64(found->highest_address, address);
    return true;
}

/* Its first dimension runs over all the boxes' first rows. */
struct tensor_map box_map_encode(const struct box_map *map)
{
    const struct box_shape *shape = &map->shape;
    static const enum tensor_element by_bytes[] = {
        [1] = ELEMENT_U8, [2] = ELEMENT_U16, [4] = ELEMENT_U32, [8] = ELEMENT_U64};
    struct tensor_layout layout = {.base = map->lowest_address, .element = by_bytes[shape->element_bytes]};
    for (; layout.rank < TENSOR_MAX_RANK && shape->counts[layout.rank]; layout.rank++) {
        layout.sizes[layout.rank] = layout.box[layout.rank] = shape->counts[layout.rank];
        layout.strides_bytes[layout.rank] = shape->strides_bytes[layout.rank];
        layout.steps[layout.rank] = 1;
    }
    layout.sizes[0] += (map->highest_address - map->lowest_address) / shape->element_bytes;
    return tensor_map_encode(&layout);
}

uint32_t box_coordinate(const struct box_map *map, uint64_t address)
{
    return map->shape.is_fill ? (uint32_t)-MAX_BOX_COUNT
                              : (uint32_t)((address - map->lowest_address) / map->shape.element_bytes);
}
