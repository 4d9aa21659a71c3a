/* Turns a program's listing into ops. What the machine cannot execute becomes an op that says so when it is reached. */
#ifndef FRONTEND_EMULATE_MACHINE_DECODE_H
#define FRONTEND_EMULATE_MACHINE_DECODE_H

#include "frontend/emulate/machine/program.h"

bool decode_program(struct machine_program *program, struct error *error);

#endif
