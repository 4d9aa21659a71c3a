/* A kernel's code as a trace holds it: what timing needs of each SASS instruction, stored once. */
#ifndef TRACES_INSTRUCTION_H
#define TRACES_INSTRUCTION_H

#include <stdbool.h>
#include <stdint.h>

enum { SCOREBOARD_COUNT = 6, NO_SCOREBOARD = 7, NO_SLOT = 255, NO_CONSTANT_BANK = 255 };
enum { MAX_DESTINATIONS = 4, MAX_SOURCES = 8, MAX_ADDRESS_SETS = 2, MAX_VALUES = 12 };

enum register_file { REGISTERS_VECTOR, REGISTERS_UNIFORM, REGISTERS_PREDICATE, REGISTERS_UNIFORM_PREDICATE };

/* Consecutive registers of one operand: `LDG.E.128 R4` writes 4 from R4. RZ, URZ, PT and UPT are never listed. */
struct register_range {
    uint8_t file; /* enum register_file */
    uint8_t first;
    uint8_t count;
    uint8_t slot; /* of a vector source: 0, 1 or 2 for a, b or c, as the reuse bits count; else NO_SLOT */
};

/* The compiler's scheduling decisions. */
struct control {
    uint8_t stall_cycles;
    bool yields;
    uint8_t write_scoreboard; /* or NO_SCOREBOARD */
    uint8_t read_scoreboard;
    uint8_t wait_mask;
    uint8_t reuse_mask; /* a bit per slot */
};

enum instruction_flag {
    INSTRUCTION_GUARDED = 1 << 0,       /* has a guard predicate, which is also among the sources */
    INSTRUCTION_RECORDED = 1 << 1,      /* every execution leaves a `struct operands` in the warp's stream */
    INSTRUCTION_COMMITS_GROUP = 1 << 2, /* a wgmma that ends a commit group (gsb0) */
    INSTRUCTION_POLLS = 1 << 3,         /* the global load or atomic of a polling loop: see enum poll_value */
    INSTRUCTION_SIGNALS = 1 << 4,       /* a global write that polling loops count */
};

struct instruction {
    const char *mnemonic; /* with its modifiers: "LDG.E.128.CONSTANT" */
    const char *text;     /* the whole line of the listing, or NULL where the trace holds none */
    uint32_t offset_bytes;
    uint32_t flags; /* enum instruction_flag */
    struct control control;
    uint8_t destination_count, source_count;
    struct register_range destinations[MAX_DESTINATIONS], sources[MAX_SOURCES];
    uint8_t constant_bank; /* of a c[bank][offset] operand, or NO_CONSTANT_BANK */
    uint32_t constant_offset_bytes;
    /* Only where timing depends on them. DEPBAR: scoreboard, count. WARPGROUP.DEPBAR: 0, count. USETMAXREG: registers.
     */
    uint32_t immediates[2];
    uint8_t address_set_count, value_count; /* of each recorded execution */
    uint32_t file;                          /* index into code.files, if line is not 0 */
    uint32_t line;
};

/* The SHA-256 of a source file as it was at tracing. */
struct source_hash {
    bool is_known; /* false for a file that was missing then, or was not the kernel's source */
    uint8_t bytes[32];
};

struct code {
    const char *name;      /* mangled */
    uint32_t target_sm;    /* what it was compiled for: 90 for sm_90 and sm_90a */
    bool has_control_bits; /* false for imported traces */
    uint32_t instruction_count;
    const struct instruction *instructions;
    uint32_t file_count;
    const char *const *files;
    const struct source_hash *file_hashes; /* one for each file; NULL in a trace that records no hashes */
};

#endif
