/* An instruction as the machine executes it: a handler, and operands that need no more parsing. */
#ifndef FRONTEND_EMULATE_MACHINE_OP_H
#define FRONTEND_EMULATE_MACHINE_OP_H

#include "frontend/sass/listing.h"

struct machine_warp;
struct machine_op;
struct machine_program;

enum { MAX_OP_SOURCES = 6, MAX_OP_CONDITIONS = 3, MAX_OP_TYPES = 3 };

/* Every kind of register is a row of 32 lanes, and a uniform register has the same value in all of them. That lets one
 * handler serve an opcode and its uniform twin. */
enum {
    MAX_OPERAND_ROWS = 16,
    ZERO_ROW = 0,                           /* RZ as a source, of any width */
    SINK_ROW = ZERO_ROW + MAX_OPERAND_ROWS, /* RZ as a destination */
    SPARE_ROW =
        SINK_ROW + MAX_OPERAND_ROWS, /* for sources that are in no register: one for each, and a pair's second */
    JOIN_ROW = SPARE_ROW + MAX_OP_SOURCES + 1, /* B0 to B15, the convergence barriers */
    RETURN_ROW = JOIN_ROW + 16,                /* Rpc, a pair */
    UNIFORM_ROW = RETURN_ROW + 2,
    VECTOR_ROW = UNIFORM_ROW + SASS_URZ + 1,
    STACK_POINTER_ROW = VECTOR_ROW + 1,
    ROW_COUNT = VECTOR_ROW + SASS_RZ + MAX_OPERAND_ROWS,
};

/* A predicate is a mask of lanes. */
enum { UNIFORM_PREDICATES = SASS_PT + 1, SINK_PREDICATE = 2 * UNIFORM_PREDICATES, PREDICATE_COUNT };

/* A register's suffix. */
enum selector {
    SELECT_WHOLE,
    SELECT_B0,
    SELECT_B1,
    SELECT_B2,
    SELECT_B3,
    SELECT_H0,
    SELECT_H1,
    SELECT_H0_H0,
    SELECT_H1_H1,
    SELECT_H0_NH1,
    SELECT_F32,
};

struct source {
    const uint8_t *scalar; /* a constant or an immediate; NULL for a register */
    uint32_t immediate[3]; /* zero, the value, its sign: a double is the first two, an integer the last two */
    int8_t pair_offset;    /* from `scalar` to a value of 64 bits */
    uint8_t selector;      /* enum selector */
    bool negated, inverted, absolute;
    uint16_t row;
};

struct condition {
    uint32_t flip; /* all ones for !P */
    uint8_t predicate;
    bool is_sign; /* R0.SIGN, of `row` */
    uint16_t row;
};

struct address {
    int64_t offset_bytes;
    uint16_t base_row, uniform_row;
    uint8_t scale, bank;
    bool is_wide, has_wide_base;
};

/* Modifiers that only need to be present. */
enum flag {
    FLAG_X = 1 << 0,
    FLAG_HI = 1 << 1,
    FLAG_SX32 = 1 << 2,
    FLAG_W = 1 << 3,
    FLAG_SH = 1 << 4,
    FLAG_EX = 1 << 5,
    FLAG_RELU = 1 << 6,
    FLAG_SAT = 1 << 7,
    FLAG_FTZ = 1 << 8,
    FLAG_FMZ = 1 << 9,
    FLAG_NAN = 1 << 10,
    FLAG_XORSIGN = 1 << 11,
    FLAG_BF = 1 << 12,
    FLAG_H_AND = 1 << 13,
    FLAG_NTZ = 1 << 14,
    FLAG_ACC = 1 << 15,
    FLAG_SATFINITE = 1 << 16,
    FLAG_ZFILL = 1 << 17,
    FLAG_PAND = 1 << 18,
    FLAG_CLEAR = 1 << 19,
    FLAG_OPTOUT = 1 << 20,
    FLAG_TMASK = 1 << 21,
    FLAG_SP = 1 << 22,
    FLAG_TRANSPOSED = 1 << 23,
    FLAG_PACKED = 1 << 24, /* 16x2 */
};

/* The orders of two values that make a comparison true. */
enum { IS_LESS = 1, IS_EQUAL = 2, IS_GREATER = 4, IS_UNORDERED = 8 };

enum combination { COMBINE_AND, COMBINE_OR, COMBINE_XOR };
enum rounding { ROUND_NEAREST, ROUND_DOWN, ROUND_UP, ROUND_TO_ZERO };

enum type {
    TYPE_NONE,
    TYPE_U2,
    TYPE_S2,
    TYPE_U4,
    TYPE_S4,
    TYPE_U8,
    TYPE_S8,
    TYPE_U16,
    TYPE_S16,
    TYPE_U32,
    TYPE_S32,
    TYPE_U64,
    TYPE_S64,
    TYPE_E4M3,
    TYPE_E5M2,
    TYPE_F16,
    TYPE_BF16,
    TYPE_TF32,
    TYPE_F32,
    TYPE_F64,
};

static inline bool type_is_real(enum type type)
{
    return type >= TYPE_E4M3;
}

static inline bool type_is_unsigned(enum type type)
{
    return !type_is_real(type) && type % 2 == TYPE_U2 % 2;
}

static inline unsigned type_bits(enum type type)
{
    static const uint8_t bits[] = {32, 2, 2, 4, 4, 8, 8, 16, 16, 32, 32, 64, 64, 8, 8, 16, 16, 32, 32, 64};
    return bits[type];
}

/* What tells a launch that works from one that only waits. */
enum activity { ACTIVITY_PROGRESS = 1, ACTIVITY_LOOK = 2, ACTIVITY_SLEEP = 4, ACTIVITY_SHARED_READ = 8 };

/* Of an mma or a wgmma. */
struct matrix_shape {
    uint16_t m, n, k;
    uint8_t sum_type;                     /* enum type */
    uint8_t block_products;               /* that are added in one step; 0 if each is added by itself */
    uint8_t kept_bits;                    /* of a term, below the block's largest exponent */
    bool is_negated[2], is_transposed[2]; /* A and B */
};

/* `mask` has the active lanes whose guard holds, and is never 0. */
typedef void op_handler(struct machine_warp *warp, const struct machine_op *op, uint32_t mask);

struct machine_op {
    op_handler *execute;
    struct condition guard;
    bool ends_run; /* it is recorded, or may change the path or stop the warp */
    bool is_recorded;
    uint8_t activity; /* enum activity; a look is a read that a waiting loop repeats */
    bool takes_turn;  /* an atomic that hands out work or places: other blocks get theirs before it runs again */
    bool interacts;   /* it may show what another running block has done */
    bool is_uniform_result;
    uint8_t source_count, condition_count;
    uint8_t predicate_results[2];
    uint16_t result_row;

    uint32_t flags;     /* enum flag */
    uint8_t variant;    /* the form's: its meaning is the handler's */
    uint8_t rounding;   /* enum rounding */
    uint8_t comparison; /* IS_ bits */
    uint8_t combination;
    uint8_t types[MAX_OP_TYPES]; /* enum type, in the mnemonic's order */
    uint8_t space;               /* enum address_space */
    uint8_t access_bytes;
    uint32_t target; /* of a branch, as an instruction's index */

    struct condition conditions[MAX_OP_CONDITIONS]; /* those that are not spelled are false */
    struct source sources[MAX_OP_SOURCES];
    struct address addresses[2];
    struct matrix_shape shape;
    op_handler *rounded; /* what `execute` calls, once it has set the host's rounding */
    const struct sass_instruction *sass;
};

enum form_trait {
    ENDS_RUN = 1 << 0,
    ROUNDS_ON_HOST = 1 << 1, /* the handler counts on the host's rounding mode */
};

/* A row of an instruction table. The first row that fits is taken; a modifier that it does not allow makes the
 * instruction unsupported. Lists are words with spaces between them. */
struct form {
    const char *opcodes;
    const char *needs; /* one of these modifiers, or NULL */
    op_handler *execute;
    const char *allows;
    uint8_t variant;
    uint8_t traits; /* enum form_trait */
    bool (*prepare)(struct machine_op *op,
                    struct machine_program *program); /* for what is special to it; false if unsupported */
    op_handler *quick; /* gives the same results sooner, for an op that `is_plain`; may be NULL */
    bool (*is_plain)(const struct machine_op *op);
};

#endif
