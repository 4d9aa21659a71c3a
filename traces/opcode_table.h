/* The instruction set's one table: what an opcode is, whatever its modifiers and operands. Front ends and engines ask
 * it instead of keeping lists of names. Only how to execute an opcode is elsewhere, in frontend/emulate/machine/isa. */
#ifndef TRACES_OPCODE_TABLE_H
#define TRACES_OPCODE_TABLE_H

#include "traces/opcode.h"

enum opcode_flag {
    OPCODE_UNTIMED = 1 << 0,        /* its timing is not known, so results count it as an unknown opcode */
    OPCODE_REGROUPS_LANES = 1 << 1, /* lanes may have left or joined the warp after it */
    OPCODE_FINISHES_LATE = 1 << 2,  /* it reads or writes registers at no fixed time after it issues */
    OPCODE_DOES_WORK = 1 << 3,      /* a loop that holds it does more than wait */
    OPCODE_SYNCHRONIZES = 1 << 4,   /* another warp can wait for it, or it for another warp */
    OPCODE_BARRIER = 1 << 5,        /* of a block or a cluster */
    OPCODE_OWN_SHARED = 1 << 6,     /* its shared address is in the block's own memory, whatever rank it names */
    OPCODE_UNIFORM_PAIRS = 1 << 7,  /* a uniform register in its addresses is always the first of a pair */
    OPCODE_KEEPS_INTEGER = 1 << 8,  /* timing may depend on its integer operand */
    OPCODE_EXPORT_KEEPS_MODIFIERS = 1 << 9,
    OPCODE_EXPORT_LOSES_TIMING = 1 << 10,
};

/* Which of the leading operands are written. The usual ones are predicates, one register, and then carries. */
enum opcode_results { RESULTS_USUAL, RESULTS_NONE, RESULTS_FIRST, RESULTS_FIRST_TWO, RESULTS_ALL_BUT_LAST };

/* The rule in frontend/sass/widths.c that says how many registers each operand spans. */
enum opcode_widths {
    WIDTHS_SINGLE,
    WIDTHS_PAIRS,
    WIDTHS_PAIRS_IF_64,
    WIDTHS_PAIR_UNLESS_32,
    WIDTHS_MULTIPLY_ADD,
    WIDTHS_CONVERSION,
    WIDTHS_ACCESS,
    WIDTHS_MBARRIER,
    WIDTHS_MATCH,
    WIDTHS_MMA,
    WIDTHS_WGMMA,
    WIDTHS_TEXTURE,
    WIDTHS_COUNT
};

/* Which of the slots a, b and c, as the reuse bits count them, each source takes. */
enum opcode_slots { SLOTS_IN_ORDER, SLOTS_LONE_IN_B, SLOTS_SECOND_IN_C, SLOTS_ALL_IN_A };

/* What each execution leaves in a trace. traces/operands.h spells it out. */
enum opcode_record {
    RECORD_NOTHING,
    RECORD_ADDRESS,
    RECORD_CONSTANT_INDEX,
    RECORD_TWO_ADDRESSES,
    RECORD_MBARRIER,
    RECORD_TENSOR_COPY,
    RECORD_BULK_COPY,
    RECORD_BARRIER,
    RECORD_SLEEP,
    RECORD_EXIT,
    RECORD_KIND_COUNT
};

struct opcode_info {
    const char *names; /* of the opcodes that share this row, with spaces between them */
    enum opcode_class class;
    enum address_space space;
    uint32_t flags; /* enum opcode_flag */
    enum opcode_results results;
    enum opcode_widths widths;
    enum opcode_slots slots;
    enum opcode_record record;
    enum tensor_type tensor_type; /* of an mma's inputs, unless a modifier names another */
    uint8_t input_bits;           /* likewise */
    uint8_t flop;                 /* floating-point operations for each element: 2 for a multiply-add */
    const char *exported_as;      /* what stands in for it where Accel-Sim lacks it; else NULL */
};

/* Looks at the mnemonic up to its first dot. An opcode that is not in the table gets a row with OPCODE_UNTIMED. */
const struct opcode_info *opcode_info_of(const char *mnemonic);

/* Sets the class and the address space, which for a few opcodes follow from the first modifier. */
void opcode_classify(const char *mnemonic, const struct opcode_info *info, struct opcode *opcode);

#endif
