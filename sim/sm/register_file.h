/* A sub-core's register file. Each bank reads one operand in a cycle, and an instruction must read all its operands
 * within a short window after its issue. When too many lie in one bank, the whole sub-core waits: a register bank
 * conflict. decode/register_banks.c counts, once for each instruction of a kernel, its reads from each bank. */
#ifndef SIM_SM_REGISTER_FILE_H
#define SIM_SM_REGISTER_FILE_H

#include "common/numbers.h"
#include "common/packed_bytes.h"

/* `backlog`, `window` and an op's `reads` have a byte for each bank, so that one addition serves all banks. */
struct sm_register_file {
    uint64_t cycle;   /* of the latest issue */
    uint32_t backlog; /* cycles of reading that were left to do then */
    uint32_t window;  /* sm.register_window */
};

/* Books the reads of an instruction that issues at `cycle`. Gives the cycles by which they overrun the window. */
static inline uint32_t register_file_read(struct sm_register_file *file, uint32_t reads, uint64_t cycle)
{
    uint32_t elapsed_cycles = (uint32_t)min_u64(cycle - file->cycle, INT8_MAX);
    file->backlog = bytes_subtract_to_zero(file->backlog, bytes_all(elapsed_cycles)) + reads;
    file->cycle = cycle;
    return bytes_any_greater(file->backlog, file->window) ? bytes_largest(file->backlog) - (uint8_t)file->window : 0;
}

#endif
