/* Writes the probes. One saves R4 to R15 and the predicates below the stack pointer, sends its record as ring.h
 * describes, and restores them. All its branches are uniform, so the active lanes stay as they were. */
#include "frontend/capture/probes.h"

#include "common/numbers.h"
#include "traces/operation.h"

#include <string.h>

enum scratch_register {
    R_UNIT = 4, /* four: what the next store sends */
    R_WARP,
    R_ACTIVE,
    R_EXECUTING,
    R_RING,
    R_LANE,
    R_LEADER,
    R_SPARE,
    R_POINTER, /* a pair */
    R_LIMIT = R_POINTER + 2,
    R_POSITION,
    R_END,
    R_OTHER_POINTER = R_LIMIT, /* a pair, once the room is reserved */
    R_STACK = 1,
};

enum scratch_predicate { P_LEADER, P_SENDS_SCALARS, P_EXECUTES, P_SPARE };

/* Below the stack pointer. A probe that comes after its instruction keeps there what that may overwrite. */
enum {
    SLOT_REGISTERS = -PROBE_STACK_BYTES,
    SLOT_PREDICATES = SLOT_REGISTERS + 4 * (R_END - R_UNIT),
    SLOT_OLD_PREDICATES = SLOT_PREDICATES + 4,
    SLOT_OLD_BASE = SLOT_OLD_PREDICATES + 4, /* a pair */
};

enum { SETTLING_NOPS = 3, BACKOFF_TURNS = 512, SPARE_SCOREBOARD = 5, PREFETCHED_INSTRUCTIONS = 16 };
#define TOP_BIT 0x80000000u

struct probe {
    struct assembler *code;
    const struct site *site;
    uint32_t site_number;
    const struct ring_layout *layout;
};

/* ---- The kernel's own registers. ---- */

/* Results of fixed latency have no scoreboard, and must be sat out. */
static void settle(struct assembler *code)
{
    for (int i = 0; i < SETTLING_NOPS; i++)
        emit_nop(code);
}

static int32_t slot_of(unsigned scratch)
{
    return SLOT_REGISTERS + 4 * (int32_t)(scratch - R_UNIT);
}

/* The stack pointer is aligned only to 8 bytes. */
static void save(struct assembler *code)
{
    for (unsigned r = R_UNIT; r < R_END; r += 2)
        emit_stack_store(code, slot_of(r), r, 8);
    emit_read_predicates(code, R_UNIT);
    emit_stack_store(code, SLOT_PREDICATES, R_UNIT, 4);
}

static void restore(struct assembler *code)
{
    emit_stack_load(code, R_UNIT, SLOT_PREDICATES, 4);
    emit_write_predicates(code, R_UNIT);
    for (unsigned r = R_UNIT; r < R_END; r += 2)
        emit_stack_load(code, r, slot_of(r), 8);
    emit_nop(code);
}

static void keep_old_operands(struct assembler *code, const struct lane_source *source)
{
    emit_stack_store(code, SLOT_OLD_BASE, source->base, 4);
    if (source->base_is_pair)
        emit_stack_store(code, SLOT_OLD_BASE + 4, source->base + 1, 4);
    emit_stack_store(code, slot_of(R_UNIT), R_UNIT, 4);
    emit_read_predicates(code, R_UNIT);
    emit_stack_store(code, SLOT_OLD_PREDICATES, R_UNIT, 4);
    emit_stack_load(code, R_UNIT, slot_of(R_UNIT), 4);
    emit_nop(code);
}

static void fetch_register(struct assembler *code, unsigned to, unsigned from)
{
    if (from >= R_UNIT && from < R_END)
        emit_stack_load(code, to, slot_of(from), 4);
    else
        emit_move(code, to, from);
}

/* Leaves each lane's own answer in `predicate`. */
static void fetch_ballot(struct assembler *code, unsigned to, unsigned predicate, struct scalar ballot, int32_t slot)
{
    if (ballot.kind == SCALAR_UNIFORM_BALLOT) {
        emit_uniform_predicate(code, predicate, ballot.number);
        emit_ballot(code, to, predicate, false);
    } else if (ballot.kind == SCALAR_BALLOT) {
        emit_stack_load(code, to, slot, 4);
        emit_logic(code, to, LOGIC_AND, to, 1u << ballot.number);
    } else {
        emit_number(code, to, ballot.number);
    }
    emit_compare(code, predicate, ballot.is_negated ? COMPARE_EQUAL : COMPARE_NOT_EQUAL, to, SASS_RZ);
    emit_ballot(code, to, predicate, false);
}

/* ---- Reserving room. ---- */

static void point_at(struct assembler *code, unsigned pair, uint64_t address)
{
    emit_number(code, pair, (uint32_t)address);
    emit_number(code, pair + 1, (uint32_t)(address >> 32));
}

/* (z * size.y + y) * size.x + x */
static void linear_index(struct assembler *code, unsigned to, unsigned special_x, unsigned size_offset)
{
    emit_special(code, to, special_x + 2);
    for (unsigned axis = 2; axis-- > 0;) {
        emit_constant(code, R_LIMIT, size_offset + 4 * axis);
        emit_special(code, R_POSITION, special_x + axis);
        emit_multiply_add(code, to, to, R_LIMIT, R_POSITION);
    }
}

static void identify_warp(struct assembler *code)
{
    linear_index(code, R_WARP, SPECIAL_BLOCK_X, BANK_GRID_X);
    linear_index(code, R_SPARE, SPECIAL_THREAD_X, BANK_BLOCK_X);
    emit_shift_right(code, R_SPARE, lowest_bit(WARP_LANES));

    emit_constant(code, R_POSITION, BANK_BLOCK_X + 4); /* R_LIMIT still holds the block's width */
    emit_multiply_add(code, R_LIMIT, R_LIMIT, R_POSITION, SASS_RZ);
    emit_constant(code, R_POSITION, BANK_BLOCK_X + 8);
    emit_number(code, R_RING, WARP_LANES - 1);
    emit_multiply_add(code, R_LIMIT, R_LIMIT, R_POSITION, R_RING);
    emit_shift_right(code, R_LIMIT, lowest_bit(WARP_LANES));
    emit_multiply_add(code, R_WARP, R_WARP, R_LIMIT, R_SPARE);
}

/* Returns the branch, which is taken if the position is within the leader's limit. */
static size_t branch_if_room(struct assembler *code)
{
    emit_shuffle(code, R_LIMIT, R_LEADER);
    emit_scale_add(code, R_SPARE, R_POSITION, UINT32_MAX, R_LIMIT);
    emit_compare(code, P_SPARE, COMPARE_AT_LEAST, R_SPARE, SASS_RZ);
    emit_branch(code, 0);
    emit_guard(code, P_SPARE);
    return code->words.count - 1;
}

/* A counted loop, since NANOSLEEP would let other lanes of the warp run. */
static void back_off(struct assembler *code)
{
    emit_number(code, R_SPARE, BACKOFF_TURNS);
    emit_number(code, R_LIMIT, UINT32_MAX);
    size_t top = code->words.count;
    emit_scale_add(code, R_SPARE, R_SPARE, 1, R_LIMIT);
    emit_compare(code, P_SPARE, COMPARE_NOT_EQUAL, R_SPARE, SASS_RZ);
    emit_branch(code, top);
    emit_guard(code, P_SPARE);
}

static void point_at_cursor(const struct probe *probe, unsigned pair)
{
    point_at(probe->code, pair, probe->layout->cursors_address);
    emit_wide_scale_add(probe->code, pair, R_RING, RING_CURSOR_STRIDE, pair);
}

static void point_at_ring(const struct probe *probe, unsigned offset)
{
    point_at(probe->code, R_POINTER, probe->layout->rings_address + offset);
    emit_wide_scale_add(probe->code, R_POINTER, R_RING, ring_stride_bytes(probe->layout), R_POINTER);
}

/* Leaves R_POINTER at the record. */
static void reserve(const struct probe *probe)
{
    struct assembler *code = probe->code;
    point_at_cursor(probe, R_POINTER);
    point_at(code, R_LIMIT, (uint64_t)probe->site->record_bytes << 32);
    emit_atomic_add_pair(code, R_LIMIT, R_POINTER);
    emit_guard(code, P_LEADER);
    emit_shuffle(code, R_POSITION, R_LEADER);
    size_t known_room = branch_if_room(code), ask_host = code->words.count;

    point_at_ring(probe, RING_LIMIT_OFFSET);
    emit_load(code, R_LIMIT, R_POINTER, 0, ORDER_SYSTEM);
    emit_guard(code, P_LEADER);
    point_at_cursor(probe, R_POINTER);
    emit_store(code, R_POINTER, 0, R_LIMIT, 4, ORDER_GPU);
    emit_guard(code, P_LEADER);
    size_t new_room = branch_if_room(code);
    back_off(code);
    emit_branch(code, ask_host);

    land_branch(code, known_room);
    land_branch(code, new_room);
    point_at_ring(probe, RING_DATA_OFFSET);
    emit_logic(code, R_POSITION, LOGIC_AND, R_POSITION, probe->layout->bytes - 1);
    emit_wide_scale_add(code, R_POINTER, R_POSITION, 1, R_POINTER);
}

/* ---- The record. ---- */

static void send_unit(struct assembler *code, unsigned offset, unsigned predicate)
{
    emit_store(code, R_POINTER, (int32_t)offset, R_UNIT, RECORD_UNIT_BYTES, ORDER_SYSTEM);
    emit_guard(code, predicate);
}

static void fetch_scalar(const struct probe *probe, unsigned to, struct scalar scalar)
{
    struct assembler *code = probe->code;
    switch (scalar.kind) {
    case SCALAR_REGISTER:
        fetch_register(code, to, scalar.number);
        break;
    case SCALAR_UNIFORM:
        emit_uniform(code, to, scalar.number);
        break;
    case SCALAR_SPECIAL:
        emit_special(code, to, scalar.number);
        break;
    case SCALAR_CONSTANT:
        emit_constant(code, to, scalar.number);
        break;
    case SCALAR_SIGNAL_CLOCK:
        point_at(code, R_OTHER_POINTER, probe->layout->cursors_address + probe->layout->count * RING_CURSOR_STRIDE);
        emit_load(code, to, R_OTHER_POINTER, 4, ORDER_GPU);
        break;
    default:
        fetch_ballot(code, to, P_SPARE, scalar, SLOT_PREDICATES);
    }
}

/* R_UNIT still holds the site's number, which is not 0. */
static void send_scalars(const struct probe *probe)
{
    unsigned sent = 0, offset = RECORD_UNIT_BYTES;
    for (unsigned i = 0; i < MAX_SCALARS; i++) {
        if (probe->site->scalars[i].kind == SCALAR_NUMBER)
            continue;
        fetch_scalar(probe, R_UNIT + 1 + sent % SCALARS_PER_UNIT, probe->site->scalars[i]);
        if (++sent % SCALARS_PER_UNIT == 0) {
            send_unit(probe->code, offset, P_SENDS_SCALARS);
            offset += RECORD_UNIT_BYTES;
        }
    }
    if (sent % SCALARS_PER_UNIT)
        send_unit(probe->code, offset, P_SENDS_SCALARS);
}

static void send_tensor_map(const struct probe *probe)
{
    struct assembler *code = probe->code;
    emit_uniform(code, R_OTHER_POINTER, probe->site->map_uniform);
    emit_uniform(code, R_OTHER_POINTER + 1, probe->site->map_uniform + 1);
    for (unsigned i = 0; i < TENSOR_MAP_BYTES / MAP_BYTES_PER_UNIT; i++) {
        emit_generic_load_pair(code, R_UNIT + 2, R_OTHER_POINTER, (int32_t)(i * MAP_BYTES_PER_UNIT));
        emit_guard(code, P_SENDS_SCALARS);
        send_unit(code, probe->site->map_offset + i * RECORD_UNIT_BYTES, P_SENDS_SCALARS);
    }
}

static void fetch_base(const struct probe *probe, const struct lane_source *source, unsigned half)
{
    if (half && !source->base_is_pair)
        emit_number(probe->code, R_UNIT + half, 0);
    else if (probe->site->comes_after)
        emit_stack_load(probe->code, R_UNIT + half, SLOT_OLD_BASE + 4 * (int32_t)half, 4);
    else
        fetch_register(probe->code, R_UNIT + half, source->base + half);
}

static void send_lanes(const struct probe *probe, const struct lane_source *source, unsigned offset)
{
    struct assembler *code = probe->code;
    unsigned top = R_UNIT + source->is_wide;
    for (unsigned half = 0; half <= source->is_wide; half++)
        fetch_base(probe, source, half);
    if (source->scale != 1)
        emit_scale_add(code, R_UNIT, R_UNIT, source->scale, SASS_RZ);
    if (source->uniform != SASS_URZ) {
        if (source->is_wide) {
            emit_uniform(code, R_SPARE, source->uniform);
            emit_wide_scale_add(code, R_UNIT, R_SPARE, 1, R_UNIT);
        }
        emit_uniform(code, R_SPARE, source->uniform + source->is_wide);
        emit_scale_add(code, top, R_SPARE, 1, top);
    }
    emit_logic(code, top, LOGIC_OR, top, TOP_BIT);
    emit_wide_scale_add(code, R_OTHER_POINTER, R_LANE, lane_source_bytes(source), R_POINTER);
    emit_store(code, R_OTHER_POINTER, (int32_t)offset, R_UNIT, lane_source_bytes(source), ORDER_SYSTEM);
    emit_guard(code, P_EXECUTES);
}

static void elect(struct assembler *code, unsigned predicate, unsigned lane, unsigned mask)
{
    emit_highest_bit(code, lane, mask);
    emit_compare(code, predicate, COMPARE_EQUAL, lane, R_LANE);
}

static void send_record(const struct probe *probe, bool to_signal_ring)
{
    struct assembler *code = probe->code;
    const struct site *site = probe->site;
    identify_warp(code);
    if (to_signal_ring)
        emit_number(code, R_RING, probe->layout->count);
    else
        emit_logic(code, R_RING, LOGIC_AND, R_WARP, probe->layout->count - 1);
    emit_ballot(code, R_ACTIVE, SASS_PT, false);
    fetch_ballot(code, R_EXECUTING, P_EXECUTES, site->guard, site->comes_after ? SLOT_OLD_PREDICATES : SLOT_PREDICATES);
    emit_special(code, R_LANE, SPECIAL_LANE);
    elect(code, P_LEADER, R_LEADER, R_ACTIVE);
    if (site->lanes_offset > RECORD_UNIT_BYTES)
        elect(code, P_SENDS_SCALARS, R_SPARE, R_EXECUTING);

    reserve(probe);
    emit_number(code, R_UNIT, probe->site_number);
    send_unit(code, 0, P_LEADER);
    send_scalars(probe);
    if (site->map_uniform != SASS_URZ)
        send_tensor_map(probe);
    for (unsigned i = 0, offset = site->lanes_offset; i < site->lane_source_count; i++) {
        send_lanes(probe, &site->lane_sources[i], offset);
        offset += WARP_LANES * lane_source_bytes(&site->lane_sources[i]);
    }
}

static void emit_probe(const struct probe *probe)
{
    save(probe->code);
    send_record(probe, false);
    if (probe->site->signals)
        send_record(probe, true);
    restore(probe->code);
}

/* ---- The kernel. ---- */

/* The compiler omits a scoreboard that a later instruction's covers, and a probe may now come between the two. */
static sass_word made_safe(const struct sass_instruction *sass, const struct instruction *instruction)
{
    sass_word word = with_field(word_of(sass), BIT_REUSE, 4, 0);
    const struct control *control = &instruction->control;
    if (!sass_has_flag(sass, OPCODE_FINISHES_LATE) || control->write_scoreboard != NO_SCOREBOARD)
        return word;
    if (instruction->destination_count)
        return with_field(word, BIT_WRITE_SCOREBOARD, 3, SPARE_SCOREBOARD);
    bool reads_late = instruction->source_count && control->read_scoreboard == NO_SCOREBOARD;
    return reads_late ? with_field(word, BIT_READ_SCOREBOARD, 3, SPARE_SCOREBOARD) : word;
}

static bool touches(const struct register_range *ranges, unsigned count, unsigned first, unsigned end)
{
    for (unsigned i = 0; i < count; i++)
        if (ranges[i].file == REGISTERS_VECTOR && ranges[i].first < end && ranges[i].first + ranges[i].count > first)
            return true;
    return false;
}

static bool uses(const struct instruction *instruction, unsigned first, unsigned end)
{
    return touches(instruction->destinations, instruction->destination_count, first, end) ||
           touches(instruction->sources, instruction->source_count, first, end);
}

static bool check_registers(const struct code *code, struct error *error)
{
    bool has_stack = false;
    for (uint32_t i = 0; i < code->instruction_count; i++) {
        const struct instruction *instruction = &code->instructions[i];
        has_stack |= instruction->constant_bank == 0 && instruction->constant_offset_bytes == BANK_STACK;
        if (!has_stack && uses(instruction, R_STACK, R_STACK + 1))
            return fail(error, "it does not keep a stack pointer in R1");
        if (opcode_info_of(instruction->mnemonic)->class == CLASS_WGMMA && uses(instruction, R_UNIT, R_END))
            return fail(error, "a wgmma uses registers that the probes borrow");
    }
    return true;
}

static void add_trampoline(struct probed_code *probed, const struct sass_listing *listing, const struct probe *probe)
{
    struct assembler *code = probe->code;
    const struct site *site = probe->site;
    uint32_t at = site->at - code->origin;
    sass_word branch = branch_word(code, at, code->words.count);
    settle(code);
    if (site->first == 0)
        emit_constant(code, R_STACK, BANK_STACK);
    if (site->comes_after)
        keep_old_operands(code, &site->lane_sources[0]);
    else
        emit_probe(probe);
    for (uint32_t i = at; i < at + site->moved_count; i++) {
        probed->places[i] = (uint32_t)code->words.count;
        emit_moved(code, &listing->instructions[code->origin + i], code->words.items[i]);
    }
    if (site->comes_after) {
        settle(code);
        emit_probe(probe);
    }
    emit_branch(code, at + site->moved_count);
    code->words.items[at] = branch;
}

bool probes_add(struct probed_code *probed, const struct sass_listing *listing, const struct code *code,
                const site_list *sites, const struct code_piece *piece, const struct ring_layout *layout,
                struct error *error)
{
    *probed = (struct probed_code){{encoding_of(listing->target_sm), .origin = piece->first},
                                   calloc(piece->count + 1, sizeof *probed->places)};
    struct assembler *assembler = &probed->assembler;
    if (!check_registers(code, error))
        return false;
    assembler->lacked_memory = !probed->places;
    for (uint32_t i = 0; probed->places && i < piece->count; i++) {
        emit_word(assembler,
                  made_safe(&listing->instructions[piece->first + i], &code->instructions[piece->first + i]));
        probed->places[i] = i;
    }
    for (uint32_t i = 0; i < sites->count && !assembler->lacked_memory; i++)
        if (sites->items[i].at - piece->first < piece->count)
            add_trampoline(probed, listing, &(struct probe){assembler, &sites->items[i], i + 1, layout});
    /* Whole KiB, so that later sections stay aligned. */
    size_t added = assembler->words.count - piece->count;
    for (size_t n = round_up(added + PREFETCHED_INSTRUCTIONS, KIB / SASS_INSTRUCTION_BYTES); n > added; n--)
        emit_nop(assembler);
    return !assembler->lacked_memory || fail_out_of_memory(error);
}

void probed_code_free(struct probed_code *probed)
{
    array_free(&probed->assembler.words);
    free(probed->places);
}
