/* Listings of a module's code. */
#ifndef FRONTEND_EMULATE_MACHINE_DISASSEMBLY_H
#define FRONTEND_EMULATE_MACHINE_DISASSEMBLY_H

#include "frontend/emulate/machine/program.h"

/* Sets program->listing to its pieces, relocated and laid end to end. */
bool disassemble_program(struct machine_program *program, struct error *error);

#endif
