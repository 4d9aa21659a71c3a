/* Constant bank 0: what the driver tells a kernel about its launch, followed by the parameters. */
#ifndef FRONTEND_EMULATE_MACHINE_DRIVER_BANK_H
#define FRONTEND_EMULATE_MACHINE_DRIVER_BANK_H

#include "frontend/emulate/machine/grid.h"

/* Notes in the program what a read at this offset implies. False if the machine does not fill that place. */
bool driver_bank_note_read(struct machine_program *program, uint32_t offset_bytes);

void driver_bank_fill(const struct machine_grid *grid);

#endif
