/* Shared memory. It has banks that each serve one word in a pass. The coalescer says how many passes an access needs
 * (decode/bank_conflicts.c), and each pass beyond the ideal number is a bank conflict. A conflict costs twice: the
 * access holds the data path for longer, which delays other warps, and its own result comes later. */
#ifndef SIM_SM_SHARED_MEMORY_H
#define SIM_SM_SHARED_MEMORY_H

#include "traces/operands.h"

struct sm;
struct warp;

/* Its banks are on the LSU's data path, so all that it has to itself is the link to the other SMs of a cluster. */
struct shared_memory {
    uint64_t link_free_tick;
};

/* Times a load, store or atomic, and gives the cycle at which it is done. */
uint64_t shared_access(struct sm *sm, struct warp *warp, const struct address_set *addresses);

#endif
