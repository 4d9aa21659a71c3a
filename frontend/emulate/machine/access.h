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

/* The same, without letting a thread's overlay of memory stand in: for overlay_reduce. */
bool access_locate_in_memory(struct machine_warp *warp, const struct access *access, uint8_t *places[WARP_LANES]);

/* A short cut for all 32 lanes, where each address lies `stride_bytes` after the one before: the first lane's place.
 * NULL, with no fault, if that is not so or if anything is amiss. The stride is 0 or the access's size. */
uint8_t *access_locate_in_step(struct machine_warp *warp, const struct access *access, uint32_t stride_bytes);

/* Computes and locates, for an op with one address. */
bool access_find(struct machine_warp *warp, const struct machine_op *op, const char *verb, uint32_t bytes,
                 uint32_t mask, uint8_t *places[WARP_LANES]);

bool access_is_global(const struct access *access, uint64_t address);

/* One lane's place, or NULL after a fault. */
uint8_t *access_locate_one(struct machine_warp *warp, unsigned lane, const struct access *access, uint64_t address);

#endif
