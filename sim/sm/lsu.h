/* The load/store unit, which takes every instruction that goes to shared memory or L1. */
#ifndef SIM_SM_LSU_H
#define SIM_SM_LSU_H

#include "sim/tally.h"
#include "traces/operands.h"

struct sm;
struct warp;

enum { MAX_QUEUE_DEPTH = 32 };

/* Each sub-core has one, for the memory instructions that wait for the data path. */
struct memory_queue {
    uint64_t address_cycle; /* from when it can work out the next instruction's addresses */
    uint32_t oldest;
    uint64_t leave_cycles[MAX_QUEUE_DEPTH]; /* a ring, of the latest l1.queue_depth instructions */
};

/* The SM has one, which shared memory, L1, shuffles and the operands of wgmma all use. A pass moves up to 128 bytes. */
struct data_path {
    uint64_t free_tick;
    uint64_t global_open_cycle; /* global accesses wait until then, since too many requests are queued */
};

/* A load, store or atomic; a cp.async; and a store to another block of the cluster that changes an mbarrier there. */
void lsu_access(struct sm *sm, struct warp *warp, const struct operands *operands);
void lsu_copy_async(struct sm *sm, struct warp *warp, const struct operands *operands);
void lsu_store_remote(struct sm *sm, struct warp *warp, const struct operands *operands);

/* An op that takes one pass and has a fixed latency, such as a shuffle. */
void lsu_exchange(struct sm *sm, struct warp *warp, uint32_t latency_cycles, enum counter stall);

/* Takes the warp's op through the queue, and holds the data path for it. Gives the cycle of its first pass. */
uint64_t lsu_take_data_path(struct sm *sm, struct warp *warp, uint64_t hold_ticks, enum sm_cause cause);
void lsu_check_backlog(struct sm *sm);

/* shared_memory.c. Its banks are on the data path, so all that it has to itself is the link to other SMs. */
struct shared_memory {
    uint64_t link_free_tick;
};

/* Gives the cycle at which the access is done. */
uint64_t shared_access(struct sm *sm, struct warp *warp, const struct address_set *addresses);

/* polling.c: tells the GPU of a write that polling loops count, or of such a loop; and counts claims of work. */
void report_polling(struct sm *sm, struct warp *warp, const struct operands *operands);
void count_claim(const struct warp *warp, const struct address_set *addresses);

#endif
