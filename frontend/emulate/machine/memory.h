/* The device's address space: regions in order of address. Addresses are never used twice, and allocations have gaps
 * between them, so that a stale or stray pointer finds nothing. */
#ifndef FRONTEND_EMULATE_MACHINE_MEMORY_H
#define FRONTEND_EMULATE_MACHINE_MEMORY_H

#include "common/array.h"
#include "frontend/emulate/machine/machine.h"

struct memory {
    ARRAY(struct machine_region) regions;
    uint64_t used_bytes; /* of the address space */
};

void memory_free(struct memory *memory);

/* Appends to `text` where an address that no region holds lies: past which allocation, for example. */
void memory_describe_miss(const struct memory *memory, uint64_t address, char *text, size_t text_bytes);

#endif
