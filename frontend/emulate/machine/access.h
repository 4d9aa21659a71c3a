/* Finds the host's bytes behind a warp's addresses, and stops the launch at one that is out of bounds or misaligned. */
#ifndef FRONTEND_EMULATE_MACHINE_ACCESS_H
#define FRONTEND_EMULATE_MACHINE_ACCESS_H

#include "frontend/emulate/machine/grid.h"
#include "traces/opcode.h"

struct access {
    const char *verb; /* "read", for a message */
    enum address_space space;
    uint32_t bytes, alignment_bytes;
    uint32_t mask;
    const uint64_t *addresses;
};

/* Computes the op's address number `index` into set `set` of the recorded operands, and returns them. */
uint64_t *access_compute(struct machine_warp *warp, const struct machine_op *op, unsigned index, unsigned set,
                         uint32_t mask);

/* False after a fault. */
bool access_locate(struct machine_warp *warp, const struct access *access, uint8_t *places[WARP_LANES]);

/* Both, for an op with one address. */
bool access_find(struct machine_warp *warp, const struct machine_op *op, const char *verb, uint32_t bytes,
                 uint32_t mask, uint8_t *places[WARP_LANES]);

/* One lane's place, or NULL after a fault. */
uint8_t *access_locate_one(struct machine_warp *warp, unsigned lane, const struct access *access, uint64_t address);

#endif
