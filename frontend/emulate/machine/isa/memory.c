/* Loads and stores. Every access takes effect at once, so fences and cache controls have nothing to do. */
#include "frontend/emulate/machine/access.h"
#include "frontend/emulate/machine/fault.h"
#include "frontend/emulate/machine/isa/forms.h"
#include "frontend/emulate/machine/lanes.h"

#include <inttypes.h>

enum { QUERY_GLOBAL, QUERY_SHARED, QUERY_CLUSTER_SHARED, QUERY_LOCAL };
enum { BANK_BYTES = 64 * KIB, MOST_LANE_BYTES = 16 };

INLINE uint32_t read_word(const struct machine_op *op, const uint8_t *place)
{
    uint32_t word = 0;
    if (op->access_bytes >= sizeof word) {
        memcpy(&word, place, sizeof word);
        return word;
    }
    word = op->access_bytes == 1 ? place[0] : place[0] | (uint32_t)place[1] << 8;
    return (uint32_t)packed_field(word, 0, 8 * op->access_bytes, type_is_unsigned(op->types[0]));
}

INLINE unsigned word_count(const struct machine_op *op)
{
    return (op->access_bytes + 3U) / 4;
}

INLINE void gather(struct machine_warp *warp, const struct machine_op *op, uint32_t mask,
                   uint8_t *const places[WARP_LANES])
{
    for (unsigned i = 0; i < word_count(op); i++) {
        uint32_t *restrict to = warp->rows[op->result_row + i].u;
        if (mask == ALL_LANES && op->access_bytes >= sizeof *to)
            FOR_ALL_LANES
                memcpy(&to[lane], places[lane] + i * sizeof *to, sizeof *to);
        else
            FOR_LANES_IN (mask)
                to[lane] = read_word(op, places[lane] + i * sizeof *to);
    }
}

/* What the lanes load or store, one lane's bytes after another's. */
union packed {
    uint8_t bytes[WARP_LANES * MOST_LANE_BYTES];
    uint16_t halves[WARP_LANES];
    uint32_t words[WARP_LANES * MOST_LANE_BYTES / sizeof(uint32_t)];
};

/* In these functions `bytes` is the op's size as a constant, so that each size gets vector code of its own. */
INLINE void unpack(struct machine_warp *warp, const struct machine_op *op, uint32_t mask, const uint8_t *restrict from,
                   unsigned bytes)
{
    union lanes words[MOST_LANE_BYTES / sizeof(uint32_t)];
    if (bytes < sizeof(uint32_t)) {
        uint32_t sign = type_is_unsigned(op->types[0]) ? 0 : 1U << (8 * bytes - 1);
        FOR_ALL_LANES {
            uint16_t value = from[lane];
            if (bytes == sizeof value)
                memcpy(&value, from + lane * bytes, sizeof value);
            words[0].u[lane] = (value ^ sign) - sign;
        }
    } else {
        FOR_ALL_LANES
            for (unsigned i = 0; i < bytes / sizeof(uint32_t); i++)
                memcpy(&words[i].u[lane], from + lane * bytes + i * sizeof(uint32_t), sizeof(uint32_t));
    }
    for (unsigned i = 0; i < divide_up(bytes, sizeof(uint32_t)); i++)
        write_row(warp, op->result_row + i, mask, &words[i]);
}

INLINE void pack(const struct machine_warp *warp, const struct machine_op *op, union packed *restrict to,
                 unsigned bytes)
{
    const union lanes *restrict from = &warp->rows[op->sources[0].row];
    FOR_ALL_LANES {
        if (bytes == 1)
            to->bytes[lane] = (uint8_t)from->u[lane];
        else if (bytes == 2)
            to->halves[lane] = (uint16_t)from->u[lane];
        for (unsigned i = 0; i < bytes / sizeof(uint32_t); i++)
            to->words[lane * (bytes / sizeof(uint32_t)) + i] = from[i].u[lane];
    }
}

INLINE bool may_be_in_step(const struct access *access, uint32_t stride_bytes)
{
    return access->mask == ALL_LANES &&
           access->addresses[WARP_LANES - 1] - access->addresses[0] == (uint64_t)(WARP_LANES - 1) * stride_bytes;
}

INLINE void load_sized(struct machine_warp *warp, const struct machine_op *op, const struct access *access,
                       unsigned bytes)
{
    const uint8_t *place = may_be_in_step(access, bytes) ? access_locate_in_step(warp, access, bytes) : NULL;
    if (place) {
        unpack(warp, op, ALL_LANES, place, bytes);
        return;
    }
    place = may_be_in_step(access, 0) ? access_locate_in_step(warp, access, 0) : NULL;
    if (place) {
        for (unsigned i = 0; i < divide_up(bytes, sizeof(uint32_t)); i++)
            write_row_of_one(warp, op->result_row + i, ALL_LANES, read_word(op, place + i * sizeof(uint32_t)));
        return;
    }
    uint8_t *places[WARP_LANES];
    if (!access->mask || !access_locate(warp, access, places))
        return;
    union packed packed;
    if (access->mask == ALL_LANES) {
        FOR_ALL_LANES
            memcpy(packed.bytes + lane * bytes, places[lane], bytes);
    } else {
        memset(packed.bytes, 0, (size_t)WARP_LANES * bytes);
        FOR_LANES_IN (access->mask)
            memcpy(packed.bytes + lane * bytes, places[lane], bytes);
    }
    unpack(warp, op, access->mask, packed.bytes, bytes);
}

/* A lane's bytes are stored in one piece, since a host thread may be watching pinned memory. */
INLINE void store_sized(struct machine_warp *warp, const struct machine_op *op, const struct access *access,
                        unsigned bytes)
{
    union packed packed;
    pack(warp, op, &packed, bytes);
    uint8_t *places[WARP_LANES];
    uint8_t *place = may_be_in_step(access, bytes) ? access_locate_in_step(warp, access, bytes) : NULL;
    if (place)
        memcpy(place, packed.bytes, (size_t)WARP_LANES * bytes);
    else if (access_locate(warp, access, places))
        FOR_LANES_IN (access->mask)
            memcpy(places[lane], packed.bytes + lane * bytes, bytes);
}

#define WITH_SIZE(function, warp, op, access) \
    switch ((op)->access_bytes) {             \
    case 1:                                   \
        function((warp), (op), (access), 1);  \
        break;                                \
    case 2:                                   \
        function((warp), (op), (access), 2);  \
        break;                                \
    case 4:                                   \
        function((warp), (op), (access), 4);  \
        break;                                \
    case 8:                                   \
        function((warp), (op), (access), 8);  \
        break;                                \
    default:                                  \
        function((warp), (op), (access), 16); \
    }

/* Lanes whose second predicate is false get zeros. */
HANDLER(load)
{
    uint32_t reading = mask & read_optional_condition(warp, op), bytes = op->access_bytes;
    struct access access = {"read", op->space, bytes, bytes, reading, access_compute(warp, op, 0, 0, reading)};
    WITH_SIZE(load_sized, warp, op, &access)
    for (unsigned i = 0; reading != mask && i < word_count(op); i++)
        write_row(warp, op->result_row + i, mask & ~reading, &warp->rows[ZERO_ROW]);
    write_predicate(warp, op, 0, mask, 0);
}

HANDLER(store)
{
    uint32_t bytes = op->access_bytes;
    struct access access = {"write", op->space, bytes, bytes, mask, access_compute(warp, op, 0, 0, mask)};
    WITH_SIZE(store_sized, warp, op, &access)
}

HANDLER(load_constant)
{
    for (unsigned i = 0; i < word_count(op); i++)
        write_row_of_one(warp, op->result_row + i, op->is_uniform_result ? ALL_LANES : mask,
                         read_word(op, op->sources[0].scalar + i * sizeof(uint32_t)));
}

static void load_indexed_constant(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    unsigned number = op->addresses[0].bank;
    const struct constant_bank *bank = &warp->grid->program->banks[number];
    uint64_t *offsets = access_compute(warp, op, 0, 0, mask);
    uint32_t written = op->is_uniform_result ? ALL_LANES : mask;
    uint8_t *places[WARP_LANES];
    FOR_LANES_IN (written) {
        if (op->addresses[0].offset_bytes < 0 && (int32_t)offsets[lane] < 0) /* the listing gives 0x9000 as -0x7000 */
            offsets[lane] = (uint32_t)(offsets[lane] + BANK_BYTES);
        bool is_misaligned = offsets[lane] & (op->access_bytes - 1U);
        if (is_misaligned || offsets[lane] + op->access_bytes > bank->bytes) {
            warp_fault(warp, is_misaligned ? FAULT_MISALIGNED_ADDRESS : FAULT_ILLEGAL_ADDRESS,
                       op->is_uniform_result ? lowest_bit(mask) : lane,
                       "%s read of %u bytes at constant address 0x%" PRIx64 ", in bank %u of %" PRIu64 " bytes",
                       is_misaligned ? "misaligned" : "out-of-bounds", op->access_bytes, offsets[lane], number,
                       bank->bytes);
            return;
        }
        places[lane] = bank->data + offsets[lane];
    }
    gather(warp, op, written, places);
}

static bool spot_index(struct machine_op *op, struct machine_program *program)
{
    (void)program;
    if (op->source_count == 0)
        op->execute = load_indexed_constant;
    return true;
}

HANDLER(query_space)
{
    const uint64_t *addresses = access_compute(warp, op, 0, 0, mask);
    uint32_t shared = 0, own = 0, local = 0;
    FOR_ALL_LANES {
        shared |= lane_bit_if(addresses[lane] - GENERIC_SHARED_BASE < GENERIC_WINDOW_BYTES, lane);
        own |= lane_bit_if((uint32_t)addresses[lane] >> SHARED_RANK_SHIFT == warp->block->rank, lane);
        local |= lane_bit_if(addresses[lane] - GENERIC_LOCAL_BASE < GENERIC_WINDOW_BYTES, lane);
    }
    uint32_t answers[] = {[QUERY_GLOBAL] = ~(shared | local),
                          [QUERY_SHARED] = shared & own,
                          [QUERY_CLUSTER_SHARED] = shared,
                          [QUERY_LOCAL] = local};
    write_predicate(warp, op, 0, mask, answers[op->variant]);
}

/* A prefetch may name any address. */
static void note_address(struct machine_warp *warp, const struct machine_op *op, uint32_t mask)
{
    access_compute(warp, op, 0, 0, mask);
}

#define ACCESS_MODIFIERS CACHE_HINTS " U U8 S8 U16 S16 32 64 128"

const struct form MEMORY_FORMS[] = {
    {"LDG LDS LDL LD", NULL, load, ACCESS_MODIFIERS},
    {"STG STS STL ST", NULL, store, ACCESS_MODIFIERS},
    {"LDC ULDC", NULL, load_constant, "U8 S8 U16 S16 32 64", .prepare = spot_index},
    {"QSPC", "G", query_space, "E", QUERY_GLOBAL},
    {"QSPC", "S", query_space, "E", QUERY_SHARED},
    {"QSPC", "D", query_space, "E", QUERY_CLUSTER_SHARED},
    {"QSPC", "L", query_space, "E", QUERY_LOCAL},
    {"CCTL CCTLL", NULL, note_address, "E D U C I PF1 PF2 WB IV IVALL IVALLP WBALL WBALLP RS RML2 DML2"},
    {0},
};
