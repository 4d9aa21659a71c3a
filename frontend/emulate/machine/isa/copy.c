/* Asynchronous copies between global and shared memory. They land at once. */
#include "common/text.h"
#include "frontend/emulate/machine/access.h"
#include "frontend/emulate/machine/isa/bulk.h"
#include "frontend/emulate/machine/isa/forms.h"
#include "frontend/emulate/machine/isa/mbarrier.h"
#include "frontend/emulate/machine/lanes.h"

enum { GLOBAL_SET, SHARED_SET };

/* With .ZFILL, the low bits of the source address say how many bytes at the end are zeros instead. */
static void copy_partly(struct machine_warp *warp, const struct machine_op *op, uint32_t mask, uint64_t *from,
                        uint8_t *const to[WARP_LANES])
{
    FOR_LANES_IN (mask) {
        uint32_t zero_bytes = (uint32_t)(from[lane] % op->access_bytes);
        struct access read = {"read", SPACE_GLOBAL, op->access_bytes - zero_bytes, op->access_bytes};
        from[lane] -= zero_bytes;
        const uint8_t *place = access_locate_one(warp, lane, &read, from[lane]);
        if (!place)
            return;
        memcpy(to[lane], place, read.bytes);
        memset(to[lane] + read.bytes, 0, zero_bytes);
    }
}

/* Each size has a loop of its own, since a copy of a size that the compiler does not know is many times slower. */
INLINE void copy_lanes(uint8_t *const to[WARP_LANES], uint8_t *const from[WARP_LANES], uint32_t copying,
                       uint32_t zeroing, size_t bytes)
{
    FOR_LANES_IN (copying)
        memcpy(to[lane], from[lane], bytes);
    FOR_LANES_IN (zeroing)
        memset(to[lane], 0, bytes);
}

/* Lanes whose second predicate is false write zeros. */
HANDLER(copy_to_shared)
{
    uint32_t bytes = op->access_bytes, reading = mask & read_optional_condition(warp, op), partial = 0;
    uint64_t *sources = access_compute(warp, op, 1, GLOBAL_SET, reading);
    if (op->flags & FLAG_ZFILL)
        FOR_ALL_LANES
            partial |= lane_bit_if(((uint32_t)sources[lane] & (bytes - 1)) != 0, lane);
    uint32_t whole = partial & reading ? 0 : reading;
    struct access read = {"read", SPACE_GLOBAL, bytes, bytes, whole, sources};
    struct access write = {"write", SPACE_SHARED, bytes, bytes, mask, access_compute(warp, op, 0, SHARED_SET, mask)};
    uint8_t *from[WARP_LANES], *to[WARP_LANES];
    if (!access_locate(warp, &write, to) || (whole && !access_locate(warp, &read, from)))
        return;
    if (bytes == 16)
        copy_lanes(to, from, whole, mask & ~reading, 16);
    else if (bytes == 8)
        copy_lanes(to, from, whole, mask & ~reading, 8);
    else
        copy_lanes(to, from, whole, mask & ~reading, 4);
    copy_partly(warp, op, reading & ~whole, sources, to);
}

/* The type is unsigned unless it is spelled. */
static struct reduction reduction_of(const struct machine_op *op)
{
    enum type unsigned_type = op->access_bytes == sizeof(uint64_t) ? TYPE_U64 : TYPE_U32;
    return (struct reduction){op->variant, op->types[0] ? op->types[0] : unsigned_type};
}

/* STAS and REDAS. Their register pair holds the data's address and that of the mbarrier which counts the bytes. */
static void store_remotely(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    struct lane_operands *operands = &warp->grid->operands;
    uint64_t *addresses = access_compute(warp, op, 0, 0, mask);
    FOR_ALL_LANES
        operands->addresses[1][lane] = warp->rows[op->addresses[0].base_row + 1].u[lane];
    operands->address_masks[1] = mask;
    struct access write = {bulk_write_verb(op), SPACE_SHARED, op->access_bytes, op->access_bytes, mask, addresses};
    struct access signal = {"barrier update", SPACE_SHARED, sizeof(uint64_t),
                            sizeof(uint64_t), mask,         operands->addresses[1]};
    uint8_t *places[WARP_LANES], *barriers[WARP_LANES];
    if (!access_locate(warp, &write, places) || !access_locate(warp, &signal, barriers))
        return;
    FOR_LANES_IN (mask) {
        uint32_t words[BULK_UNIT_BYTES / sizeof(uint32_t)];
        for (unsigned i = 0; i < op->access_bytes / sizeof(uint32_t); i++)
            words[i] = warp->rows[op->sources[0].row + i].u[lane];
        bulk_write(reduction_of(op), places[lane], (const uint8_t *)words, op->access_bytes);
        mbarrier_update(barriers[lane], 0, -op->access_bytes, 0);
    }
}

/* The last operand has the size in its lower half, and the ranks that a multicast reaches in its upper one. */
static uint32_t bulk_bytes(const struct machine_warp *warp, const struct machine_op *op)
{
    return read_bits(warp, op, 0).u[0] % 0x10000 * BULK_UNIT_BYTES;
}

static void record_bulk(struct machine_warp *warp, const struct machine_op *op, uint32_t mask, uint64_t far_address,
                        uint32_t shared_address, uint32_t mbarrier)
{
    struct lane_operands *operands = &warp->grid->operands;
    operands->address_masks[0] = mask;
    FOR_ALL_LANES
        operands->addresses[0][lane] = far_address;
    operands->values[BULK_SHARED_ADDRESS] = shared_address;
    operands->values[BULK_MBARRIER] = mbarrier;
    operands->values[BULK_MULTICAST] = read_bits(warp, op, 0).u[0] >> 16;
    operands->values[BULK_BYTES] = bulk_bytes(warp, op);
}

/* NULL after a fault. */
static const uint8_t *find_source(struct machine_warp *warp, const struct machine_op *op, unsigned lane,
                                  enum address_space space, uint64_t address)
{
    struct access read = {"read", space, bulk_bytes(warp, op), BULK_UNIT_BYTES};
    return read.bytes ? access_locate_one(warp, lane, &read, address) : NULL;
}

/* UBLKCP.S.G, and UBLKCP.S.S and UBLKRED.S.S. The destination is followed by its mbarrier. */
static void copy_bulk_to_shared(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    unsigned lane = lowest_bit(mask);
    uint32_t to = uniform_word(warp, &op->addresses[0], 0), mbarrier = uniform_word(warp, &op->addresses[0], 1);
    uint64_t from = uniform_pair(warp, &op->addresses[1]);
    if (op->space == SPACE_SHARED) {
        from = (uint32_t)from;
        record_bulk(warp, op, mask, GENERIC_SHARED_BASE + to, (uint32_t)from, mbarrier);
    } else {
        record_bulk(warp, op, mask, from, to, mbarrier);
    }
    const uint8_t *source = find_source(warp, op, lane, op->space, from);
    struct access write = {bulk_write_verb(op), SPACE_SHARED, bulk_bytes(warp, op), BULK_UNIT_BYTES};
    struct bulk_receivers receivers;
    if (!source || !bulk_find_receivers(warp, lane, &write, to, &receivers))
        return;
    for (unsigned i = 0; i < receivers.count; i++) {
        bulk_write(reduction_of(op), receivers.places[i], source, write.bytes);
        mbarrier_update(receivers.mbarriers[i], 0, -(int32_t)write.bytes, 0);
    }
}

static void copy_bulk_to_global(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    uint64_t to = uniform_pair(warp, &op->addresses[0]);
    uint32_t from = uniform_word(warp, &op->addresses[1], 0);
    record_bulk(warp, op, mask, to, from, 0);
    const uint8_t *source = find_source(warp, op, lowest_bit(mask), SPACE_SHARED, from);
    struct access write = {bulk_write_verb(op), SPACE_GLOBAL, bulk_bytes(warp, op), BULK_UNIT_BYTES};
    uint8_t *destination = source ? access_locate_one(warp, lowest_bit(mask), &write, to) : NULL;
    if (destination)
        bulk_write(reduction_of(op), destination, source, write.bytes);
}

/* The first two modifiers name the destination's space and the source's, which becomes the op's. */
static bool read_sides(struct machine_op *op, struct machine_program *program)
{
    const char *sides = strchr(op->sass->mnemonic, '.');
    bool to_global = text_starts_with(sides, ".G.S"), from_global = text_starts_with(sides, ".S.G");
    op->execute = to_global ? copy_bulk_to_global : copy_bulk_to_shared;
    op->space = from_global ? SPACE_GLOBAL : SPACE_SHARED;
    return (to_global || from_global || text_starts_with(sides, ".S.S")) && bulk_read_update(op, program);
}

static void prefetch_bulk(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    record_bulk(warp, op, mask, uniform_pair(warp, &op->addresses[0]), 0, 0);
}

const struct form COPY_FORMS[] = {
    {"LDGSTS", NULL, copy_to_shared, CACHE_HINTS " ACCESS BYPASS ZFILL 32 64 128"},
    {"STAS", NULL, store_remotely, "32 64 128", .prepare = bulk_read_update},
    {"REDAS", BULK_UPDATES, store_remotely, "32 64 U32 S32 U64", .prepare = bulk_read_update},
    {"UBLKCP", "S", NULL, "G MULTICAST", .prepare = read_sides},
    {"UBLKRED", "S", NULL, "G " BULK_UPDATES " U32 S32 U64 S64 F16 BF16 F32 F64 RN", .prepare = read_sides},
    {"UBLKPF", NULL, prefetch_bulk, "L2"},
    {0},
};
