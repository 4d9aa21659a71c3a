/* Loads and stores. Every access takes effect at once, so fences and cache controls have nothing to do. */
#include "frontend/emulate/machine/access.h"
#include "frontend/emulate/machine/fault.h"
#include "frontend/emulate/machine/isa/forms.h"
#include "frontend/emulate/machine/lanes.h"

#include <inttypes.h>

enum { QUERY_GLOBAL, QUERY_SHARED, QUERY_CLUSTER_SHARED, QUERY_LOCAL };
enum { BANK_BYTES = 64 * KIB };

typedef uint32_t quad __attribute__((vector_size(16), aligned(4), may_alias));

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

/* Lanes whose second predicate is false get zeros. */
HANDLER(load)
{
    uint32_t reading = mask & read_optional_condition(warp, op);
    uint8_t *places[WARP_LANES];
    if (!access_find(warp, op, "read", op->access_bytes, reading, places))
        return;
    gather(warp, op, reading, places);
    for (unsigned i = 0; reading != mask && i < word_count(op); i++)
        write_row(warp, op->result_row + i, mask & ~reading, &warp->rows[ZERO_ROW]);
    write_predicate(warp, op, 0, mask, 0);
}

HANDLER(store)
{
    uint8_t *places[WARP_LANES];
    if (!access_find(warp, op, "write", op->access_bytes, mask, places))
        return;
    const union lanes *from = &warp->rows[op->sources[0].row];
    if (op->access_bytes == 1)
        FOR_LANES_IN (mask)
            *places[lane] = (uint8_t)from->u[lane];
    else if (op->access_bytes == 2)
        FOR_LANES_IN (mask)
            memcpy(places[lane], &from->u[lane], 2);
    else if (op->access_bytes == 16) /* in one piece, since a host thread may be watching pinned memory */
        FOR_LANES_IN (mask)
            *(volatile quad *)(void *)places[lane] =
                (quad){from[0].u[lane], from[1].u[lane], from[2].u[lane], from[3].u[lane]};
    else
        for (unsigned i = 0; i < word_count(op); i++)
            FOR_LANES_IN (mask)
                memcpy(places[lane] + i * sizeof(uint32_t), &from[i].u[lane], sizeof(uint32_t));
}

HANDLER(load_constant)
{
    for (unsigned i = 0; i < word_count(op); i++) {
        union lanes value = broadcast(read_word(op, op->sources[0].scalar + i * sizeof(uint32_t)));
        write_row(warp, op->result_row + i, op->is_uniform_result ? ALL_LANES : mask, &value);
    }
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
