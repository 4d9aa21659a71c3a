#include "traces/lanes.h"

#include "traces/coding.h"

/* Scattered lanes are bit-packed from their minimum. Ordered ones are differences from lane to lane. */
enum { DIFFERENCES = 0x80, SHIFT_MASK = 63, WIDEST_PACKED_BITS = 56 };

static uint8_t *store_differences(uint8_t *at, uint32_t mask, const uint64_t *addresses, unsigned shift)
{
    *at++ = (uint8_t)(DIFFERENCES | shift);
    uint64_t previous = addresses[lowest_bit(mask)];
    for (uint32_t rest = mask & (mask - 1); rest; rest &= rest - 1) {
        uint64_t address = addresses[lowest_bit(rest)];
        at = store_varint(at, zigzag((uint64_t)((int64_t)(address - previous) >> shift)));
        previous = address;
    }
    return at;
}

static uint8_t *store_packed(uint8_t *at, uint32_t mask, const uint64_t *addresses, uint64_t least, unsigned shift,
                             unsigned width)
{
    *at++ = (uint8_t)shift;
    *at++ = (uint8_t)width;
    uint64_t bits = 0;
    unsigned held = 0;
    for (uint32_t rest = mask; rest; rest &= rest - 1) {
        bits |= (addresses[lowest_bit(rest)] - least) >> shift << held;
        held += width;
        memcpy(at, &bits, sizeof bits);
        at += held / 8;
        bits >>= held / 8 * 8;
        held %= 8;
    }
    return at + (held > 0);
}

static unsigned bit_length(uint64_t value)
{
    return 64 - (unsigned)__builtin_clzll(value | 1);
}

uint8_t *lanes_store(uint8_t *at, uint32_t mask, const uint64_t *addresses, uint64_t *anchor)
{
    uint64_t first = addresses[lowest_bit(mask)];
    uint64_t least = first;
    uint64_t most = first;
    uint64_t previous = first;
    uint64_t varying = 0;
    unsigned difference_bits[WARP_LANES];
    unsigned lanes = 0;
    for (uint32_t rest = mask; rest; rest &= rest - 1) {
        uint64_t address = addresses[lowest_bit(rest)];
        least = min_u64(least, address);
        most = max_u64(most, address);
        varying |= address - first;
        difference_bits[lanes++] = bit_length(zigzag(address - previous));
        previous = address;
    }
    unsigned shift = varying ? lowest_bit(varying) : 0;
    unsigned width = bit_length((most - least) >> shift);
    /* What zlib's Huffman codes leave of a difference: its bits, and about two for its length. */
    unsigned differences_cost = 0;
    for (unsigned i = 1; i < lanes; i++)
        differences_cost += 2 + (difference_bits[i] > shift ? difference_bits[i] - shift : 0);
    if (width > WIDEST_PACKED_BITS || differences_cost < width * lanes) {
        *anchor = first;
        return store_differences(at, mask, addresses, shift);
    }
    *anchor = least;
    return store_packed(at, mask, addresses, least, shift, width);
}

static void load_differences(const uint8_t **at, uint32_t mask, unsigned shift, int64_t *offsets_bytes)
{
    const uint8_t *next = *at;
    uint64_t offset = 0;
    for (uint32_t rest = mask & (mask - 1); rest; rest &= rest - 1) {
        offset += unzigzag(load_varint(&next)) << shift;
        offsets_bytes[lowest_bit(rest)] = (int64_t)offset;
    }
    *at = next;
}

static uint64_t load_packed(const uint8_t **at, uint32_t mask, unsigned shift, int64_t *offsets_bytes)
{
    unsigned width = (unsigned)min_u64(**at, WIDEST_PACKED_BITS);
    const uint8_t *fields = *at + 1;
    uint64_t field_mask = (UINT64_C(1) << width) - 1;
    uint64_t bits;
    memcpy(&bits, fields, sizeof bits);
    uint64_t first = bits & field_mask;
    unsigned position = 0;
    for (uint32_t rest = mask; rest; rest &= rest - 1, position += width) {
        memcpy(&bits, fields + position / 8, sizeof bits);
        offsets_bytes[lowest_bit(rest)] = (int64_t)(((bits >> position % 8 & field_mask) - first) << shift);
    }
    *at = fields + divide_up(position, 8);
    return first << shift;
}

uint64_t lanes_load(const uint8_t **at, uint32_t mask, int64_t *offsets_bytes)
{
    unsigned head = *(*at)++;
    if (mask != ALL_LANES)
        memset(offsets_bytes, 0, WARP_LANES * sizeof *offsets_bytes);
    if (!(head & DIFFERENCES))
        return load_packed(at, mask, head & SHIFT_MASK, offsets_bytes);
    offsets_bytes[0] = 0;
    load_differences(at, mask, head & SHIFT_MASK, offsets_bytes);
    return 0;
}
