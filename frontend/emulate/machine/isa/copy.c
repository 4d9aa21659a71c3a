/* Asynchronous copies between global and shared memory. They land at once. */
#include "frontend/emulate/machine/access.h"
#include "frontend/emulate/machine/isa/forms.h"
#include "frontend/emulate/machine/isa/mbarrier.h"
#include "frontend/emulate/machine/lanes.h"

enum { GLOBAL_SET, SHARED_SET };
enum { BULK_UNIT_BYTES = 16 };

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

/* Lanes whose second predicate is false write zeros. */
static void copy_to_shared(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    uint32_t bytes = op->access_bytes, reading = mask & read_optional_condition(warp, op);
    uint64_t *sources = access_compute(warp, op, 1, GLOBAL_SET, reading);
    struct access read = {"read", SPACE_GLOBAL, bytes, bytes, reading, sources};
    struct access write = {"write", SPACE_SHARED, bytes, bytes, mask, access_compute(warp, op, 0, SHARED_SET, mask)};
    uint8_t *from[WARP_LANES], *to[WARP_LANES];
    if (!access_locate(warp, &write, to))
        return;
    FOR_LANES_IN (mask & ~reading)
        memset(to[lane], 0, bytes);
    if (op->flags & FLAG_ZFILL)
        copy_partly(warp, op, reading, sources, to);
    else if (access_locate(warp, &read, from))
        FOR_LANES_IN (reading)
            memcpy(to[lane], from[lane], bytes);
}

/* STAS. Its register pair holds the data's address and that of the mbarrier which counts the bytes. */
static void store_remotely(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    struct lane_operands *operands = &warp->grid->operands;
    uint64_t *addresses = access_compute(warp, op, 0, 0, mask);
    FOR_ALL_LANES
        operands->addresses[1][lane] = warp->rows[op->addresses[0].base_row + 1].u[lane];
    operands->address_masks[1] = mask;
    struct access write = {"write", SPACE_SHARED, op->access_bytes, op->access_bytes, mask, addresses};
    struct access signal = {"barrier update", SPACE_SHARED, sizeof(uint64_t),
                            sizeof(uint64_t), mask,         operands->addresses[1]};
    uint8_t *places[WARP_LANES], *barriers[WARP_LANES];
    if (!access_locate(warp, &write, places) || !access_locate(warp, &signal, barriers))
        return;
    FOR_LANES_IN (mask) {
        for (unsigned i = 0; i < op->access_bytes / sizeof(uint32_t); i++)
            memcpy(places[lane] + i * sizeof(uint32_t), &warp->rows[op->sources[0].row + i].u[lane], sizeof(uint32_t));
        mbarrier_update(barriers[lane], 0, -op->access_bytes, 0);
    }
}

static uint32_t uniform_word(const struct machine_warp *warp, const struct address *address, unsigned index)
{
    return warp->rows[address->uniform_row + index].u[0];
}

static uint64_t uniform_pair(const struct machine_warp *warp, const struct address *address)
{
    return (uint64_t)uniform_word(warp, address, 1) << 32 | uniform_word(warp, address, 0);
}

static void record_bulk(struct machine_warp *warp, uint32_t mask, uint64_t far_address, uint32_t shared_address,
                        uint32_t mbarrier, uint32_t bytes)
{
    struct lane_operands *operands = &warp->grid->operands;
    operands->address_masks[0] = mask;
    FOR_ALL_LANES
        operands->addresses[0][lane] = far_address;
    operands->values[BULK_SHARED_ADDRESS] = shared_address;
    operands->values[BULK_MBARRIER] = mbarrier;
    operands->values[BULK_MULTICAST] = 0;
    operands->values[BULK_BYTES] = bytes;
}

static uint32_t bulk_bytes(const struct machine_warp *warp, const struct machine_op *op)
{
    return read_bits(warp, op, 0).u[0] % 0x10000 * BULK_UNIT_BYTES;
}

/* UBLKCP.TO.FROM, where the variant says which sides are shared. A shared destination is followed by its mbarrier. */
enum { TO_SHARED = 1, FROM_SHARED = 2 };

static void copy_bulk(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    bool to_shared = op->variant & TO_SHARED, from_shared = op->variant & FROM_SHARED;
    unsigned lane = lowest_bit(mask);
    uint32_t bytes = bulk_bytes(warp, op), mbarrier = to_shared ? uniform_word(warp, &op->addresses[0], 1) : 0;
    uint64_t to = to_shared ? uniform_word(warp, &op->addresses[0], 0) : uniform_pair(warp, &op->addresses[0]);
    uint64_t from = from_shared ? uniform_word(warp, &op->addresses[1], 0) : uniform_pair(warp, &op->addresses[1]);
    record_bulk(warp, mask,
                !from_shared ? from
                : to_shared  ? GENERIC_SHARED_BASE + to
                             : to,
                (uint32_t)(from_shared ? from : to), mbarrier, bytes);
    if (bytes == 0)
        return;
    struct access read = {"read", from_shared ? SPACE_SHARED : SPACE_GLOBAL, bytes, BULK_UNIT_BYTES};
    struct access write = {"write", to_shared ? SPACE_SHARED : SPACE_GLOBAL, bytes, BULK_UNIT_BYTES};
    struct access signal = {"barrier update", SPACE_SHARED, sizeof(uint64_t), sizeof(uint64_t)};
    const uint8_t *source = access_locate_one(warp, lane, &read, from);
    uint8_t *destination = access_locate_one(warp, lane, &write, to);
    uint8_t *barrier = to_shared ? access_locate_one(warp, lane, &signal, mbarrier) : NULL;
    if (source && destination)
        memmove(destination, source, bytes);
    if (barrier)
        mbarrier_update(barrier, 0, -(int32_t)bytes, 0);
}

static bool read_sides(struct machine_op *op, struct machine_program *program)
{
    (void)program;
    const char *sides = op->sass->mnemonic + strlen("UBLKCP");
    if (strlen(sides) != strlen(".S.G"))
        return false;
    op->variant = (sides[1] == 'S' ? TO_SHARED : 0) | (sides[3] == 'S' ? FROM_SHARED : 0);
    return true;
}

static void prefetch_bulk(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    record_bulk(warp, mask, uniform_pair(warp, &op->addresses[0]), 0, 0, bulk_bytes(warp, op));
}

const struct form COPY_FORMS[] = {
    {"LDGSTS", NULL, copy_to_shared, CACHE_HINTS " ACCESS BYPASS ZFILL 32 64 128"},
    {"STAS", NULL, store_remotely, "32 64 128"},
    {"UBLKCP", NULL, copy_bulk, "S G", .prepare = read_sides},
    {"UBLKPF", NULL, prefetch_bulk, "L2"},
    {0},
};
