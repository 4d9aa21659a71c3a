/* Finds an instruction's form, and reads the modifiers that mean the same for every opcode. */
#ifndef FRONTEND_EMULATE_MACHINE_MODIFIERS_H
#define FRONTEND_EMULATE_MACHINE_MODIFIERS_H

#include "frontend/emulate/machine/op.h"

/* NULL if no form fits. */
const struct form *form_of(const struct sass_instruction *sass);

void read_modifiers(const struct sass_instruction *sass, struct machine_op *op);

#endif
