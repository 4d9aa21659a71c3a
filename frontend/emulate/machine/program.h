/* A kernel made ready to run: its code and that of the functions it can call, laid end to end and decoded once. */
#ifndef FRONTEND_EMULATE_MACHINE_PROGRAM_H
#define FRONTEND_EMULATE_MACHINE_PROGRAM_H

#include "frontend/emulate/machine/module.h"
#include "frontend/emulate/machine/op.h"
#include "frontend/waits/loops.h"

enum { CONSTANT_BANKS = 18 };

struct constant_bank {
    uint8_t *data;
    uint64_t address, bytes;
};

struct piece {
    uint32_t section;
    uint32_t first, count; /* of its instructions in the program */
};

struct machine_program {
    struct machine_kernel *kernel;
    uint32_t target_sm;
    ARRAY(struct piece) pieces; /* the kernel's own comes first */
    struct constant_bank banks[CONSTANT_BANKS];
    struct sass_listing listing;
    struct sass_lines lines;
    struct sass_code code;
    struct wait_plan plan;
    struct machine_op *ops; /* one for each instruction, and one that stops whatever runs past the end */

    bool blocks_interact;               /* one block may wait for another, or compete with it for work */
    uint16_t uniform_rows, vector_rows; /* how many of each kind its instructions may read */
    bool uses_reserved_shared;          /* the driver's KiB */
    bool reads_grid_id;
    uint32_t red_zone_bytes; /* what its instructions use below the stack pointer, as the probes of `capture` do */

    const struct trace_writer *writer; /* the last that was given the code */
    uint32_t code_id;
};

struct machine_program *program_prepare(struct machine_kernel *kernel, struct error *error);
void program_release(struct machine_program *program);

uint64_t program_address_of(const struct machine_program *program, uint32_t instruction);
/* False if the address is outside the program. */
bool program_instruction_at(const struct machine_program *program, uint64_t address, uint32_t *instruction);

#endif
