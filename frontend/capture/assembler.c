/* Encodings of the probes' instructions, as read from nvcc's output; the tests have nvdisasm read them back. */
#include "frontend/capture/assembler.h"

#include "common/numbers.h"
#include "common/target.h"
#include "traces/instruction.h"

#define AT(first, value) ((sass_word)(value) << (first))

enum { STACK_POINTER = 1, NEVER = SASS_PT | 8, ALL_PREDICATES = 0x7f, ALL_SCOREBOARDS = 0x3f };
enum { BIT_GUARD = 12, BIT_ORDER = 77, BIT_PREDICATE_OUT = 81, BIT_SECOND_OUT = 84, BIT_PREDICATE_IN = 87 };
enum { ARITHMETIC_STALL = 8, LONGEST_STALL = 15, STALL_AND_YIELD_BITS = 5 };

#define ARITHMETIC (AT(BIT_STALL, ARITHMETIC_STALL) | AT(BIT_WRITE_SCOREBOARD, 7) | AT(BIT_READ_SCOREBOARD, 7))
#define SLOW (AT(BIT_STALL, LONGEST_STALL) | AT(BIT_WRITE_SCOREBOARD, 7) | AT(BIT_READ_SCOREBOARD, 7))
#define WRITES_LATE (AT(BIT_STALL, ARITHMETIC_STALL) | AT(BIT_READ_SCOREBOARD, 7)) /* on scoreboard 0 */
#define READS_LATE (AT(BIT_STALL, ARITHMETIC_STALL) | AT(BIT_WRITE_SCOREBOARD, 7))
#define NO_PREDICATE_OUT AT(BIT_PREDICATE_OUT, SASS_PT)
#define NO_CARRIES (NO_PREDICATE_OUT | AT(BIT_PREDICATE_IN, NEVER))
#define ALL_BYTES AT(72, 15)
#define WIDE_ADDRESS AT(72, 1)
#define SIGNED AT(73, 1)
#define NORMAL_EVICTION AT(84, 1)

static const struct encoding encodings[ENCODING_COUNT] = {
    [ENCODING_SM75] = {.orders = {7, 10, 11}, .unused_atomic_operand = SASS_RZ, .has_absolute_lepc = true},
    [ENCODING_SM80] = {.orders = {0, 7, 10}, .has_absolute_lepc = true},
    [ENCODING_SM90] = {.orders = {0, 7, 10}, .splits_distances = true},
};

const struct encoding *encoding_of(uint32_t target_sm)
{
    enum target_encoding encoding = target_of(target_sm)->encoding;
    return target_is_known(target_sm) && encoding != ENCODING_UNKNOWN ? &encodings[encoding] : NULL;
}

sass_word word_of(const struct sass_instruction *instruction)
{
    return AT(64, instruction->bits[1]) | instruction->bits[0];
}

sass_word with_field(sass_word word, unsigned first, unsigned count, uint64_t value)
{
    sass_word mask = AT(first, AT(count, 1) - 1);
    return (word & ~mask) | (AT(first, value) & mask);
}

static sass_word operation(unsigned opcode, unsigned to, unsigned a, uint32_t b, unsigned c)
{
    return opcode | AT(BIT_GUARD, SASS_PT) | AT(16, to) | AT(24, a) | AT(32, b) | AT(64, c) |
           AT(BIT_WAIT, ALL_SCOREBOARDS);
}

void emit_word(struct assembler *code, sass_word word)
{
    code->lacked_memory |= !array_push(&code->words, word);
}

void emit_guard(struct assembler *code, unsigned predicate)
{
    if (!code->lacked_memory) {
        sass_word *last = &code->words.items[code->words.count - 1];
        *last = with_field(*last, BIT_GUARD, 4, predicate);
    }
}

/* ---- Branches. Distances are in bytes from the next instruction, and wrap to their field. ---- */

static sass_word with_distance(const struct encoding *encoding, sass_word word, uint64_t distance)
{
    if (encoding->splits_distances)
        return with_field(with_field(word, 16, 8, distance >> 2), 34, 48, distance >> 10);
    return with_field(word, 34, 48, distance >> 2);
}

static uint64_t distance_of(const struct encoding *encoding, const struct sass_instruction *branch)
{
    uint64_t high = sass_bits(branch, 34, 48);
    return (encoding->splits_distances ? high << 8 | sass_bits(branch, 16, 8) : high) << 2;
}

static uint64_t distance_between(size_t from, size_t to)
{
    return ((uint64_t)to - from - 1) * SASS_INSTRUCTION_BYTES;
}

sass_word branch_word(const struct assembler *code, size_t from, size_t to)
{
    return with_distance(code->encoding, operation(0x947, 0, 0, 0, 0) | AT(BIT_PREDICATE_IN, SASS_PT) | SLOW,
                         distance_between(from, to));
}

void emit_branch(struct assembler *code, size_t to)
{
    emit_word(code, branch_word(code, code->words.count, to));
}

void land_branch(struct assembler *code, size_t from)
{
    if (!code->lacked_memory)
        code->words.items[from] =
            with_distance(code->encoding, code->words.items[from], distance_between(from, code->words.count));
}

void emit_moved(struct assembler *code, const struct sass_instruction *instruction, sass_word word)
{
    uint64_t shift = (code->origin + code->words.count) * SASS_INSTRUCTION_BYTES - instruction->offset_bytes;
    if (sass_is(instruction, "BSSY"))
        word = with_field(word, 34, 30, sass_bits(instruction, 34, 30) - shift / 4);
    else if (sass_is(instruction, "LEPC"))
        word = with_field(word, 24, 58, sass_bits(instruction, 24, 58) - shift);
    else if (sass_is(instruction, "BRA BRX BRXU") ||
             (sass_is(instruction, "CALL RET") && sass_has_modifier(instruction, "REL")))
        word = with_distance(code->encoding, word, distance_of(code->encoding, instruction) - shift);
    emit_word(code, with_field(word, BIT_STALL, STALL_AND_YIELD_BITS, LONGEST_STALL));
}

/* ---- Registers and predicates. ---- */

void emit_nop(struct assembler *code)
{
    emit_word(code, operation(0x918, 0, 0, 0, 0) | SLOW);
}

void emit_move(struct assembler *code, unsigned to, unsigned from)
{
    emit_word(code, operation(0x202, to, 0, from, 0) | ALL_BYTES | ARITHMETIC);
}

void emit_number(struct assembler *code, unsigned to, uint32_t number)
{
    emit_word(code, operation(0x802, to, 0, number, 0) | ALL_BYTES | ARITHMETIC);
}

void emit_uniform(struct assembler *code, unsigned to, unsigned uniform)
{
    emit_word(code, operation(0xc02, to, 0, uniform, 0) | ALL_BYTES | AT(91, 1) | ARITHMETIC);
}

void emit_special(struct assembler *code, unsigned to, unsigned special)
{
    emit_word(code, operation(0x919, to, 0, 0, 0) | AT(72, special) | WRITES_LATE);
}

void emit_constant(struct assembler *code, unsigned to, unsigned bank_offset)
{
    emit_word(code, operation(0xb82, to, SASS_RZ, 0, 0) | AT(38, bank_offset) | AT(73, 4) | WRITES_LATE);
}

void emit_read_predicates(struct assembler *code, unsigned to)
{
    emit_word(code, operation(0x803, to, SASS_RZ, ALL_PREDICATES, 0) | SLOW);
}

void emit_write_predicates(struct assembler *code, unsigned from)
{
    emit_word(code, operation(0x804, 0, from, ALL_PREDICATES, 0) | SLOW);
}

/* PLOP3.LUT to, PT, PT, PT, UP, 0x80, 0 */
void emit_uniform_predicate(struct assembler *code, unsigned to_predicate, unsigned uniform_predicate)
{
    emit_word(code, operation(0x81c, 0, 0, 0, 0) | AT(67, 1) | AT(68, uniform_predicate) | AT(72, 0x10) |
                        AT(77, SASS_PT) | AT(BIT_PREDICATE_OUT, to_predicate) | AT(BIT_SECOND_OUT, SASS_PT) |
                        AT(BIT_PREDICATE_IN, SASS_PT) | SLOW);
}

void emit_ballot(struct assembler *code, unsigned to, unsigned predicate, bool is_negated)
{
    emit_word(code, operation(0x806, to, 0, 0, 0) | AT(72, 1) | NO_PREDICATE_OUT |
                        AT(BIT_PREDICATE_IN, predicate | is_negated << 3) | SLOW);
}

void emit_highest_bit(struct assembler *code, unsigned to, unsigned from)
{
    emit_word(code, operation(0x300, to, 0, from, 0) | NO_PREDICATE_OUT | WRITES_LATE);
}

void emit_shuffle(struct assembler *code, unsigned value, unsigned lane)
{
    emit_word(code, operation(0x589, value, value, lane, 0) | AT(40, WARP_LANES - 1) | NO_PREDICATE_OUT | WRITES_LATE);
}

void emit_compare(struct assembler *code, unsigned to_predicate, enum comparison comparison, unsigned a, unsigned b)
{
    emit_word(code, operation(0x20c, 0, a, b, 0) | AT(68, SASS_PT) | SIGNED | AT(76, comparison) |
                        AT(BIT_PREDICATE_OUT, to_predicate) | AT(BIT_SECOND_OUT, SASS_PT) |
                        AT(BIT_PREDICATE_IN, SASS_PT) | SLOW);
}

void emit_logic(struct assembler *code, unsigned to, enum logic logic, unsigned a, uint32_t number)
{
    emit_word(code, operation(0x812, to, a, number, SASS_RZ) | AT(72, logic) | NO_CARRIES | ARITHMETIC);
}

/* SHF.R.U32.HI */
void emit_shift_right(struct assembler *code, unsigned value, unsigned bits)
{
    emit_word(code, operation(0x819, value, SASS_RZ, bits, value) | AT(73, 3) | AT(76, 1) | AT(80, 1) | ARITHMETIC);
}

void emit_multiply_add(struct assembler *code, unsigned to, unsigned a, unsigned b, unsigned c)
{
    emit_word(code, operation(0x224, to, a, b, c) | SIGNED | NO_CARRIES | ARITHMETIC);
}

void emit_scale_add(struct assembler *code, unsigned to, unsigned a, uint32_t factor, unsigned c)
{
    emit_word(code, operation(0x824, to, a, factor, c) | SIGNED | NO_CARRIES | ARITHMETIC);
}

void emit_wide_scale_add(struct assembler *code, unsigned to, unsigned a, uint32_t factor, unsigned c)
{
    emit_word(code, operation(0x825, to, a, factor, c) | NO_CARRIES | SLOW);
}

/* ---- Memory. ---- */

static sass_word access_of(unsigned bytes, int32_t offset)
{
    return with_field(AT(73, 2 + lowest_bit(bytes)) | NORMAL_EVICTION, 40, 24, (uint64_t)offset);
}

static sass_word global(const struct assembler *code, enum access_order order)
{
    return WIDE_ADDRESS | AT(BIT_ORDER, code->encoding->orders[order]);
}

void emit_stack_store(struct assembler *code, int32_t offset, unsigned from, unsigned bytes)
{
    emit_word(code, operation(0x387, 0, STACK_POINTER, from, 0) | access_of(bytes, offset) | READS_LATE);
}

void emit_stack_load(struct assembler *code, unsigned to, int32_t offset, unsigned bytes)
{
    emit_word(code, operation(0x983, to, STACK_POINTER, 0, 0) | access_of(bytes, offset) | WRITES_LATE);
}

void emit_store(struct assembler *code, unsigned address, int32_t offset, unsigned from, unsigned bytes,
                enum access_order order)
{
    emit_word(code,
              operation(0x386, 0, address, from, 0) | access_of(bytes, offset) | global(code, order) | READS_LATE);
}

void emit_load(struct assembler *code, unsigned to, unsigned address, int32_t offset, enum access_order order)
{
    emit_word(code, operation(0x381, to, address, 0, 0) | access_of(4, offset) | global(code, order) |
                        NO_PREDICATE_OUT | WRITES_LATE);
}

void emit_generic_load_pair(struct assembler *code, unsigned to, unsigned address, int32_t offset)
{
    emit_word(code, operation(0x980, to, address, (uint32_t)offset, 0) | access_of(8, 0) | global(code, ORDER_WEAK) |
                        WRITES_LATE);
}

void emit_atomic_add_pair(struct assembler *code, unsigned value, unsigned address)
{
    emit_word(code, operation(0x3a8, value, address, value, code->encoding->unused_atomic_operand) | AT(73, 2) |
                        global(code, ORDER_GPU) | NO_PREDICATE_OUT | NORMAL_EVICTION | WRITES_LATE);
}
