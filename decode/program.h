/* A kernel's code, decoded for one GPU into the flat records that the issue loop reads. */
#ifndef DECODE_PROGRAM_H
#define DECODE_PROGRAM_H

#include "archs/arch.h"
#include "common/error.h"
#include "common/result.h"
#include "decode/pipe.h"
#include "traces/instruction.h"
#include "traces/opcode.h"

/* The compiler uses scoreboards 0 to 5, and the simulator adds two. The internal one makes a warp wait for what its
 * instruction does not name, such as a barrier or a fetch. The drain takes the results of instructions that name no
 * scoreboard, and only the warp's end waits for it. The rest serve code that has no control bits. */
enum { INTERNAL_SCOREBOARD = 6, DRAIN_SCOREBOARD = NO_SCOREBOARD, MAX_SCOREBOARDS = 32 };
enum { OPS_PER_LINE = 8, CONSTANT_LINE_BYTES = 64 };

enum op_flag {
    OP_NEEDS_UNIT = 1 << 0,     /* it does more than hold a pipe, and so goes to execute.c */
    OP_RECORDED = 1 << 1,       /* the trace has its addresses or values */
    OP_STARTS_LINE = 1 << 2,    /* of the instruction cache */
    OP_READS_CONSTANT = 1 << 3, /* as an operand, at `constant_line` */
    OP_SKIPS_L1 = 1 << 4,
    OP_FETCHES_LINE = 1 << 5,  /* a miss in L2 brings the whole line from DRAM */
    OP_POLLS = 1 << 6,         /* it stands for a loop that waits for another block's write */
    OP_SIGNALS = 1 << 7,       /* it is such a write */
    OP_COMMITS_GROUP = 1 << 8, /* a wgmma that ends a commit group */
    OP_MERGES_LANES = 1 << 9,  /* an atomic whose lanes at one address count as one */
    OP_USES_TENSOR_MAP = 1 << 10,
    OP_YIELDS = 1 << 11,   /* the compiler's hint that the scheduler should go on with another warp */
    OP_IS_FLOAT = 1 << 12, /* of an atomic */
    OP_PAIRS = 1 << 13,    /* the next op may issue in the same cycle */
    OP_USES_FMA_HALF = 1 << 14,
    OP_MULTICASTS = 1 << 15,
};

/* An instruction as the pipeline sees it. */
struct op {
    uint32_t wait_mask;     /* the scoreboards that must have cleared before it issues */
    uint32_t bank_reads[2]; /* cycles of each register bank, a byte each: without the reuse cache, and with it */
    uint32_t hold_ticks;    /* for which it holds its pipe */
    uint32_t slack_ticks;   /* how much work may still wait for that pipe when the next op issues to it */
    uint16_t flags;         /* enum op_flag */
    uint16_t stall_cycles;  /* until its warp may issue again, as the compiler set it */
    uint16_t latency_cycles;
    /* By class: the groups that a wait leaves open; the registers after a reallocation; the cycles for which a wgmma
     * reads shared memory; the ticks that an mma would take at the peak rate. */
    uint16_t amount;
    uint16_t constant_line;
    uint8_t constant_bank;
    uint8_t class, space, pipe, access_bytes;
    uint8_t write_scoreboard;   /* clears when its result is there */
    uint8_t read_scoreboard;    /* clears when its source registers may be overwritten */
    uint8_t counted_scoreboard; /* of a wait for groups */
};

struct program {
    const struct code *code;
    struct op *ops;
    uint32_t scoreboard_mask; /* those in use */
    bool uses_tensor_cores;
    uint32_t first_line; /* where the code lies in memory; its constant banks follow */
};

/* Notes each approximation in `result`, but only counts unknown opcodes. Fails if the GPU lacks a unit that has no
 * stand-in. */
bool program_decode(struct program *program, const struct code *code, uint32_t code_id, const struct arch *arch,
                    struct result *result, struct error *error);
void program_free(struct program *program);

/* Steps of decoding. */
void count_bank_reads(struct program *program, const struct arch *arch);
void assign_scoreboards(struct program *program);
void derive_stalls(struct program *program, const struct arch *arch);

#endif
