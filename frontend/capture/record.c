/* Reads records. The meanings of the registers were learnt from what ptxas emits for each PTX instruction. */
#include "frontend/capture/record.h"

#include <stdatomic.h>
#include <string.h>

enum { MBARRIER_COUNT_BITS = 20, BARRIER_ID_MASK = 15, BARRIER_THREADS_MASK = 0xfff, BULK_UNIT_BYTES = 16 };
#define LOCAL_WINDOW_BYTES (16 * MIB)

/* The GPU writes these while we read. */
static uint32_t live_word(const uint8_t *record, size_t offset)
{
    return *(const volatile uint32_t *)(const void *)(record + offset);
}

static bool lanes_have_arrived(const uint8_t *lanes, uint32_t lane_bytes, uint32_t mask)
{
    uint32_t common = UINT32_MAX;
    for (; mask; mask &= mask - 1)
        common &= live_word(lanes, (lowest_bit(mask) + 1) * lane_bytes - sizeof(uint32_t));
    return common >> 31;
}

bool record_is_whole(const uint8_t *record, const struct site *site, uint32_t executing_mask)
{
    size_t offset = RECORD_UNIT_BYTES;
    for (; executing_mask && offset < site->lanes_offset; offset += RECORD_UNIT_BYTES)
        if (!live_word(record, offset))
            return false;
    for (unsigned i = 0; executing_mask && i < site->lane_source_count; i++) {
        uint32_t lane_bytes = lane_source_bytes(&site->lane_sources[i]);
        if (!lanes_have_arrived(record + offset, lane_bytes, executing_mask))
            return false;
        offset += WARP_LANES * lane_bytes;
    }
    atomic_thread_fence(memory_order_acquire);
    return true;
}

void record_scalars(const uint8_t *record, const struct site *site, uint32_t scalars[MAX_SCALARS])
{
    for (unsigned i = 0, sent = 0; i < MAX_SCALARS; i++) {
        scalars[i] = site->scalars[i].number;
        if (site->scalars[i].kind == SCALAR_NUMBER)
            continue;
        size_t unit = 1 + sent / SCALARS_PER_UNIT, word = 1 + sent % SCALARS_PER_UNIT;
        scalars[i] = live_word(record, unit * RECORD_UNIT_BYTES + word * sizeof(uint32_t));
        sent++;
    }
}

void record_tensor_map(const uint8_t *record, const struct site *site, struct tensor_map *map)
{
    const uint8_t *unit = record + site->map_offset;
    for (size_t at = 0; at < TENSOR_MAP_BYTES; at += MAP_BYTES_PER_UNIT, unit += RECORD_UNIT_BYTES)
        memcpy(map->bytes + at, unit + RECORD_UNIT_BYTES - MAP_BYTES_PER_UNIT, MAP_BYTES_PER_UNIT);
}

/* ---- Addresses. Every lane is converted, executing or not, so that these loops vectorize. ---- */

static void read_wide(const uint8_t *lanes, const struct lane_source *source, uint64_t addresses[WARP_LANES])
{
    uint64_t offset = (uint64_t)source->offset_bytes;
    memcpy(addresses, lanes, WARP_LANES * sizeof *addresses);
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        addresses[lane] = (addresses[lane] + offset) & INT64_MAX;
}

static void read_narrow(const uint8_t *lanes, const struct lane_source *source, uint32_t rank,
                        uint64_t addresses[WARP_LANES])
{
    bool is_own = source->space == LANE_SPACE_OWN_SHARED;
    uint32_t kept = is_own ? (1u << SHARED_RANK_SHIFT) - 1 : INT32_MAX, added = is_own ? rank << SHARED_RANK_SHIFT : 0;
    uint32_t words[WARP_LANES], offset = (uint32_t)source->offset_bytes;
    memcpy(words, lanes, sizeof words);
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        addresses[lane] = ((words[lane] + offset) & kept) | added;
}

static void move_windows(const struct warp_windows *windows, uint64_t addresses[WARP_LANES])
{
    for (unsigned lane = 0; lane < WARP_LANES; lane++) {
        if (addresses[lane] - windows->local_base < LOCAL_WINDOW_BYTES)
            addresses[lane] += GENERIC_LOCAL_BASE - windows->local_base;
        else if (addresses[lane] - windows->shared_base < windows->shared_bytes)
            addresses[lane] += GENERIC_SHARED_BASE - windows->shared_base;
    }
}

static void read_addresses(const uint8_t *record, const struct site *site, const struct warp_windows *windows,
                           struct lane_operands *operands)
{
    const uint8_t *lanes = record + site->lanes_offset;
    for (unsigned i = 0; i < site->lane_source_count; i++) {
        const struct lane_source *source = &site->lane_sources[i];
        if (source->is_wide)
            read_wide(lanes, source, operands->addresses[i]);
        else
            read_narrow(lanes, source, windows->rank, operands->addresses[i]);
        if (source->space == LANE_SPACE_GENERIC)
            move_windows(windows, operands->addresses[i]);
        operands->address_masks[i] = operands->mask;
        lanes += WARP_LANES * lane_source_bytes(source);
    }
}

/* ---- Values. ---- */

static void read_bulk_common(const uint32_t *scalars, uint32_t *values)
{
    values[BULK_SHARED_ADDRESS] = scalars[0];
    values[BULK_MBARRIER] = scalars[1];
    values[BULK_MULTICAST] = scalars[2] >> 16;
}

/* The spatial dimensions share 16 bits for their im2col offsets. */
static void read_tensor_copy(const struct site *site, const uint32_t *scalars, uint32_t *values)
{
    read_bulk_common(scalars, values);
    memcpy(&values[BULK_COORDINATES], &scalars[3], site->tensor_rank * sizeof *values);
    for (unsigned i = 0; i + 2 < site->tensor_rank; i++) {
        unsigned bits = 16 / (site->tensor_rank - 2);
        values[BULK_IM2COL_OFFSETS + i] = scalars[2] >> (i * bits) & ((1u << bits) - 1);
    }
}

static void read_bulk_copy(const uint32_t *scalars, struct lane_operands *operands)
{
    read_bulk_common(scalars, operands->values);
    operands->values[BULK_BYTES] = (scalars[2] & UINT16_MAX) * BULK_UNIT_BYTES;
    operands->address_masks[0] = operands->mask;
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        operands->addresses[0][lane] = (uint64_t)scalars[4] << 32 | scalars[3];
}

void record_operands(const uint8_t *record, const struct site *site, const uint32_t scalars[MAX_SCALARS],
                     const struct warp_windows *windows, struct lane_operands *operands)
{
    uint32_t *values = operands->values;
    memset(values, 0, sizeof operands->values);
    memset(operands->address_masks, 0, sizeof operands->address_masks);
    read_addresses(record, site, windows, operands);
    switch (site->form) {
    case FORM_ACCESS:
        operands->address_masks[0] &= scalars[0];
        break;
    case FORM_EXIT:
        operands->mask &= scalars[0];
        break;
    case FORM_VALUE:
        values[0] = scalars[0];
        break;
    case FORM_BARRIER:
    case FORM_PACKED_BARRIER:
        values[BARRIER_ID] = scalars[0] & BARRIER_ID_MASK;
        values[BARRIER_THREADS] = (site->form == FORM_BARRIER ? scalars[1] : scalars[1] >> 16) & BARRIER_THREADS_MASK;
        break;
    case FORM_MBARRIER_INIT: /* it counts up to zero */
        values[MBARRIER_ARRIVALS] = -(scalars[0] >> 1) & ((1u << MBARRIER_COUNT_BITS) - 1);
        values[MBARRIER_FIRST_PHASE] = scalars[1] >> 31;
        break;
    case FORM_ARRIVAL:
        values[MBARRIER_ARRIVALS] = scalars[0];
        values[MBARRIER_BYTES] = scalars[1] - scalars[2];
        break;
    case FORM_PHASE_TEST:
        values[MBARRIER_PARITY] = scalars[0] >> 31;
        values[MBARRIER_PASSED] = (scalars[1] & operands->mask) == operands->mask;
        break;
    case FORM_TENSOR_COPY:
        read_tensor_copy(site, scalars, values);
        break;
    case FORM_BULK_COPY:
        read_bulk_copy(scalars, operands);
        break;
    default:
        break;
    }
}
