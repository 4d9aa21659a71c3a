/* The load/store unit (LSU), which takes every instruction that goes to shared memory or L1. Such an instruction waits
 * in its sub-core's queue, has its addresses worked out, and takes its turn on the SM's one data path. That turn is one
 * or more passes, each of which moves up to 128 bytes in a cycle. */
#ifndef SIM_SM_LSU_H
#define SIM_SM_LSU_H

#include "sim/tally.h"
#include "traces/operands.h"

struct sm;
struct warp;

enum { MAX_QUEUE_DEPTH = 32 };

/* Each sub-core has one, for the memory instructions that wait for the data path. */
struct memory_queue {
    uint64_t address_cycle;                 /* from when it can work out the next instruction's addresses */
    uint32_t oldest;                        /* its index in `leave_cycles` */
    uint64_t leave_cycles[MAX_QUEUE_DEPTH]; /* when each of the latest l1.queue_depth instructions left; a ring */
};

/* The SM has one, which shared memory, L1, shuffles and the operands of wgmma all use. */
struct data_path {
    uint64_t free_tick;         /* until when it is booked */
    uint64_t global_open_cycle; /* global accesses wait until then, since too many requests are queued */
};

static inline uint64_t data_path_free_cycle(const struct data_path *path)
{
    return path->free_tick / TICKS_PER_CYCLE;
}

/* A load, store or atomic. Its addresses decide whether it goes to shared memory or to L1. */
void lsu_access(struct sm *sm, struct warp *warp, const struct operands *operands);

/* A cp.async, which copies from global to shared memory while its warp goes on. */
void lsu_copy_async(struct sm *sm, struct warp *warp, const struct operands *operands);

/* A store to another block of the cluster, which then counts its bytes at an mbarrier there. */
void lsu_store_remote(struct sm *sm, struct warp *warp, const struct operands *operands);

/* An op that takes one pass and has a fixed latency, such as a shuffle. */
void lsu_fixed_latency(struct sm *sm, struct warp *warp, uint32_t latency_cycles, enum counter stall);

/* Takes the warp's op through the queue, and holds the data path for it. Gives the cycle of its first pass.
 * `cause` changes no time: it is what the report blames, should the data path turn out to limit the kernel. */
uint64_t lsu_take_data_path(struct sm *sm, struct warp *warp, uint64_t hold_ticks, enum sm_cause cause);
void lsu_check_backlog(struct sm *sm);

/* polling.c: tells the GPU of a write that polling loops count, or of such a loop; and counts claims of work. */
void report_polling(struct sm *sm, struct warp *warp, const struct operands *operands);
void count_claim(const struct warp *warp, const struct address_set *addresses);

#endif
