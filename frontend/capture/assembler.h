/* Encodes the few SASS instructions that probes are made of, for sm_75 to sm_90. Each waits on all scoreboards and
 * stalls for its whole latency, so there is no hazard to think about; other warps fill the time. */
#ifndef FRONTEND_CAPTURE_ASSEMBLER_H
#define FRONTEND_CAPTURE_ASSEMBLER_H

#include "common/array.h"
#include "frontend/sass/listing.h"

typedef unsigned __int128 sass_word;

enum access_order { ORDER_WEAK, ORDER_GPU, ORDER_SYSTEM, ORDER_COUNT };
enum comparison { COMPARE_EQUAL = 2, COMPARE_NOT_EQUAL = 5, COMPARE_AT_LEAST = 6 }; /* of signed numbers */
enum logic { LOGIC_AND = 0xc0, LOGIC_OR = 0xfc };
enum special_register {
    SPECIAL_LANE = 0,
    SPECIAL_THREAD_X = 0x21,
    SPECIAL_BLOCK_X = 0x25,
    SPECIAL_SHARED_WINDOW = 0x2f
};

/* Offsets in constant bank 0. */
enum { BANK_BLOCK_X = 0, BANK_GRID_X = 0xc, BANK_SHARED_WINDOW = 0x18, BANK_LOCAL_WINDOW = 0x20, BANK_STACK = 0x28 };

/* What differs between the encodings that the table of targets names. */
struct encoding {
    uint8_t orders[ORDER_COUNT];
    uint8_t unused_atomic_operand;
    bool splits_distances;  /* a branch keeps its distance's low bits in the destination's field */
    bool has_absolute_lepc; /* LEPC takes no distance, and so cannot be moved */
};

/* NULL for a target that cannot be instrumented. */
const struct encoding *encoding_of(uint32_t target_sm);

struct assembler {
    const struct encoding *encoding;
    uint32_t origin; /* the listing's index of the first word */
    ARRAY(sass_word) words;
    bool lacked_memory;
};

sass_word word_of(const struct sass_instruction *instruction);
sass_word with_field(sass_word word, unsigned first, unsigned count, uint64_t value);

/* Fields of the control bits. */
enum { BIT_STALL = 105, BIT_WRITE_SCOREBOARD = 110, BIT_READ_SCOREBOARD = 113, BIT_WAIT = 116, BIT_REUSE = 122 };

void emit_word(struct assembler *code, sass_word word);

/* Makes the last instruction depend on a predicate. */
void emit_guard(struct assembler *code, unsigned predicate);

/* Places are indices into `words`. */
sass_word branch_word(const struct assembler *code, size_t from, size_t to);
void emit_branch(struct assembler *code, size_t to);
/* Points the branch at `from`, with its guard, at the next instruction to be emitted. */
void land_branch(struct assembler *code, size_t from);

/* A copy of `word`, which is `instruction` but for its control bits, that does the same in its new place. */
void emit_moved(struct assembler *code, const struct sass_instruction *instruction, sass_word word);

void emit_nop(struct assembler *code);
void emit_move(struct assembler *code, unsigned to, unsigned from);
void emit_number(struct assembler *code, unsigned to, uint32_t number);
void emit_uniform(struct assembler *code, unsigned to, unsigned uniform);
void emit_special(struct assembler *code, unsigned to, unsigned special);
void emit_constant(struct assembler *code, unsigned to, unsigned bank_offset);
void emit_read_predicates(struct assembler *code, unsigned to);
void emit_write_predicates(struct assembler *code, unsigned from);
void emit_uniform_predicate(struct assembler *code, unsigned to_predicate, unsigned uniform_predicate);
void emit_ballot(struct assembler *code, unsigned to, unsigned predicate, bool is_negated);
void emit_highest_bit(struct assembler *code, unsigned to, unsigned from);
void emit_shuffle(struct assembler *code, unsigned value, unsigned lane);
void emit_compare(struct assembler *code, unsigned to_predicate, enum comparison comparison, unsigned a, unsigned b);
void emit_logic(struct assembler *code, unsigned to, enum logic logic, unsigned a, uint32_t number);
void emit_shift_right(struct assembler *code, unsigned value, unsigned bits);

/* to = a * b + c. In the wide form `to` and `c` are pairs. */
void emit_multiply_add(struct assembler *code, unsigned to, unsigned a, unsigned b, unsigned c);
void emit_scale_add(struct assembler *code, unsigned to, unsigned a, uint32_t factor, unsigned c);
void emit_wide_scale_add(struct assembler *code, unsigned to, unsigned a, uint32_t factor, unsigned c);

/* Offsets count from the stack pointer, or from the register pair `address`. */
void emit_stack_store(struct assembler *code, int32_t offset, unsigned from, unsigned bytes);
void emit_stack_load(struct assembler *code, unsigned to, int32_t offset, unsigned bytes);
void emit_store(struct assembler *code, unsigned address, int32_t offset, unsigned from, unsigned bytes,
                enum access_order order);
void emit_load(struct assembler *code, unsigned to, unsigned address, int32_t offset, enum access_order order);
void emit_generic_load_pair(struct assembler *code, unsigned to, unsigned address, int32_t offset);
void emit_atomic_add_pair(struct assembler *code, unsigned value, unsigned address);

#endif
