/* SASS instructions with structured operands, parsed from what nvdisasm prints for raw code. */
#ifndef FRONTEND_SASS_LISTING_H
#define FRONTEND_SASS_LISTING_H

#include "common/error.h"
#include "traces/opcode_table.h"

#include <stddef.h>
#include <stdint.h>

enum { SASS_INSTRUCTION_BYTES = 16, SASS_MAX_OPERANDS = 10, SASS_WORD_BYTES = 32 };
enum { SASS_RZ = 255, SASS_URZ = 63, SASS_PT = 7 /* UPT too */ };

enum sass_operand_kind {
    SASS_REGISTER,          /* R4 */
    SASS_UNIFORM,           /* UR4 */
    SASS_PREDICATE,         /* P0 */
    SASS_UNIFORM_PREDICATE, /* UP0 */
    SASS_INTEGER,           /* 0x10, -0x1; a branch target is an offset in the code */
    SASS_REAL,              /* 0.5, 1, +INF, -QNAN: whatever is not hexadecimal. Exact bits are in the encoding */
    SASS_CONSTANT,          /* c[0x0][0x28], c[0x3][R2+0x4], c[0x0][UR4], cx[UR4][0x10] */
    SASS_ADDRESS,           /* [R2.X4+UR5+0x10], desc[UR4][R2.64+0x8] */
    SASS_DESCRIPTOR,        /* gdesc[UR4].tnspB, desc[UR8]: `number` is the uniform register */
    SASS_NAME,              /* SR_TID.X, B0, SB1, PR, gsb0, 2D, {2,1}, and anything not understood */
};

struct sass_operand {
    uint8_t kind;   /* enum sass_operand_kind */
    uint8_t number; /* of a register or predicate; of a constant's bank */
    bool negated;   /* -R0, !P0 */
    bool inverted;  /* ~R0 */
    bool absolute;  /* |R0| */
    bool reused;    /* R0.reuse */
    /* Addresses and constants: base * scale + uniform + value. Absent parts are SASS_RZ and SASS_URZ. */
    uint8_t base, uniform, scale;
    uint8_t base_bits;  /* 64 for R2.64, 32 for R2.U32, 0 if the text does not say: see sass_address_is_wide */
    uint8_t descriptor; /* the uniform register of desc[...] or cx[...], or SASS_URZ */
    int64_t value;      /* an integer, or the offset of an address or a constant */
    double real;
    char word[SASS_WORD_BYTES]; /* a name; or suffixes such as "H0_H0", "B1" or "ROW", without "reuse" */
};

static inline bool sass_is_predicate(const struct sass_operand *operand)
{
    return operand->kind == SASS_PREDICATE || operand->kind == SASS_UNIFORM_PREDICATE;
}

struct sass_instruction {
    uint64_t bits[2]; /* low word first */
    uint32_t offset_bytes;
    const char *text;               /* "@!P0 LDG.E.128 R4, desc[UR4][R2.64]" */
    const char *mnemonic;           /* "LDG.E.128" */
    const struct opcode_info *info; /* the row of LDG */
    struct sass_operand guard;      /* a predicate; PT if there is none */
    uint32_t operand_count;
    const struct sass_operand *operands;
};

/* Instruction i is at offset 16 i. */
struct sass_listing {
    uint32_t target_sm;
    uint32_t count;
    struct sass_instruction *instructions;
    char *strings;
    struct sass_operand *operands;
};

/* Runs nvdisasm, with no shell, on `bytes` of code: a .text section's data. It is looked for on PATH, in
 * $CUDA_HOME/bin and where `make cuda-tools` puts it. */
bool sass_disassemble(const uint8_t *code, size_t bytes, uint32_t target_sm, struct sass_listing *listing,
                      struct error *error);

/* What that nvdisasm says of its version and build. The text is kept. */
const char *sass_disassembler_version(struct error *error);

/* Parses nvdisasm's output. With a NULL `code` every encoding is 0, and `bytes` still gives the length. */
bool sass_parse_listing(const char *text, const uint8_t *code, size_t bytes, uint32_t target_sm,
                        struct sass_listing *listing, struct error *error);
void sass_listing_free(struct sass_listing *listing);

/* `count` is at most 64, and the field may straddle the two words. */
uint64_t sass_bits(const struct sass_instruction *instruction, unsigned first, unsigned count);

/* `words` has one word, or several with spaces between them: sass_is(instruction, "LDG STG").
 * What a kind of opcodes has in common belongs in their rows of the opcode table, and not in such a list. */
bool sass_is(const struct sass_instruction *instruction, const char *words);
bool sass_has_modifier(const struct sass_instruction *instruction, const char *words);

static inline bool sass_has_flag(const struct sass_instruction *instruction, enum opcode_flag flag)
{
    return instruction->info->flags & flag;
}

/* Whether it is of that class, and its address can be one in global memory. */
static inline bool sass_may_be_global(const struct sass_instruction *instruction, enum opcode_class class)
{
    const struct opcode_info *info = instruction->info;
    return info->class == class && (info->space == SPACE_GLOBAL || info->space == SPACE_GENERIC);
}

/* The operand that is the instruction's address number `index`, in the listing's order; or NULL. */
const struct sass_operand *sass_address(const struct sass_instruction *instruction, unsigned index);

/* Whether the address has 64 bits. If so its uniform register is a pair, and so is its base unless base_bits is 32. */
bool sass_address_is_wide(const struct sass_instruction *instruction, const struct sass_operand *address);

/* Where a BRA, BSSY, CALL.REL, LEPC or WARPSYNC.COLLECTIVE points, as an offset in the code. False for others. */
bool sass_target(const struct sass_instruction *instruction, int64_t *offset_bytes);

#endif
