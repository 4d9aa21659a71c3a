/* Accel-Sim stops at an opcode that its table lacks, so those of newer GPUs get a stand-in from Ampere. */
#ifndef FRONTEND_ACCELSIM_EXPORT_SPELLING_H
#define FRONTEND_ACCELSIM_EXPORT_SPELLING_H

#include "traces/instruction.h"
#include "traces/opcode.h"

struct spelling {
    struct opcode opcode; /* of what is written */
    bool loses_timing;
    char text[160]; /* "1 R4 LDG.E 1 R2" */
};

/* The nearest version that Accel-Sim has a table for. */
uint32_t exported_target(uint32_t target_sm);

/* `mnemonic` may be another than the instruction's own. */
struct spelling spell_instruction(const struct instruction *instruction, const char *mnemonic);

#endif
