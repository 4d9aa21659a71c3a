/* Where warps wait for each other: the barriers of a block and of a cluster, and mbarriers. */
#ifndef SIM_SM_BARRIER_H
#define SIM_SM_BARRIER_H

#include "archs/arch.h"
#include "traces/operands.h"

struct block;
struct sm;
struct warp;

enum { BARRIER_COUNT = 16 };

/* The SM has one, which counts the arrivals at all its barriers one after another. */
struct barrier_unit {
    uint64_t free_cycle;
};

/* One of a block's numbered barriers; __syncthreads() uses number 0. */
struct barrier {
    uint64_t waiting_warps;
    uint32_t arrived_threads, expected_threads; /* 0 expects every warp that is left */
    uint64_t last_cycle;                        /* when the latest arrival was counted */
};

/* A barrier in shared memory that counts arrivals and bytes. When both reach zero, its phase ends. */
struct mbarrier {
    uint32_t offset_bytes;
    uint32_t expected;              /* arrivals in each phase */
    uint32_t phase;                 /* how many have ended */
    int64_t pending, pending_bytes; /* what this phase still lacks */
    /* A change is applied as soon as its time is known, so these two can lie in the future. */
    uint64_t last_change_cycle, flip_cycle;
    uint64_t waiting_warps;
    uint8_t scoreboard_masks[MAX_WARPS_PER_SM]; /* the scoreboards that each of those has pending */
};

struct mbarrier_change {
    uint32_t address;
    uint32_t arrivals;
    int32_t bytes;
};

/* barrier.c, which also has the registers that the warps of a block trade with each other */
void barrier_reach(struct sm *sm, struct warp *warp, const struct operands *operands);
void barrier_arrive(struct sm *sm, struct warp *warp, bool waits);
void barrier_leave(struct sm *sm, struct warp *warp);
void cluster_arrive(struct sm *sm, struct warp *warp);
void cluster_wait(struct warp *warp);
void registers_set(struct sm *sm, struct warp *warp, uint16_t registers);
void cluster_barrier_release(struct block *block, uint64_t cycle);

/* mbarrier.c */
void mbarrier_init(struct sm *sm, struct warp *warp, const struct operands *operands);
void mbarrier_arrive(struct sm *sm, struct warp *warp, const struct operands *operands);
void mbarrier_arrive_after_copies(struct sm *sm, struct warp *warp, const struct operands *operands);
void mbarrier_wait(struct sm *sm, struct warp *warp, const struct operands *operands);
struct mbarrier *mbarrier_at(const struct block *block, uint64_t address);
void mbarrier_apply(struct block *block, struct mbarrier_change change, uint64_t cycle);

/* Applies the change at once if the mbarrier is the sender's own, and else posts it to the GPU. */
void mbarrier_send(struct block *sender, struct mbarrier_change change, uint64_t cycle);

/* Lets go every warp that waits for one, to end a deadlock. False if there was none. */
bool mbarriers_give_up(struct sm *sm, uint64_t cycle);

#endif
